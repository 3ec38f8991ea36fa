package users_test

import (
	"net"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"orderflow/internal/ops/users"
	"orderflow/internal/ops/users/userstest"
)

type fixture struct {
	users.Pool
	*userstest.Cognito
	callback string
}

func newFixture(t *testing.T) (f fixture) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs Cognito")
	}
	var err error
	f.callback = freeCallback(t)
	f.Cognito, err = userstest.Start(t.Context(), t.TempDir(), f.callback)
	require.NoError(t, err)
	t.Cleanup(f.Stop)
	f.Pool, err = users.Open(f.AWS, f.Stack)
	require.NoError(t, err)
	return f
}

func freeCallback(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return "http://" + listener.Addr().String() + "/callback"
}

func claimsOf(t *testing.T, token string) jwt.MapClaims {
	t.Helper()
	claims := jwt.MapClaims{}
	_, _, err := jwt.NewParser().ParseUnverified(token, claims)
	require.NoError(t, err)
	return claims
}
