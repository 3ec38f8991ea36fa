// Stripepayments is the payments function on Stripe, but with the benchmark's stand-in for Stripe's API and for the secrets.
package main

import (
	"context"
	"os"

	"orderflow/flow/service"
	"orderflow/functions/payments"
	"orderflow/functions/payments/stripe"
)

func main() {
	secret := func(name string) stripe.Secret {
		return func(context.Context) (string, error) { return os.Getenv(name), nil }
	}
	service.Serve(payments.Service(payments.Deps{Provider: stripe.New(stripe.Config{
		Stage: service.Stage(), URL: os.Getenv("AWS_ENDPOINT_URL"), APIKey: secret("STRIPE_KEY"), WebhookSecret: secret("STRIPE_WEBHOOK_SECRET"),
	})}))
}
