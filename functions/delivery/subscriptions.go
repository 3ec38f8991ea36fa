package delivery

import (
	"context"

	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
)

func openJob(ctx context.Context, tx *store.Tx, e events.OrderConfirmed) error {
	if e.Fulfilment == events.ByPickup {
		return nil
	}
	return update(ctx, tx, e.OrderID, func(j *job) { j.open(e, inbox.Envelope(ctx).Time) })
}

func noteReady(ctx context.Context, tx *store.Tx, e events.TicketReady) error {
	return update(ctx, tx, e.OrderID, func(j *job) { j.ReadyAt = e.ReadyAt })
}

func cancelJob(ctx context.Context, tx *store.Tx, e events.OrderCancelled) error {
	return update(ctx, tx, e.OrderID, (*job).cancel)
}

func update(ctx context.Context, tx *store.Tx, orderID string, rule func(*job)) error {
	_, err := change(ctx, tx, orderID, func(j *job) ([]events.Event, error) {
		rule(j)
		return nil, nil
	})
	return err
}
