package users_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/internal/ops/manifest"
	"orderflow/internal/ops/users"
	"orderflow/internal/runtime/bearer"
)

const ada = "ada@example.com"

func TestRolesAreGivenAndTakenAway(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	first, err := f.Add(ctx, ada, []string{"hotel:hot-31"})
	require.NoError(t, err)
	assert.True(t, first.Invited)
	assert.NotEmpty(t, first.Subject)

	again, err := f.Add(ctx, ada, []string{"hotel:hot-31", "admin"})
	require.NoError(t, err)
	assert.Equal(t, users.User{Email: ada, Subject: first.Subject, Roles: []string{"admin", "hotel:hot-31"}}, again)

	_, err = f.Revoke(ctx, ada, []string{"admin", "hotel:hot-13"})
	require.ErrorContains(t, err, "does not have the role hotel:hot-13")
	left, err := f.Revoke(ctx, ada, []string{"hotel:hot-31"})
	require.NoError(t, err)
	assert.Equal(t, []string{"admin"}, left.Roles)

	require.NoError(t, f.Delete(ctx, ada))
	_, err = f.Get(ctx, ada)
	require.EqualError(t, err, "stage test has no user ada@example.com")
}

func TestAnUnconfirmedSignUpDoesNotInheritARole(t *testing.T) {
	f := newFixture(t)
	unconfirmed, err := f.SDK.SignUp(t.Context(), &cognito.SignUpInput{
		ClientId: &f.Stack.ClientID, Username: new(ada), Password: new("Somebody-Else-1"),
		UserAttributes: []types.AttributeType{{Name: new("email"), Value: new(ada)}},
	})
	require.NoError(t, err)
	require.False(t, unconfirmed.UserConfirmed)

	added, err := f.Add(t.Context(), ada, []string{"admin"})
	require.NoError(t, err)
	assert.True(t, added.Invited)
	assert.NotEqual(t, *unconfirmed.UserSub, added.Subject)
}

func TestAVisitorHasItsRolesAndLeavesNoUser(t *testing.T) {
	f := newFixture(t)
	token, remove, err := f.Visitor(t.Context(), "porter")
	require.NoError(t, err)
	claims := claimsOf(t, token)
	assert.Equal(t, f.Stack.ClientID, claims["aud"])
	assert.Equal(t, []any{"porter"}, claims[bearer.DefaultGroupsClaim])

	require.NoError(t, remove())
	left, err := f.SDK.ListUsers(t.Context(), &cognito.ListUsersInput{UserPoolId: &f.Stack.UserPoolID})
	require.NoError(t, err)
	assert.Empty(t, left.Users)
}

func TestAStageWithItsOwnIssuerHasNoPool(t *testing.T) {
	_, err := users.Open(aws.Config{}, manifest.Stack{Stage: "prod"})
	require.ErrorIs(t, err, users.ErrNoPool)
}
