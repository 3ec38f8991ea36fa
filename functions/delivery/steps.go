package delivery

import (
	"context"

	"orderflow/events"
	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/shop"
)

// withdrawJob races a courier's pickup and completion on one row, which is what decides whether a confirmed order is cancelled.
func withdrawJob(ctx context.Context, tx *store.Tx, in shop.Withdrawal) (shop.Progress, error) {
	if in.OrderID == "" {
		return shop.Progress{}, fault.Permanent("the input needs order_id")
	}
	j, err := change(ctx, tx, in.OrderID, func(j *job) ([]events.Event, error) {
		return j.withdraw(in.OrderID, in.RestaurantID, in.CancelReason), nil
	})
	if err != nil {
		return shop.Progress{}, err
	}
	return j.progress(), nil
}

// checkJob says how far the food has come, and changes nothing. A job that is not open yet has not been picked up.
func checkJob(ctx context.Context, table *store.Table, in events.OrderRef) (shop.Progress, error) {
	j, err := store.Read[job](ctx, table, jobKey(in.OrderID))
	if j == nil {
		return shop.Progress{}, err
	}
	return j.progress(), nil
}

func (j *job) progress() shop.Progress {
	return shop.Progress{PickedUp: j.FoodHasLeft, Delivered: j.Status == delivered, Undelivered: j.Status == undelivered, CancelReason: j.WithdrawnFor}
}
