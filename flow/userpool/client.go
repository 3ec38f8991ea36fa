package userpool

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go"
)

// client calls Cognito. The SDK's own builds the schemas of all its operations when the program starts, which would
// add 2 ms and 2 MB to every cold start for the sake of two rare calls. It tries once: erasures and exports are retried whole.
type client struct {
	cfg      aws.Config
	endpoint string
}

// call decodes the reply into out, unless that is nil. A refusal is a [smithy.APIError].
func (c client) call(ctx context.Context, action string, in map[string]string, out any) error {
	reply, err := c.send(ctx, action, in)
	if err != nil {
		return fmt.Errorf("call Cognito's %s: %w", action, err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		err = refusalOf(reply)
	} else if out != nil {
		err = json.NewDecoder(reply.Body).Decode(out)
	}
	if err != nil {
		return fmt.Errorf("call Cognito's %s: %w", action, err)
	}
	return nil
}

func (c client) send(ctx context.Context, action string, in map[string]string) (*http.Response, error) {
	body, _ := json.Marshal(in) // plain data
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "AWSCognitoIdentityProviderService."+action)
	credentials, err := c.cfg.Credentials.Retrieve(ctx)
	if err == nil {
		err = v4.NewSigner().SignHTTP(ctx, credentials, request, fmt.Sprintf("%x", sha256.Sum256(body)), "cognito-idp", c.cfg.Region, time.Now())
	}
	if err != nil {
		return nil, err
	}
	return cmp.Or[aws.HTTPClient](c.cfg.HTTPClient, http.DefaultClient).Do(request)
}

func refusalOf(reply *http.Response) error {
	var refusal struct {
		Type    string `json:"__type"` // such as namespace#Code:address
		Message string `json:"message"`
	}
	_ = json.NewDecoder(reply.Body).Decode(&refusal) // the status then stands for the code
	code, _, _ := strings.Cut(cmp.Or(reply.Header.Get("X-Amzn-Errortype"), refusal.Type, reply.Status), ":")
	return &smithy.GenericAPIError{Code: code[strings.IndexByte(code, '#')+1:], Message: refusal.Message}
}
