// Package userpool reads and deletes a user in the stack's own pool, for a service that declares personal.Data.User.
package userpool

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"

	"orderflow/internal/runtime/names"
)

// Pool is the users of a stage. The zero Pool has none, as when the stage trusts an issuer or a pool of yours.
type Pool struct {
	client client
	id     string
}

// Own is the pool that the stack made, if it made one.
func Own(cfg aws.Config) Pool {
	id := os.Getenv(names.EnvOwnUserPool)
	// A pool's issuer is Cognito's endpoint in its region, and then its ID.
	endpoint := strings.TrimSuffix(os.Getenv(names.EnvAuthIssuer), id)
	if cfg.BaseEndpoint != nil {
		endpoint = *cfg.BaseEndpoint
	}
	return Pool{client{cfg, endpoint}, id}
}

// mayHold keeps a mail address from passing for an ID, since Cognito takes either.
func (p Pool) mayHold(subject string) bool { return p.id != "" && !strings.Contains(subject, "@") }

func (p Pool) naming(subject string) map[string]string {
	return map[string]string{"UserPoolId": p.id, "Username": subject}
}

// Attributes returns what the pool holds of a user, or nil if there is no such user.
func (p Pool) Attributes(ctx context.Context, subject string) (map[string]string, error) {
	if !p.mayHold(subject) {
		return nil, nil
	}
	var user struct {
		UserAttributes []struct{ Name, Value string }
	}
	if err := p.client.call(ctx, "AdminGetUser", p.naming(subject), &user); err != nil {
		return nil, unlessAbsent(err)
	}
	attributes := map[string]string{}
	for _, a := range user.UserAttributes {
		attributes[a.Name] = a.Value
	}
	return attributes, nil
}

// Delete removes a user, if there is one. A token that they hold works until it expires.
func (p Pool) Delete(ctx context.Context, subject string) error {
	if !p.mayHold(subject) {
		return nil
	}
	return unlessAbsent(p.client.call(ctx, "AdminDeleteUser", p.naming(subject), nil))
}

// unlessAbsent also passes over text that no user could be called.
func unlessAbsent(err error) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok && (refusal.ErrorCode() == "UserNotFoundException" || refusal.ErrorCode() == "InvalidParameterException") {
		return nil
	}
	return err
}
