package orders

import (
	"context"

	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/shop"
)

// workflows starts and resumes the executions of orders and refunds.
type workflows Deps

// The inputs of the state machines. Executions keep them for months, so they hold no personal data.
type (
	fulfilmentInput struct {
		events.OrderRef
		workflow.Origin
		CustomerID    string             `json:"customer_id"`
		RestaurantID  string             `json:"restaurant_id"`
		Items         []portion          `json:"items"`
		TotalMinor    int64              `json:"total_minor"`
		Currency      string             `json:"currency"`
		PaymentMethod string             `json:"payment_method"`
		Timeouts      map[question]int64 `json:"timeouts"`  // in seconds
		Shortcuts     map[question]int64 `json:"shortcuts"` // their time-outs
		Attempt       int                `json:"attempt,omitempty"`
		Cancelled     bool               `json:"cancelled,omitempty"` // the execution goes straight to its compensations
		Scheduled     bool               `json:"scheduled,omitempty"` // until the machine clears it, no stock is taken and no kitchen asked
	}
	portion struct {
		DishID string `json:"dish_id"`
		Qty    int64  `json:"qty"`
	}
	refundRunInput struct {
		events.OrderRef
		workflow.Origin
		RefundID    string `json:"refund_id"`
		AmountMinor int64  `json:"amount_minor"`
		Currency    string `json:"currency"`
		Attempt     int    `json:"attempt"`
		ResendAt    int    `json:"resend_at,omitempty"` // the revision at which a person asked for another try
	}
)

// errorCancelled is what a waiting state fails with when its order is cancelled.
const errorCancelled = "OrderCancelled"

// startFulfilment never starts a settled order: Step Functions frees its name after 90 days, and a replay may come later.
// A cancelled one does start, since an earlier call may have begun an execution that holds stock or money.
func (w workflows) startFulfilment(ctx context.Context, o *order) error {
	if o.Run.Settled {
		return nil
	}
	input := fulfilmentInput{
		OrderRef: events.OrderRef{OrderID: o.ID}, Origin: workflow.OriginOf(ctx), CustomerID: o.CustomerID, RestaurantID: o.RestaurantID,
		TotalMinor: o.TotalMinor, Currency: o.Currency, PaymentMethod: o.PaymentMethod,
		Attempt: o.Run.Attempt, Cancelled: o.Status == cancelled, Scheduled: o.early(),
		Timeouts: map[question]int64{
			askPayment:    int64(w.PaymentTimeout.Seconds()),
			askRestaurant: o.AcceptWithinSeconds,
			askDelivery:   int64(w.DeliveryTimeout.Seconds()),
		},
	}
	input.Shortcuts = shortcutTimeouts(input.Timeouts)
	for _, item := range o.Items {
		input.Items = append(input.Items, portion{item.DishID, item.Qty})
	}
	return w.Engine.Start(ctx, shop.Fulfilment, o.Run.Execution(o.ID), input)
}

func (w workflows) startRefund(ctx context.Context, r *refund, resendAt int) error {
	if r.Run.Settled || (r.stopped() && resendAt == 0) {
		return nil
	}
	return w.Engine.Start(ctx, shop.Refund, r.Run.Execution(r.ID), refundRunInput{
		OrderRef: events.OrderRef{OrderID: r.OrderID}, Origin: workflow.OriginOf(ctx), RefundID: r.ID, AmountMinor: r.AmountMinor, Currency: r.Currency,
		Attempt: r.Run.Attempt, ResendAt: resendAt,
	})
}

// advance commits a rule and then resumes. The question and its answer both come this way and
// meet on the order's row, so whichever comes second resumes the workflow.
func (w workflows) advance(ctx context.Context, table *store.Table, orderID string, rule func(*order)) error {
	o, err := commit(ctx, table, orderID, rule)
	if err != nil {
		return err
	}
	return w.resume(ctx, o)
}

// answer is advance for a message. If the order has ended, its customer's list is read while the workflow is resumed.
func (w workflows) answer(ctx context.Context, tx *store.Tx, orderID string, rule func(*order)) (inbox.FollowUp, error) {
	o, _, err := applyRule(ctx, tx, orderID, rule)
	next := inbox.FollowUp{Call: func(ctx context.Context) error { return w.resume(ctx, o) }}
	if err == nil && o.Status.final() {
		next.Record = o.freePlace
	}
	return next, err
}

// resume sends the workflow its answer, if it has asked and the order holds one.
func (w workflows) resume(ctx context.Context, o *order) error {
	switch {
	case o.Wait == nil || o.waiting():
		return nil
	case o.Status == cancelled:
		return w.Engine.Interrupt(ctx, o.Wait.Token, errorCancelled)
	}
	return w.Engine.Resume(ctx, o.Wait.Token, workflow.Cause{EventID: store.Cause(ctx)})
}
