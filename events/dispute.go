package events

// DisputeStatus is where a dispute stands with the customer's bank.
type DisputeStatus string

// A dispute only moves down this list, and may skip.
const (
	DisputeInquiry DisputeStatus = "inquiry" // the bank asks, and has taken nothing
	DisputeDropped DisputeStatus = "dropped" // it ended with nothing taken
	DisputeOpen    DisputeStatus = "open"    // the bank has taken the amount back, until it decides
	DisputeLost    DisputeStatus = "lost"    // the customer keeps it
	DisputeWon     DisputeStatus = "won"
)

// Dispute is a customer's claim against a payment, made through their bank.
type Dispute struct {
	Reference   string        `json:"provider_reference" minLength:"1" doc:"The dispute's ID at the payment provider." example:"du_1Mt2qzT7vhM3xw4B"`
	Status      DisputeStatus `json:"status" enum:"inquiry,dropped,open,lost,won" doc:"Where the dispute stands. The bank holds the money while it is open, and the customer keeps it if it is lost." example:"open"`
	Reason      string        `json:"reason,omitempty" doc:"The provider's code for the customer's complaint." example:"product_not_received"`
	AmountMinor int64         `json:"amount_minor" minimum:"0" doc:"The amount that is disputed." example:"2450"`
}

// PaymentDisputed says that a payment has a new dispute, or that a dispute has a new status.
type PaymentDisputed struct {
	Payment
	Dispute      Dispute `json:"dispute" doc:"The dispute that is new or has changed."`
	BlockedMinor int64   `json:"blocked_minor" minimum:"0" doc:"How much of the payment cannot be refunded now, because of all its disputes. The highest sequence wins." example:"2450"`
}

func (PaymentDisputed) Kind() Kind { return Kind{Type: "PaymentDisputed", Version: 1} }
