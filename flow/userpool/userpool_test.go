package userpool_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/userpool"
	"orderflow/internal/runtime/names"
)

var keys = credentials.NewStaticCredentialsProvider("id", "secret", "session")

// The local stack has no Cognito, so this checks the request, and how two of Cognito's answers are taken.
func TestAUserIsDeletedByIDAndOnlyFromTheStacksOwnPool(t *testing.T) {
	asked, answers := make(chan string, 3), make(chan string, 2)
	answers <- "UserNotFoundException"
	answers <- "NotAuthorizedException"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asked <- string(body)
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"__type": "`+<-answers+`"}`)
	}))
	defer server.Close()
	cfg := aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: keys}

	t.Setenv(names.EnvOwnUserPool, "")
	require.NoError(t, userpool.Own(cfg).Delete(t.Context(), "guest-1"))
	t.Setenv(names.EnvOwnUserPool, "pool-1")
	require.NoError(t, userpool.Own(cfg).Delete(t.Context(), "ada@example.com"))
	require.Empty(t, asked)

	require.NoError(t, userpool.Own(cfg).Delete(t.Context(), "guest-1"), "a user who has gone")
	assert.JSONEq(t, `{"UserPoolId": "pool-1", "Username": "guest-1"}`, <-asked)
	assert.ErrorContains(t, userpool.Own(cfg).Delete(t.Context(), "guest-1"), "NotAuthorizedException")
}

func TestEachRequestIsTheOneThatTheSDKWouldSend(t *testing.T) {
	asked := make(chan []string, 4)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body map[string]string
		_ = json.NewDecoder(r.Body).Decode(&body)
		scope, _, _ := strings.Cut(r.Header.Get("Authorization"), ",")
		_, scope, _ = strings.Cut(scope, "/"+r.Header.Get("X-Amz-Date")[:8])
		asked <- []string{r.Method, r.URL.Path, scope, r.Header.Get("Content-Type"), r.Header.Get("X-Amz-Target"), r.Header.Get("X-Amz-Security-Token"), fmt.Sprint(body)}
		_, _ = io.WriteString(w, `{"UserAttributes": [{"Name": "email", "Value": "ada@example.com"}, {"Name": "nickname"}]}`)
	}))
	defer server.Close()
	t.Setenv(names.EnvOwnUserPool, "pool-1")
	t.Setenv(names.EnvAuthIssuer, server.URL+"/pool-1")
	pool := userpool.Own(aws.Config{Region: "eu-west-2", Credentials: keys})
	sdk := cognito.NewFromConfig(aws.Config{Region: "eu-west-2", Credentials: keys, BaseEndpoint: &server.URL})

	attributes, err := pool.Attributes(t.Context(), "guest-1")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"email": "ada@example.com", "nickname": ""}, attributes)
	_, err = sdk.AdminGetUser(t.Context(), &cognito.AdminGetUserInput{UserPoolId: new("pool-1"), Username: new("guest-1")})
	require.NoError(t, err)
	ours := <-asked
	assert.Equal(t, <-asked, ours)
	assert.Contains(t, ours, "/eu-west-2/cognito-idp/aws4_request")

	require.NoError(t, pool.Delete(t.Context(), "guest-1"))
	_, err = sdk.AdminDeleteUser(t.Context(), &cognito.AdminDeleteUserInput{UserPoolId: new("pool-1"), Username: new("guest-1")})
	require.NoError(t, err)
	ours = <-asked
	assert.Equal(t, <-asked, ours)
}
