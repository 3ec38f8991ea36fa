package desk

import (
	"context"
	"time"

	"orderflow/events"
	"orderflow/flow/stage"
	"orderflow/shop"
)

// Refund is one of an order's refunds.
type Refund struct {
	RefundID    string            `json:"refund_id"`
	Status      string            `json:"status"` // PENDING, REFUNDED or WITHDRAWN
	AmountMinor int64             `json:"amount_minor"`
	Currency    string            `json:"currency"`
	Reason      string            `json:"reason"`
	Lines       []events.Portions `json:"lines"`
	RequestedBy string            `json:"requested_by"`
	RequestedAt time.Time         `json:"requested_at"`
	Reference   string            `json:"provider_reference"` // if it was made in the provider's dashboard

	AtProvider    events.RefundStatus `json:"provider_status"`
	PendingReason string              `json:"pending_reason"`
	FailureReason string              `json:"failure_reason"`

	Outcome    shop.Outcome `json:"outcome"`
	Note       string       `json:"note"`
	ResolvedBy string       `json:"resolved_by"`
	ResolvedAt time.Time    `json:"resolved_at"`

	// Only Describe sets these.
	OfCancellation bool `json:"of_cancellation"`
	Stuck          bool `json:"stuck"`
	MayWithdraw    bool `json:"may_withdraw"`

	Repeated bool `json:"repeated"` // an earlier request made it
}

// RefundRequest asks for some portions, or an amount, or with neither for all that is left.
type RefundRequest struct {
	shop.Act
	// Mark is that of the Description which the operator saw. One refund is made for each, and none for an old one.
	Mark        int64             `json:"mark"`
	Reason      string            `json:"reason"`
	AmountMinor *int64            `json:"amount_minor,omitempty"`
	Lines       []events.Portions `json:"lines,omitempty"`
}

// PriceRefund answers as MakeRefund would, and changes nothing.
func PriceRefund(ctx context.Context, s *stage.Stage, request RefundRequest) (Refund, error) {
	return ask[Refund](ctx, s, shop.StepPriceRefund, request)
}

// MakeRefund sets the money aside. A workflow then pays it.
func MakeRefund(ctx context.Context, s *stage.Stage, request RefundRequest) (Refund, error) {
	return ask[Refund](ctx, s, shop.StepRefund, request)
}

// Resolution ends a refund that is stuck.
type Resolution struct {
	shop.Act
	RefundID string       `json:"refund_id"`
	Outcome  shop.Outcome `json:"outcome"`
	Note     string       `json:"note"`
}

// ResolveRefund changes nothing if the refund already has that outcome.
func ResolveRefund(ctx context.Context, s *stage.Stage, resolution Resolution) (Refund, error) {
	return ask[Refund](ctx, s, shop.StepEndRefund, resolution)
}

// ResendRefund starts the workflow of a refund that has failed, with leave to try the card once more.
func ResendRefund(ctx context.Context, s *stage.Stage, orderID, refundID string) (Retry, error) {
	retry := Retry{OrderID: shop.ID(orderID)}
	err := s.Invoke(ctx, Orders, shop.StepResend, shop.RefundRef{OrderID: retry.OrderID, RefundID: shop.ID(refundID)}, &retry.Retried)
	return retry, err
}
