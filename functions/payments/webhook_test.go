package payments_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
	"time"

	lambda "github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/servicetest"
	"orderflow/functions/payments"
	"orderflow/functions/payments/sandbox"
	"orderflow/functions/payments/stripe/stripetest"
	"orderflow/internal/runtime/private"
)

const webhookRoute = "POST /payments/stripe-webhook"

func signed(body string) string { return stripetest.Sign(body, stripetest.WebhookSecret, time.Now()) }

func (f fixture) notify(bodies ...string) {
	f.t.Helper()
	for _, body := range bodies {
		f.Request(servicetest.Nobody, webhookRoute, body, "Stripe-Signature", signed(body)).Expect(http.StatusOK)
	}
}

func challenged(t *testing.T) (fixture, *stripetest.Server) {
	f, server := withStripe(t)
	require.Equal(t, "PaymentNeedsAction", f.authorise("o", sandbox.CardChallenged))
	return f, server
}

func TestAWebhookIsReadHoweverTheGatewayShapesIt(t *testing.T) {
	for _, header := range []string{"Stripe-Signature", "stripe-signature", "STRIPE-SIGNATURE"} {
		for _, encoded := range []bool{false, true} {
			f, server := challenged(t)
			body := server.Set("o", "payment_intent", "requires_capture")
			request := lambda.APIGatewayProxyRequest{
				HTTPMethod: http.MethodPost, Path: "/payments/stripe-webhook",
				Headers: map[string]string{header: signed(body)}, Body: body, IsBase64Encoded: encoded,
			}
			if encoded {
				request.Body = base64.StdEncoding.EncodeToString([]byte(body))
			}
			reply := api.Inside(private.Key{}).Gateway(f.Service.Routes, f.Table, nil)(t.Context(), request)
			require.Equal(t, http.StatusOK, reply.StatusCode, reply.Body)
			assert.Equal(t, []string{"PaymentAuthorised", "PaymentChallengeEnded"}, f.story("o"))
		}
	}
}

func TestAWebhookWithoutAGoodSignatureChangesNothing(t *testing.T) {
	f, server := challenged(t)
	body := server.Set("o", "payment_intent", "requires_capture")
	for _, signature := range []string{
		"", "nonsense", signed(body + " "),
		stripetest.Sign(body, "whsec_other", time.Now()),
		stripetest.Sign(body, stripetest.WebhookSecret, time.Now().Add(-6*time.Minute)),
	} {
		assert.Equal(t, "bad_signature", f.Request(servicetest.Nobody, webhookRoute, body, "Stripe-Signature", signature).Problem(http.StatusBadRequest).Code)
	}
	f.Request(servicetest.Nobody, webhookRoute, nil).Problem(http.StatusBadRequest)
	assert.Empty(t, f.story("o"))
}

func TestAWebhookAboutSomethingElseIsAcceptedAndIgnored(t *testing.T) {
	f, server := challenged(t)
	body := server.Set("o", "payment_intent", "requires_capture")
	before := f.Rows()
	f.notify(`{}`, `{"data": {"object": {"object": "charge", "metadata": null, "payment_intent": {}}}}`,
		strings.Replace(body, `"test"`, `"another-stage"`, 1),
		strings.Replace(body, `"o"`, `"another-order"`, 1),
		strings.Replace(body, `"pi_`, `"pi_another`, 1))
	assert.Equal(t, before, f.Rows())
}

func TestWebhooksThatAreLateDoubledOrOutOfOrderFollowStripesState(t *testing.T) {
	f, server := challenged(t)
	failed := server.Set("o", "payment_intent", "requires_payment_method")
	held := server.Set("o", "payment_intent", "requires_capture")
	f.notify(failed, held, held)
	require.Empty(t, f.capture("o"))
	f.notify(held, failed)
	assert.Equal(t, []string{"PaymentAuthorised", "PaymentChallengeEnded", "PaymentCaptured"}, f.story("o"))
}

func TestAskingForAPaymentMakesUpForAMissedWebhook(t *testing.T) {
	f, server := challenged(t)
	server.Set("o", "payment_intent", "requires_payment_method")
	assert.Equal(t, payments.Declined, f.payment("o").Status)
	assert.Equal(t, []string{"PaymentDeclined", "PaymentChallengeEnded"}, f.story("o"))
}

func TestASuccessReportedAfterTheTimeOutIsVoidedOnce(t *testing.T) {
	f, server := challenged(t)
	success := server.Set("o", "payment_intent", "requires_capture")
	f.voidsWithNothingTaken("o")
	f.notify(success, success)
	f.voidsWithNothingTaken("o")
	assert.Len(t, server.Writes("cancel"), 1)
	assert.Equal(t, []string{"PaymentVoided"}, f.story("o"))
}

func TestVoidingAnIntentThatStripeHasCancelledSucceeds(t *testing.T) {
	f, server := withStripe(t)
	require.Empty(t, f.authorise("o", sandbox.CardVisa))
	server.Set("o", "payment_intent", "canceled")
	f.voidsWithNothingTaken("o")
	assert.Equal(t, payments.Voided, f.payment("o").Status)
}

func TestARefundThatFailsLaterStaysOwedAndIsTriedAgain(t *testing.T) {
	f, server := withStripe(t)
	f.pay("o")
	require.Empty(t, f.refund("o", "r", total))
	for failures := 1; failures <= 2; failures++ {
		pending, failed := server.Set("o", "refund", "pending"), server.Set("o", "refund", "failed")
		f.notify(failed, pending, failed)
		published := servicetest.Published[events.RefundFailed](f.Harness)
		require.Len(t, published, failures)
		assert.Equal(t, "r", published[failures-1].RefundID)
		assert.Equal(t, failures, published[failures-1].Failures)
		assert.EqualValues(t, total, f.payment("o").RefundOwedMinor)
		assert.Equal(t, "RefundRefused", f.refund("o", "other", 1), "what is owed is not free for another refund")

		for range 2 {
			require.Empty(t, f.refund("o", "r", total))
			server.ForgetKeys()
		}
		f.notify(failed)
		assert.Equal(t, paid(total), f.totals("o"))
		assert.Equal(t, payments.PaymentReply{
			OrderID: "o", Status: payments.Refunded, AmountMinor: total, CapturedMinor: total, RefundedMinor: total, Currency: "GBP",
		}, f.payment("o"))
	}
	assert.Len(t, server.Writes("refunds"), 3)
	assert.Len(t, servicetest.Published[events.RefundFailed](f.Harness), 2)
}
