package main

import (
	"fmt"
	"net/http"
	"path"
	"time"

	"github.com/stripe/stripe-go/v85"

	"orderflow/flow/servicetest/faultproxy"
	"orderflow/internal/runtime/steps"
	"orderflow/shop/client"
)

const (
	onStripe      = "payments on Stripe"
	webhookSecret = "whsec_bench"
	intentID      = "pi_bench"
)

var stripeSecrets = []string{"STRIPE_KEY=sk_test_bench", "STRIPE_WEBHOOK_SECRET=" + webhookSecret}

// answerAsStripe plays a card whose holder is challenged, and has passed by the time anyone asks.
func answerAsStripe(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
	statuses := map[string]string{"payment_intents": "requires_confirmation", "confirm": "requires_action", intentID: "requires_capture"}
	return faultproxy.Answer(http.StatusOK, object{"id": intentID, "status": statuses[path.Base(call.Path)], "created": time.Now().Unix()})(call, forward)
}

// passChallengeAtStripe has Stripe's webhook tell of the end of 3-D Secure.
func (t *tour) passChallengeAtStripe() {
	o := t.place(newCustomer(), checkout(t.restaurant, t.dishes, client.CardChallenged))
	t.deliver()
	t.invoke(onStripe, "AuthorisePayment, PaymentNeedsAction", steps.Request{Step: "AuthorisePayment", Input: encode(t.states[o.id])}, "PaymentNeedsAction")

	request := gatewayRequest(http.MethodPost, "/payments/stripe-webhook", "", object{"data": object{"object": object{
		"object": "payment_intent", "id": intentID, "metadata": object{"orderflow_stage": t.stage, "order_id": o.id},
	}}})
	signed := time.Now().Add(time.Hour) // so that it is still fresh when it is played again
	signature := fmt.Sprintf("t=%d,v1=%x", signed.Unix(), stripe.ComputeSignature(signed, []byte(request.Body), webhookSecret))
	request.Headers["Stripe-Signature"], request.MultiValueHeaders["Stripe-Signature"] = signature, []string{signature}
	t.invoke(onStripe, "POST /payments/stripe-webhook", request, "")
	expect(len(t.undelivered) > 0, "Stripe's webhook changed nothing")
	t.undelivered = nil // the sandbox gives the tour these types
}
