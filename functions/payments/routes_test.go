package payments_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/servicetest"
	"orderflow/functions/payments"
	"orderflow/functions/payments/sandbox"
	"orderflow/shop/shoptest"
)

func TestAPaymentIsForItsCustomerAndAdmins(t *testing.T) {
	f := withSandbox(t)
	require.Equal(t, "PaymentNeedsAction", f.authorise("o", sandbox.CardChallenged))
	for _, route := range []string{"GET /payments/o", "POST /payments/o/authenticate"} {
		f.Request(servicetest.Nobody, route, nil).Problem(http.StatusUnauthorized)
		f.Request(shoptest.Customer("cus-2"), route, nil).Problem(http.StatusNotFound)
		f.Request(shoptest.Kitchen("res-1"), route, nil).Problem(http.StatusNotFound)
	}
	f.Request(customer, "GET /payments/other", nil).Problem(http.StatusNotFound)
	f.Request(servicetest.Admin, "POST /payments/o/authenticate", nil).Problem(http.StatusForbidden)
	assert.NotContains(t, f.Request(servicetest.Admin, "GET /payments/o", nil).Expect(http.StatusOK).JSON(), "client_secret")
}

func TestTheClientSecretIsNeverStored(t *testing.T) {
	onEachProvider(t, func(t *testing.T, f fixture) {
		require.Equal(t, "PaymentNeedsAction", f.authorise("o", sandbox.CardChallenged))
		assert.Contains(t, f.payment("o").ClientSecret, "_secret_")
		assert.Contains(t, f.Request(customer, "POST /payments/setup", nil).Expect(http.StatusOK).JSON()["client_secret"], "_secret_")
		assert.NotContains(t, fmt.Sprint(f.Rows()), "secret")
	})
}

func TestTheCustomerAnswersAChallengeOnce(t *testing.T) {
	const approve, refuse = `{"approve":true}`, `{"approve":false}`
	for _, c := range []struct {
		answer, opposite string
		status           payments.Status
		event, repeat    string
	}{
		{"", refuse, payments.Authorised, "PaymentAuthorised", ""},
		{"{}", refuse, payments.Authorised, "PaymentAuthorised", ""},
		{approve, refuse, payments.Authorised, "PaymentAuthorised", ""},
		{refuse, approve, payments.Declined, "PaymentDeclined", "PaymentNeedsAction"},
	} {
		f := withSandbox(t)
		for range 2 {
			require.Equal(t, "PaymentNeedsAction", f.authorise("o", sandbox.CardChallenged))
		}
		for range 2 {
			assert.EqualValues(t, c.status, f.Request(customer, "POST /payments/o/authenticate", c.answer).Expect(http.StatusOK).JSON()["status"])
		}
		f.Request(customer, "POST /payments/o/authenticate", c.opposite).Problem(http.StatusConflict)
		assert.Equal(t, c.repeat, f.authorise("o", sandbox.CardChallenged))
		assert.Empty(t, f.payment("o").ClientSecret)
		require.Equal(t, []string{c.event, "PaymentChallengeEnded"}, f.story("o"))
		assert.Equal(t, c.status == payments.Authorised, servicetest.Published[events.PaymentChallengeEnded](f.Harness)[0].Authorised)
	}
}

func TestAChallengeAnsweredAfterTheVoidHoldsNothing(t *testing.T) {
	f := withSandbox(t)
	require.Equal(t, "PaymentNeedsAction", f.authorise("o", sandbox.CardChallenged))
	f.voidsWithNothingTaken("o")
	for range 2 {
		assert.Equal(t, "no_challenge", f.Request(customer, "POST /payments/o/authenticate", nil).Problem(http.StatusConflict).Code)
	}
	f.voidsWithNothingTaken("o")
	assert.Equal(t, []string{"PaymentVoided"}, f.story("o"))
}
