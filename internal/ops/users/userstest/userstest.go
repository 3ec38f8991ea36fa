// Package userstest is a pool and a client like a stage's, in MiniStack's Cognito, with a person to sign in to it.
package userstest

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"orderflow/internal/ops/manifest"
	"orderflow/localstack/tools"
)

//go:embed cognito_server.py
var server string

// Cognito is a running server with one pool.
type Cognito struct {
	AWS   aws.Config
	SDK   *cognito.Client
	Stack manifest.Stack

	cmd   *exec.Cmd
	stdin io.Closer
}

// Start starts a server that keeps its files in scratch. Its pool sends the browser back to callback.
func Start(ctx context.Context, scratch, callback string) (*Cognito, error) {
	python, err := tools.Python(ctx)
	if err != nil {
		return nil, err
	}
	c := &Cognito{cmd: exec.CommandContext(ctx, python, "-I", "-c", server)}
	c.cmd.Env, c.cmd.Stderr = []string{"TMPDIR=" + scratch}, os.Stderr
	if c.stdin, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.cmd.Start(); err != nil {
		return nil, err
	}
	var port int
	if _, err = fmt.Fscanln(stdout, &port); err == nil {
		err = c.makePool(ctx, fmt.Sprintf("http://127.0.0.1:%d", port), callback)
	}
	if err != nil {
		c.Stop()
		return nil, fmt.Errorf("start Cognito: %w", err)
	}
	return c, nil
}

// Stop ends the server.
func (c *Cognito) Stop() {
	_ = c.stdin.Close()
	_ = c.cmd.Wait() // its context may have killed it
}

func (c *Cognito) makePool(ctx context.Context, endpoint, callback string) error {
	c.AWS = aws.Config{Region: "us-east-1", BaseEndpoint: &endpoint, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}
	c.SDK = cognito.NewFromConfig(c.AWS)
	pool, err := c.SDK.CreateUserPool(ctx, &cognito.CreateUserPoolInput{
		PoolName:               new("test"),
		UsernameAttributes:     []types.UsernameAttributeType{types.UsernameAttributeTypeEmail},
		AutoVerifiedAttributes: []types.VerifiedAttributeType{types.VerifiedAttributeTypeEmail},
	})
	if err != nil {
		return err
	}
	client, err := c.SDK.CreateUserPoolClient(ctx, &cognito.CreateUserPoolClientInput{
		UserPoolId: pool.UserPool.Id, ClientName: new("test"), CallbackURLs: []string{callback},
		AllowedOAuthFlows: []types.OAuthFlowType{types.OAuthFlowTypeCode}, AllowedOAuthFlowsUserPoolClient: true,
		AllowedOAuthScopes: []string{"openid", "email", "aws.cognito.signin.user.admin"},
		ExplicitAuthFlows:  []types.ExplicitAuthFlowsType{types.ExplicitAuthFlowsTypeAllowAdminUserPasswordAuth},
	})
	if err != nil {
		return err
	}
	c.Stack = manifest.Stack{Stage: "test", UserPoolID: *pool.UserPool.Id, ClientID: *client.UserPoolClient.ClientId, LoginDomain: endpoint}
	return nil
}
