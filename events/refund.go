package events

// RefundStatus is where a refund stands at the provider.
type RefundStatus string

// A refund that is paid can still fail, days later. Only RefundSettled is final, and RefundStopped once it is withdrawn.
const (
	RefundPending RefundStatus = "pending"
	RefundPaid    RefundStatus = "paid"
	RefundUnpaid  RefundStatus = "failed"  // another try may work
	RefundStopped RefundStatus = "stopped" // only a person sends it again
	RefundSettled RefundStatus = "settled" // it was paid some other way
)

// RefundOutcome is what the provider has made of a refund, and why.
type RefundOutcome struct {
	Status        RefundStatus `json:"provider_status,omitempty" enum:"pending,paid,failed,stopped,settled" doc:"The refund's status at the provider. A failed refund may be tried again, a stopped one waits for a person, and a settled one was paid some other way." example:"failed"`
	PendingReason string       `json:"pending_reason,omitempty" doc:"The provider's code for why it is not paid yet, such as processing or insufficient_funds."`
	FailureReason string       `json:"failure_reason,omitempty" doc:"The provider's code for why it failed, such as expired_or_canceled_card." example:"unknown"`
	Withdrawn     bool         `json:"withdrawn,omitempty" doc:"True if an admin has said that it is not owed, which stops it for good."`
}

// Failed reports whether the money is owed, and is neither with the customer nor on its way.
func (o RefundOutcome) Failed() bool {
	return !o.Withdrawn && (o.Status == RefundUnpaid || o.Status == RefundStopped)
}

// Made reports whether the money is with the customer, or on its way.
func (o RefundOutcome) Made() bool {
	return o.Status == RefundPending || o.Status == RefundPaid || o.Status == RefundSettled
}

// Final reports whether nothing more can happen to the refund.
func (o RefundOutcome) Final() bool { return o.Status == RefundSettled || o.Withdrawn }

// LearnedRefund describes a refund that was made at the provider, and that no request of ours preceded.
type LearnedRefund struct {
	Reference      string `json:"provider_reference" minLength:"1" doc:"The refund's ID at the payment provider." example:"re_3Nk2qzT7vhM3xw4B"`
	AmountMinor    int64  `json:"amount_minor" minimum:"0" doc:"The refund's amount, less any part of it that paid refunds which were already owed." example:"500"`
	WithdrawnMinor int64  `json:"withdrawn_minor,omitempty" minimum:"0" doc:"The sum of the payment's refunds that were withdrawn before it."`
}

// RefundProgress is one of a refund's outcomes. The highest revision wins, across both events that carry one.
type RefundProgress struct {
	RefundOutcome
	Revision int `json:"revision" minimum:"1" doc:"Rises with each change to the refund. The highest wins, across RefundFailed and RefundUpdated." example:"2"`
}

// RefundFailed says that the provider took a refund and later could not pay it. The amount is still owed.
type RefundFailed struct {
	Payment
	RefundID string         `json:"refund_id" minLength:"1" doc:"The refund's ID, which stays the same when it is tried again." example:"ref-7hq2m4xkcw6dt3zbn5vyr2jpsa"`
	Failures int            `json:"failures" minimum:"1" doc:"How often this refund has failed so far." example:"1"`
	Progress RefundProgress `json:"progress,omitzero" doc:"Where the refund now stands at the provider."`
	Learned  LearnedRefund  `json:"learned,omitzero" doc:"Present if the refund was made in the provider's dashboard, and not through the API."`
}

// RefundUpdated says that a refund is pending at the provider, was refused by it, is paid after a wait or a failure,
// was made in its dashboard, or was resolved by a person.
type RefundUpdated struct {
	Payment
	RefundID  string         `json:"refund_id" minLength:"1" doc:"The refund's ID, which stays the same when it is tried again." example:"ref-7hq2m4xkcw6dt3zbn5vyr2jpsa"`
	Progress  RefundProgress `json:"progress" doc:"Where the refund now stands at the provider."`
	Learned   LearnedRefund  `json:"learned,omitzero" doc:"Present if the refund was made in the provider's dashboard, and not through the API."`
	Unblocked bool           `json:"unblocked,omitempty" doc:"True if what made the refund fail has gone, so that it can be tried again."`
}

// RefundCancelled says that an admin withdrew a refund that was never paid. Its amount and its lines can be refunded again.
type RefundCancelled struct {
	Order
	RefundID    string     `json:"refund_id" minLength:"1" doc:"The refund's ID, which stays the same when it is tried again." example:"ref-7hq2m4xkcw6dt3zbn5vyr2jpsa"`
	AmountMinor int64      `json:"amount_minor" minimum:"1" doc:"The amount of this refund." example:"2450"`
	RefundedQty []Portions `json:"refunded_qty,omitempty" doc:"The portions of each line that have been refunded so far, without this refund. The highest sequence wins."`
}

func (RefundCancelled) Kind() Kind { return Kind{Type: "RefundCancelled", Version: 1} }
func (RefundFailed) Kind() Kind    { return Kind{Type: "RefundFailed", Version: 1} }
func (RefundUpdated) Kind() Kind   { return Kind{Type: "RefundUpdated", Version: 1} }
