// Package payments holds, takes and returns each order's money, through a provider.
package payments

import (
	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/functions/payments/provider"
)

// The values of ProviderSetting.
const (
	Sandbox = "sandbox"
	Stripe  = "stripe"
)

// ProviderSetting has no default, so that no deploy gives food away by chance.
var ProviderSetting = service.Setting{
	Name:  "paymentProvider",
	Doc:   "Who moves the money: stripe, or sandbox, which moves none.",
	Local: Sandbox,
	Parse: service.OneOf(Sandbox, Stripe),
}

// The secrets of a stage that uses Stripe.
var (
	StripeKey = service.Secret{
		Name: "stripeSecretKey", NeededFor: withStripe, Doc: "The secret that holds Stripe's secret or restricted API key.",
	}
	StripeWebhookSecret = service.Secret{
		Name: "stripeWebhookSecret", NeededFor: withStripe, Doc: "The secret that holds the signing secret of Stripe's webhook endpoint.",
	}
	withStripe = ProviderSetting.Name + "=" + Stripe
)

// Deps is what the service calls.
type Deps struct{ Provider provider.Provider }

// Service declares payments.
func Service(d Deps) service.Definition {
	return service.Definition{
		Name:          "payments",
		Owner:         "payments",
		Summary:       "Authorises, captures, voids and refunds payments.",
		Never:         store.Adds | store.Deletes,
		Routes:        d.routes(),
		Steps:         d.steps(),
		Subscriptions: []inbox.Subscription{inbox.Repeatable(d.eraseWallet)},
		Personal:      personalData,
		Publishes: []events.Event{
			events.PaymentAuthorised{}, events.PaymentDeclined{}, events.PaymentChallengeEnded{},
			events.PaymentCaptured{}, events.PaymentVoided{}, events.RefundFailed{}, events.RefundUpdated{}, events.PaymentDisputed{},
		},
		Books:    d.books(),
		Alarms:   []service.Alarm{disputeAlarm},
		Settings: []service.Setting{ProviderSetting},
		Secrets:  []service.Secret{StripeKey, StripeWebhookSecret},
	}
}
