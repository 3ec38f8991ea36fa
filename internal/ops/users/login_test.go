package users_test

import (
	"context"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/internal/ops/users"
)

// browse plays a browser that gets an address.
func browse(t *testing.T, address string) int {
	t.Helper()
	reply, err := http.Get(address)
	require.NoError(t, err)
	defer reply.Body.Close()
	return reply.StatusCode
}

func queryOf(t *testing.T, page string) url.Values {
	t.Helper()
	address, err := url.Parse(page)
	require.NoError(t, err)
	return address.Query()
}

// addAda makes an admin who has chosen her password.
func (f fixture) addAda(t *testing.T) users.User {
	t.Helper()
	user, err := f.Add(t.Context(), ada, []string{"admin"})
	require.NoError(t, err)
	require.NoError(t, f.ChoosePassword(t.Context(), ada))
	return user
}

func TestLoginReturnsTheIDToken(t *testing.T) {
	f := newFixture(t)
	user := f.addAda(t)
	token, err := f.Login(t.Context(), f.callback, func(page string) {
		require.Equal(t, http.StatusOK, browse(t, page))
		require.Equal(t, http.StatusBadRequest, browse(t, f.callback+"?code=stale&state=of-an-old-tab"))
		require.Equal(t, "S256", queryOf(t, page).Get("code_challenge_method"))
		require.NoError(t, f.SignIn(t.Context(), page, ada))
	})
	require.NoError(t, err)
	claims := claimsOf(t, token)
	assert.Equal(t, "id", claims["token_use"])
	assert.Equal(t, user.Subject, claims["sub"])
}

func TestALoginThatFailsSaysWhy(t *testing.T) {
	f := newFixture(t)
	_, err := f.Login(t.Context(), f.callback, func(page string) {
		browse(t, f.callback+"?error=access_denied&state="+queryOf(t, page).Get("state"))
	})
	require.ErrorContains(t, err, "access_denied")

	ctx, interrupt := context.WithCancel(t.Context())
	_, err = f.Login(ctx, f.callback, func(string) {
		_, busy := f.Login(ctx, f.callback, nil)
		assert.ErrorContains(t, busy, "must be free")
		interrupt()
	})
	require.ErrorIs(t, err, context.Canceled)
}
