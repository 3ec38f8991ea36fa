package payments

import (
	"time"

	"orderflow/events"
	"orderflow/flow/store"
	"orderflow/functions/payments/provider"
)

// Status is where a payment stands. It only moves forward.
type Status string

// Declined, Voided and Refunded are final.
const (
	Pending        Status = "PENDING"
	RequiresAction Status = "REQUIRES_ACTION"
	Authorised     Status = "AUTHORISED"
	Declined       Status = "DECLINED"
	Voided         Status = "VOIDED"
	Captured       Status = "CAPTURED"
	Refunded       Status = "REFUNDED"
)

// payment is what is known of an order's money. The provider decides every race, and this follows it.
type payment struct {
	OrderID     string    `json:"order_id"`
	CustomerID  string    `json:"customer_id"`
	AmountMinor int64     `json:"amount_minor"`
	Currency    string    `json:"currency"`
	Status      Status    `json:"status"`
	IntentID    string    `json:"intent_id,omitempty"`  // the only intent that is ever confirmed
	IntentAt    time.Time `json:"intent_at,omitempty"`  // by the provider's clock
	Challenged  bool      `json:"challenged,omitempty"` // the bank answered at the end of 3-D Secure

	CapturedMinor  int64 `json:"captured_minor,omitempty"`
	ReservedMinor  int64 `json:"reserved_minor,omitempty"`  // by refunds, before the provider is asked
	RefundedMinor  int64 `json:"refunded_minor,omitempty"`  // of that, what the provider has taken on
	OwedMinor      int64 `json:"owed_minor,omitempty"`      // of that, what failed later and is still to be paid
	SettledMinor   int64 `json:"settled_minor,omitempty"`   // of RefundedMinor, what was paid some other way
	WithdrawnMinor int64 `json:"withdrawn_minor,omitempty"` // no longer in ReservedMinor
	// LearnedMinor is what refunds from the provider's dashboard took. It may yet cover refunds that were on their way here.
	LearnedMinor int64 `json:"learned_minor,omitempty"`

	Unpaid []UnpaidRefund `json:"unpaid_refunds,omitempty"`
	// Outside has each refund from the provider's dashboard, by its reference, with the refund that it is a try at.
	// That is empty for one which had failed when it was first seen.
	Outside  map[string]string `json:"outside,omitempty"`
	Disputes []events.Dispute  `json:"disputes,omitempty"`

	from *store.Tx // that last read or stored it, if known
}

func paymentKey(orderID string) store.Key { return store.NewKey("payment", orderID) }

// undecided reports whether the bank has yet to answer.
func (p *payment) undecided() bool { return p.Status == Pending || p.Status == RequiresAction }

// open reports whether money is held, or yet may be.
func (p *payment) open() bool { return p.undecided() || p.Status == Authorised }

// cancellable includes a declined intent: whoever has its client secret could try another card on it.
func (p *payment) cancellable() bool { return p.IntentID != "" && (p.open() || p.Status == Declined) }

// attach makes a new intent the payment's own, unless another intent or a void came first.
func (p *payment) attach(intent provider.Intent) []events.Event {
	if p.Status != Pending || p.IntentID != "" {
		return nil
	}
	p.IntentID, p.IntentAt = intent.ID, intent.CreatedAt
	return p.follow(intent)
}

// block voids a payment that has no intent, so that it never gets one.
func (p *payment) block() {
	if p.Status == Pending && p.IntentID == "" {
		p.Status = Voided
	}
}

// follow catches up with the provider. The intent may have been read long ago, so it never leads back.
func (p *payment) follow(intent provider.Intent) (happened []events.Event) {
	if intent.ID != p.IntentID {
		return nil
	}
	switch intent.Status {
	case provider.NeedsAction:
		if p.Status == Pending {
			p.Status = RequiresAction
		}
	case provider.Held:
		happened = p.decide(Authorised, events.PaymentAuthorised{Payment: p.event()})
	case provider.Declined:
		happened = p.decide(Declined, events.PaymentDeclined{Payment: p.event()})
	case provider.Cancelled:
		if p.open() {
			p.Status, happened = Voided, []events.Event{events.PaymentVoided{Payment: p.event()}}
		}
	case provider.Captured:
		happened = p.decide(Authorised, events.PaymentAuthorised{Payment: p.event()})
		p.CapturedMinor = intent.CapturedMinor // in any status: what was taken must be refundable
		if p.Status == Authorised {
			p.Status, happened = Captured, append(happened, events.PaymentCaptured{Payment: p.event()})
		}
	}
	return happened
}

// decide records the bank's first answer.
func (p *payment) decide(answer Status, event events.Event) []events.Event {
	if !p.undecided() {
		return nil
	}
	happened := []events.Event{event}
	if p.Challenged = p.Status == RequiresAction; p.Challenged {
		happened = append(happened, events.PaymentChallengeEnded{Payment: p.event(), Authorised: answer == Authorised})
	}
	p.Status = answer
	return happened
}

func (p *payment) event() events.Payment {
	return events.Payment{
		OrderRef: events.OrderRef{OrderID: p.OrderID}, CustomerID: p.CustomerID, AmountMinor: p.AmountMinor, Currency: p.Currency,
	}
}

func (p *payment) charge() provider.Charge {
	return provider.Charge{OrderID: p.OrderID, IntentID: p.IntentID, CreatedAt: p.IntentAt, AmountMinor: p.AmountMinor, Currency: p.Currency}
}
