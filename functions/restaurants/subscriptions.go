package restaurants

import (
	"context"

	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
)

func openTicket(ctx context.Context, tx *store.Tx, e events.OrderSubmitted) error {
	return store.Update(ctx, tx, ticketKey(e.OrderID), func(t *ticket) error {
		t.submit(e, inbox.Envelope(ctx).Time)
		return nil
	})
}

func confirmTicket(ctx context.Context, tx *store.Tx, e events.OrderConfirmed) error {
	_, err := store.Apply(ctx, tx, ticketKey(e.OrderID), func(t *ticket) ([]events.Event, error) {
		return store.One(t.confirm(e, inbox.Envelope(ctx).Time), nil)
	})
	return err
}

func noteFoodLeft(ctx context.Context, tx *store.Tx, e events.DeliveryPickedUp) error {
	return store.Update(ctx, tx, ticketKey(e.OrderID), func(t *ticket) error {
		t.leave()
		return nil
	})
}

func noteRefund(ctx context.Context, tx *store.Tx, e events.RefundRequested) error {
	if len(e.RefundedQty) == 0 {
		return nil
	}
	return store.Update(ctx, tx, ticketKey(e.OrderID), func(t *ticket) error {
		t.refund(e.RefundedQty, inbox.Envelope(ctx).Sequence)
		return nil
	})
}

func noteCancelledRefund(ctx context.Context, tx *store.Tx, e events.RefundCancelled) error {
	return store.Update(ctx, tx, ticketKey(e.OrderID), func(t *ticket) error {
		t.refund(e.RefundedQty, inbox.Envelope(ctx).Sequence)
		return nil
	})
}

func cancelTicket(ctx context.Context, tx *store.Tx, e events.OrderCancelled) error {
	return store.Update(ctx, tx, ticketKey(e.OrderID), func(t *ticket) error {
		t.cancel(e)
		return nil
	})
}
