package orders

import (
	"context"
	"time"

	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/flow/timer"
	"orderflow/flow/workflow"
	"orderflow/shop/hours"
)

// cookTimer ends a scheduled order's wait. Only an order whose card is held has one.
const cookTimer timer.Timer[events.OrderRef] = "time-to-cook"

// cookFrom is when to ask the kitchen for food that is wanted at a given time, or zero for at once.
// It leaves the usual time to cook and the time to answer, but no more for the answer than for the cooking.
func cookFrom(r *events.RestaurantUpdated, wanted, now time.Time) (time.Time, error) {
	if wanted.IsZero() {
		return time.Time{}, nil
	}
	cooking := time.Duration(r.UsualPrepMinutes()) * time.Minute
	from := wanted.Add(-cooking - min(cooking, time.Duration(r.AcceptWithinSeconds)*time.Second))
	if from.Before(now) {
		from = now
	}
	at, err := hours.FirstOpen(r, from, wanted)
	if err != nil || !at.After(now) {
		return time.Time{}, err
	}
	return at.UTC().Truncate(time.Millisecond), nil
}

// early reports whether the order must not take stock or reach the kitchen yet.
func (o *order) early() bool { return !o.CookFrom.IsZero() && !o.TimeToCook }

func (o *order) schedule() {
	if o.Status == awaitingPayment {
		o.Status = scheduled
	}
}

// keepCookTimer follows a change of status.
func keepCookTimer(ctx context.Context, tx *store.Tx, was status, o *order) {
	switch {
	case !o.early() || o.Status == was:
	case o.Status == scheduled:
		cookTimer.Set(ctx, tx, o.ID, o.CookFrom, events.OrderRef{OrderID: o.ID})
	case was == scheduled:
		cookTimer.Cancel(tx, o.ID)
	}
}

func (w workflows) timeToCook(ctx context.Context, tx *store.Tx, in events.OrderRef) (inbox.FollowUp, error) {
	return w.answer(ctx, tx, in.OrderID, func(o *order) { o.TimeToCook = true })
}

type askCommand struct {
	events.OrderRef
	Scheduled bool `json:"scheduled"`
}

func (w workflows) awaitRestaurant(ctx context.Context, table *store.Table, in askCommand, task workflow.Task) (none, error) {
	return none{}, w.askKitchen(ctx, table, in, task, task.EnteredAt, nil)
}

// askKitchen turns a scheduled order aside by a refusal, which spares every other order a state.
// Read is a transaction that has already read the order, or nil.
func (w workflows) askKitchen(ctx context.Context, table *store.Table, in askCommand, task workflow.Task, askedAt time.Time, read *store.Tx) error {
	if in.Scheduled {
		return workflow.Refusal("TooEarly")
	}
	o, err := store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*order, error) {
		tx.Follows(read)
		tx.Repeatable()
		return change(ctx, tx, in.OrderID, func(o *order) {
			o.await(wait{askRestaurant, task})
			o.submit(askedAt)
		})
	})
	if err != nil {
		return err
	}
	return w.resume(ctx, o)
}
