package userstest

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
)

// Password is the one that every person chooses.
const Password = "Correct-Horse-1"

// ChoosePassword plays a person who takes up their invitation.
func (c *Cognito) ChoosePassword(ctx context.Context, email string) error {
	_, err := c.SDK.AdminSetUserPassword(ctx, &cognito.AdminSetUserPasswordInput{
		UserPoolId: &c.Stack.UserPoolID, Username: &email, Password: new(Password), Permanent: true,
	})
	return err
}

// SignIn plays the browser: it fills in the sign-in page, and follows the redirect.
func (c *Cognito) SignIn(ctx context.Context, page, email string) error {
	address, err := url.Parse(page)
	if err != nil {
		return err
	}
	form := address.Query()
	form.Set("username", email)
	form.Set("password", Password)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Stack.LoginDomain+"/login", strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("the sign-in ended with %s", reply.Status)
	}
	return nil
}

// Code plays an authenticator app (RFC 6238), which shows its digits in two groups.
func Code(secret string, at time.Time) (string, error) {
	key, err := base32.StdEncoding.DecodeString(secret)
	mac := hmac.New(sha1.New, key)
	mac.Write(binary.BigEndian.AppendUint64(nil, uint64(at.Unix()/30)))
	sum := mac.Sum(nil)
	code := binary.BigEndian.Uint32(sum[sum[len(sum)-1]&0xf:]) & 0x7fffffff
	return fmt.Sprintf("%03d %03d", code/1000%1000, code%1000), err
}
