package orders

import (
	"time"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/workflow"
	"orderflow/shop"
	"orderflow/shop/money"
	"orderflow/shop/pricing"
)

// refund is an amount that is set aside for the customer. It is owed until its run is settled.
type refund struct {
	ID          string       `json:"id"`
	OrderID     string       `json:"order_id"`
	AmountMinor int64        `json:"amount_minor"`
	Currency    string       `json:"currency"`
	Reason      string       `json:"reason"`
	RequestedBy string       `json:"requested_by,omitempty"`
	RequestedAt time.Time    `json:"requested_at"`
	Fingerprint string       `json:"fingerprint,omitempty"`
	Recorded    bool         `json:"recorded,omitempty"` // OrderRefunded has been published
	Failures    int          `json:"failures,omitempty"` // at the provider, after it had taken the refund
	Run         workflow.Run `json:"run"`

	Shares   pricing.Shares        `json:"shares,omitempty"` // what the amount is made of; one of 0.1.0 gets them from shareOut
	Progress events.RefundProgress `json:"progress,omitzero"`

	Reference   string `json:"provider_reference,omitempty"` // if it was made in the provider's dashboard
	UnblockedAt int    `json:"unblocked_at,omitempty"`       // the revision for which it was last run again
	Withdrawn   bool   `json:"withdrawn,omitempty"`          // its amount has been freed
	// Resolutions are stored before payments is asked, so that whichever of them it takes, its author is known.
	Resolutions map[shop.Outcome]Resolution `json:"resolutions,omitempty"`
}

// maxRefundFailures ends the automatic retries of a failure that another try might cure. The refund is then stuck.
const maxRefundFailures = 3

func (o *order) refundable() int64 { return o.CapturedMinor - o.ReservedMinor }

// requestRefund sets aside some portions, or an amount, or all that is left if the request names neither.
func (o *order) requestRefund(id string, request refundRequest) (*refund, error) {
	left, amount := o.refundable(), request.AmountMinor
	switch {
	case o.CapturedMinor == 0:
		return nil, api.Conflict("not_paid", "nothing has been captured for this order")
	case left == 0:
		return nil, api.Conflict("refund_exceeds_capture", "all that was captured has been refunded")
	case len(request.Lines) > 0:
		shares, err := o.sharesOfLines(request.Lines)
		if err != nil {
			return nil, err
		}
		return o.reserve(id, request.Reason, shares), nil
	case amount == nil:
		amount = &left
	case *amount > left:
		return nil, api.Conflict("refund_exceeds_capture", "only %s is left to refund", money.Format(left, o.Currency)).At("amount_minor")
	}
	if err := money.CheckRefund(*amount, o.Currency); err != nil {
		return nil, api.Invalid("amount_minor", "amount_not_refundable", "%v", err)
	}
	return o.reserve(id, request.Reason, o.sharesOfAmount(*amount)), nil
}

// checkUndisputed follows a request for a refund, which must not return what the customer's bank has.
func (o *order) checkUndisputed(r *refund) error {
	if o.ReservedMinor+o.BlockedMinor <= o.CapturedMinor {
		return nil
	}
	if left := o.refundable() + r.AmountMinor - o.BlockedMinor; left > 0 {
		return api.Conflict("payment_disputed", "the customer won %s back in a dispute, so only %s is left to refund",
			money.Format(o.BlockedMinor, o.Currency), money.Format(left, o.Currency))
	}
	return api.Conflict("payment_disputed", "the customer has disputed the payment, and their bank has taken it back: a refund would pay them twice")
}

// followDispute keeps the newest of what payments has said of its disputes.
func (o *order) followDispute(e events.PaymentDisputed, sequence int64) {
	if sequence > o.DisputeSequence {
		o.BlockedMinor, o.DisputeSequence = e.BlockedMinor, sequence
	}
}

const reasonCancellation = "cancellation"

// ofCancellation tells the refund that a cancellation raised from one to which a person gave the same reason.
func (r *refund) ofCancellation() bool { return r.Reason == reasonCancellation && r.Fingerprint == "" }

// refundRemainder leaves nothing refundable, so it raises one refund at most for an order.
func (o *order) refundRemainder() {
	if left := o.refundable(); left > 0 {
		o.reserve(deriveID("ref", o.ID), reasonCancellation, o.sharesOfAmount(left))
	}
}

func (o *order) reserve(id, reason string, shares pricing.Shares) *refund {
	r := &refund{ID: id, OrderID: o.ID, Currency: o.Currency, Reason: reason}
	o.setAside(r, shares)
	o.newRefunds = append(o.newRefunds, r)
	return r
}

func (o *order) setAside(r *refund, shares pricing.Shares) {
	r.AmountMinor, r.Shares = shares.Total(), shares
	o.ReservedMinor, o.Reserved = o.ReservedMinor+r.AmountMinor, o.Reserved.Plus(shares)
	o.announce(events.RefundRequested{
		Order: o.summary(), RefundID: r.ID, AmountMinor: r.AmountMinor, Shares: shares, RefundedQty: o.Reserved.Portions(),
	})
}

// book counts a refund, and so brings its credit note, mail, points and figures.
func (o *order) book(r *refund) {
	o.shareOut(r)
	r.Recorded = true
	o.RefundedMinor += r.AmountMinor
	o.TipRefundedMinor += r.Shares.Of(events.PartTip).AmountMinor
	o.announce(events.OrderRefunded{
		Order: o.summary(), RefundID: r.ID, AmountMinor: r.AmountMinor, RefundedMinor: o.RefundedMinor, Confirmed: o.Confirmed,
		Shares: r.Shares, TipRefundedMinor: o.TipRefundedMinor,
	})
}

// recordRefund notes that the provider took a refund, in the execution of the given attempt.
func (o *order) recordRefund(r *refund, attempt int) {
	if !r.Recorded && !r.Withdrawn && r.Reference == "" { // bookLearned books one from the dashboard
		o.book(r)
	}
	// If the news of its failure came first, it is for the next attempt to settle.
	r.Run.Settled = r.Run.Settled || attempt == r.Run.Attempt
}

// fail makes the refund owed again, after its nth failure at the provider.
func (r *refund) fail(failures int, now time.Time) {
	if failures > r.Failures {
		r.Failures, r.Run = failures, workflow.Run{Attempt: r.Run.Attempt + 1, Due: now}
	}
}
