package users_test

import (
	"testing"
	"time"

	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/internal/ops/users"
	"orderflow/internal/ops/users/userstest"
)

func codeOf(t *testing.T, secret string, at time.Time) string {
	t.Helper()
	code, err := userstest.Code(secret, at)
	require.NoError(t, err)
	return code
}

func TestASecondFactorIsAskedForOnceItsCodeIsConfirmed(t *testing.T) {
	f := newFixture(t)
	f.addAda(t)
	_, err := f.SDK.SetUserPoolMfaConfig(t.Context(), &cognito.SetUserPoolMfaConfigInput{
		UserPoolId: &f.Stack.UserPoolID, MfaConfiguration: types.UserPoolMfaTypeOptional,
		SoftwareTokenMfaConfiguration: &types.SoftwareTokenMfaConfigType{Enabled: true},
	})
	require.NoError(t, err)
	challenge := func() types.ChallengeNameType {
		reply, err := f.SDK.AdminInitiateAuth(t.Context(), &cognito.AdminInitiateAuthInput{
			UserPoolId: &f.Stack.UserPoolID, ClientId: &f.Stack.ClientID, AuthFlow: types.AuthFlowTypeAdminUserPasswordAuth,
			AuthParameters: map[string]string{"USERNAME": ada, "PASSWORD": userstest.Password},
		})
		require.NoError(t, err)
		return reply.ChallengeName
	}

	enrolment, err := f.Enrol(t.Context(), f.callback, func(page string) {
		assert.Equal(t, "openid email aws.cognito.signin.user.admin", queryOf(t, page).Get("scope"))
		require.NoError(t, f.SignIn(t.Context(), page, ada))
	})
	require.NoError(t, err)
	for _, wrong := range []string{"12345", codeOf(t, enrolment.Secret, time.Now().Add(-time.Hour))} {
		require.ErrorIs(t, enrolment.Confirm(t.Context(), wrong), users.ErrWrongCode)
	}
	assert.Empty(t, challenge())

	require.NoError(t, enrolment.Confirm(t.Context(), codeOf(t, enrolment.Secret, time.Now())))
	assert.Equal(t, types.ChallengeNameTypeSoftwareTokenMfa, challenge())
}
