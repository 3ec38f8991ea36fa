package orders

import (
	"cmp"
	"context"
	"math"
	"time"

	"orderflow/events"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
)

// delay is the state's timeouts once the delivery time-out has ended.
type delay struct {
	Delivery int64             `json:"delivery"` // how long AwaitDelivery waits next, in seconds
	InFull   int64             `json:"in_full"`  // deliveryTimeout, as the execution began with it
	Late     events.Fulfilment `json:"late"`     // which of the job and the ticket to ask, or empty if it is not late yet
}

type delayCommand struct {
	OrderID  string `json:"order_id"`
	Timeouts delay  `json:"timeouts"`
}

// reviewDelay makes the time-out count from when the food was promised. Only an order that reaches it pays for that.
func reviewDelay(ctx context.Context, table *store.Table, in delayCommand) (delay, error) {
	o, err := existing(store.Read[order](ctx, table, orderKey(in.OrderID)))
	if err != nil {
		return delay{}, err
	}
	if o.Status == accepted { // a shortcut has timed out before its capture, and the wait would confirm the order
		return delay{}, workflow.Refusal("NotCaptured")
	}
	inFull := cmp.Or(in.Timeouts.InFull, in.Timeouts.Delivery)
	if left := o.ReadyBy.Add(time.Duration(inFull) * time.Second).Sub(table.Now()); o.Promised && left > 0 {
		return delay{Delivery: int64(math.Ceil(left.Seconds())), InFull: inFull}, nil
	}
	return delay{Delivery: inFull, InFull: inFull, Late: cmp.Or(o.Fulfilment, events.ByDelivery)}, nil
}
