package orders

import (
	"context"

	"orderflow/events"
	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/flow/telemetry"
	"orderflow/flow/workflow"
	"orderflow/shop"
)

func steps(flows workflows) []workflow.Step {
	return []workflow.Step{
		workflow.Await("AwaitPayment", flows.await(askPayment)),
		workflow.Await("AwaitSchedule", flows.await(askSchedule)),
		workflow.Await("AwaitRestaurant", flows.awaitRestaurant),
		workflow.Await("AwaitDelivery", flows.await(askDelivery)),
		workflow.Await("PayAndAwaitRestaurant", flows.payAndAwaitRestaurant),
		workflow.Await("CaptureAndAwaitDelivery", flows.captureAndAwaitDelivery),
		workflow.HandleEffect("ReviewDelay", reviewDelay),
		workflow.HandleEffect("CancelOrder", cancelOrder),
		workflow.HandleEffect("RuleOutPickup", ruleOutPickup),
		workflow.HandleEffect("CloseOrder", closeOrder),
		workflow.Handle("RecordRefund", recordRefund),
		workflow.HandleEffect(workflow.StepRetry, flows.retry),
		workflow.HandleEffect(shop.StepResend, flows.resend),
		workflow.Handle(shop.StepIntake, setIntake),
		workflow.Handle(shop.StepErase, eraseForOperator),
		workflow.HandleEffect(shop.StepErasure, readErasure),
	}
}

type none struct{}

func (w workflows) await(q question) func(context.Context, *store.Table, events.OrderRef, workflow.Task) (none, error) {
	return func(ctx context.Context, table *store.Table, in events.OrderRef, task workflow.Task) (none, error) {
		return none{}, w.advance(ctx, table, in.OrderID, func(o *order) { o.await(wait{q, task}) })
	}
}

type cancelCommand struct {
	OrderID string              `json:"order_id"`
	Reason  events.CancelReason `json:"reason"`
	Job     shop.Progress       `json:"job"` // or the ticket, for a pickup
	Refusal caught              `json:"refusal"`
}

type cancelResult struct {
	Status status `json:"status"`
}

// cancelOrder returns the order's status: the workflow compensates only if that is CANCELLED.
func cancelOrder(ctx context.Context, table *store.Table, in cancelCommand) (cancelResult, error) {
	if _, known := tooLateAt[in.Reason]; !known {
		return cancelResult{}, fault.Permanent("unknown reason %q", in.Reason)
	}
	spared := in.Job.PickedUp || in.Job.Ready
	o, err := commit(ctx, table, in.OrderID, func(o *order) {
		switch {
		case spared:
			o.runLate()
		case in.Reason == events.ReasonAdmin: // a workflow gives this reason only for a check
			o.refuse(in.Refusal.code())
		default:
			o.cancel(in.Reason)
		}
	})
	if err != nil {
		return cancelResult{}, err
	}
	if spared && o.underWay() {
		telemetry.Metric(ctx, metricOverdue, 1)
	}
	return cancelResult{o.Status}, nil
}

func ruleOutPickup(ctx context.Context, table *store.Table, in events.OrderRef) (none, error) {
	o, err := existing(store.Read[order](ctx, table, orderKey(in.OrderID)))
	if err == nil && o.foodMayHaveLeft() {
		err = workflow.Refusal("MayHaveLeft")
	}
	return none{}, err
}

type closeCommand struct {
	OrderID string `json:"order_id"`
	Payment struct {
		CapturedMinor int64 `json:"captured_minor"`
	} `json:"payment"`
	Unfinished *none `json:"unfinished"` // the error of a compensation that failed
}

func closeOrder(ctx context.Context, table *store.Table, in closeCommand) (none, error) {
	o, err := commit(ctx, table, in.OrderID, func(o *order) { o.close(in.Payment.CapturedMinor, in.Unfinished == nil) })
	if err == nil && !o.Run.Settled {
		err = workflow.Refusal("Unfinished")
	}
	return none{}, err
}

type recordCommand struct {
	refundRunInput
	Progress events.RefundProgress `json:"progress"` // the result of RefundPayment, if the state machine keeps it
}

func recordRefund(ctx context.Context, tx *store.Tx, in recordCommand) (none, error) {
	key := refundKey(in.OrderID, in.RefundID)
	if err := tx.Prefetch(ctx, key, orderKey(in.OrderID)); err != nil {
		return none{}, err
	}
	r, err := existing(store.Get[refund](ctx, tx, key))
	if err != nil {
		return none{}, err
	}
	r.follow(in.Progress)
	_, err = change(ctx, tx, in.OrderID, func(o *order) { o.recordRefund(r, in.Attempt) })
	tx.Put(key, r)
	return none{}, err
}
