// Package wording says in plain words why an order ended as it did. The console and the mail both read it.
package wording

import (
	"cmp"

	"orderflow/events"
)

// Why is one reason for an order's ending.
type Why struct {
	Brief    string // a few words, for a list
	Sentence string // for anyone, the customer too
}

// Cancellation is what an order, or its OrderCancelled, says of why it was cancelled.
type Cancellation struct {
	Reason          events.CancelReason
	Fulfilment      events.Fulfilment
	ChallengeFailed bool
	Code            string // of the check that refused it
}

var cancellations = map[events.CancelReason]Why{
	events.ReasonOutOfStock:         {"Sold out", "A dish in the order had sold out."},
	events.ReasonPaymentDeclined:    {"Card declined", "The bank declined the card."},
	events.ReasonPaymentTimeout:     {"3-D Secure not finished", "The bank’s security check (3-D Secure) was not finished in time."},
	events.ReasonPaymentFailed:      {"Payment failed", "We could not take the payment."},
	events.ReasonRestaurantRejected: {"Restaurant said no", "The restaurant could not take the order."},
	events.ReasonRestaurantTimeout:  {"Restaurant did not answer", "The restaurant did not answer in time."},
	events.ReasonDeliveryTimeout:    {"No courier in time", "No courier collected the order in time."},
	events.ReasonCustomer:           {"By the customer", "The order was cancelled from the account that placed it."},
	events.ReasonRestaurant:         {"By the restaurant", "The restaurant had to cancel the order."},
	events.ReasonAdmin:              {"By support", "Our support team cancelled the order."},
	events.ReasonSystem:             {"Fault on our side", "A fault on our side stopped the order."},
}

// Why also has words for a reason that a later release adds.
func (c Cancellation) Why() Why {
	switch {
	case c.ChallengeFailed:
		return Why{"3-D Secure failed", "The bank did not approve the payment at its security check (3-D Secure)."}
	case c.Code != "":
		return Why{"Refused by a check", "The order did not pass a check that we make before payment."}
	case c.Reason == events.ReasonDeliveryTimeout && c.Fulfilment == events.ByPickup:
		return Why{"Not ready in time", "The restaurant did not have the order ready in time."}
	}
	return cmp.Or(cancellations[c.Reason], Why{"Cancelled", "We had to cancel the order."})
}

// Money tells the customer what becomes of theirs, from what is known at the moment of cancelling.
func (c Cancellation) Money(confirmed bool) string {
	const hold = "If your bank shows a hold for this order, it will be released."
	if confirmed {
		return "What you paid will be refunded."
	}
	switch c.Reason {
	case events.ReasonPaymentDeclined, events.ReasonPaymentTimeout:
		return "You have not been charged."
	case events.ReasonOutOfStock, events.ReasonRestaurantRejected, events.ReasonRestaurantTimeout, events.ReasonCustomer:
		return "You have not been charged. " + hold
	}
	if c.Code != "" {
		return "You have not been charged."
	}
	return hold // a capture may be slipping in, and its refund then has a mail of its own
}

var failures = map[events.FailReason]Why{
	events.FailCustomerAbsent: {"Nobody was in", "The courier found nobody to hand the order to."},
	events.FailWrongAddress:   {"Wrong address", "The courier could not deliver to the address that was given."},
	events.FailDamaged:        {"Damaged", "The order was damaged on its way."},
	events.FailNotCollected:   {"Not collected", "Nobody came to the restaurant for the order."},
}

// Undelivered says why food that was made did not reach its customer.
func Undelivered(reason events.FailReason) Why {
	return cmp.Or(failures[reason], Why{"Not handed over", "The order could not be handed over."})
}
