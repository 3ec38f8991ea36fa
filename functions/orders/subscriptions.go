package orders

import (
	"context"
	"log/slog"

	"orderflow/events"
	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/flow/telemetry"
)

// Executions are started and resumed only here and in steps, where a failure is retried: never after
// a request's commit, in the hope that the function survives.
func subscriptions(flows workflows) []inbox.Subscription {
	return []inbox.Subscription{
		inbox.On(copyRestaurant),
		inbox.On(copyDish),
		inbox.On(copyPrice), inbox.On(removeDish),

		inbox.Repeatable(flows.onPlaced),
		inbox.Effect(flows.onCancelled), // its metric must count once
		inbox.Repeatable(flows.onRefundRequested),
		inbox.Repeatable(flows.onRefundFailed),
		inbox.Repeatable(flows.onRefundUpdated),
		note((*order).followDispute),

		answer(flows, func(o *order, e events.PaymentChallengeEnded, _ int64) { o.endChallenge(e.Authorised) }),
		answer(flows, func(o *order, e events.TicketAccepted, _ int64) { o.accept(e) }),
		answer(flows, func(o *order, e events.DeliveryCompleted, sequence int64) {
			o.assign(e.CourierID, sequence)
			o.deliver()
		}),
		answer(flows, func(o *order, e events.DeliveryFailed, sequence int64) {
			o.assign(e.CourierID, sequence)
			o.fail(e.Reason)
		}),
		answer(flows, func(o *order, _ events.TicketCollected, _ int64) { o.deliver() }),
		answer(flows, func(o *order, _ events.TicketUncollected, _ int64) { o.fail(events.FailNotCollected) }),

		note(func(o *order, _ events.TicketRejected, _ int64) { o.cancel(events.ReasonRestaurantRejected) }),
		note(func(o *order, e events.DeliveryWithdrawn, _ int64) { o.followWithdrawal(e.Reason, e.PickedUp) }),
		note(func(o *order, e events.TicketWithdrawn, _ int64) { o.followWithdrawal(e.Reason, false) }),
		note(func(o *order, e events.TicketReady, _ int64) { o.ReadyAt = e.ReadyAt }),
		note(func(o *order, e events.CourierAssigned, sequence int64) { o.assign(e.CourierID, sequence) }),
		note(func(o *order, _ events.CourierReleased, sequence int64) { o.assign("", sequence) }),
		note(func(o *order, e events.DeliveryPickedUp, sequence int64) {
			o.assign(e.CourierID, sequence)
			o.pickUp()
		}),
	}
}

// note applies another service's event to its order.
func note[E event.Correlated](rule func(o *order, e E, sequence int64)) inbox.Subscription {
	return inbox.On(func(ctx context.Context, tx *store.Tx, e E) error {
		_, err := change(ctx, tx, e.CorrelationID(), func(o *order) { rule(o, e, inbox.Envelope(ctx).Sequence) })
		return err
	}).Idempotent()
}

// answer is note for an event that the workflow may be waiting for.
func answer[E event.Correlated](flows workflows, rule func(o *order, e E, sequence int64)) inbox.Subscription {
	return inbox.Repeatable(func(ctx context.Context, tx *store.Tx, e E) (inbox.FollowUp, error) {
		return flows.answer(ctx, tx, e.CorrelationID(), func(o *order) { rule(o, e, inbox.Envelope(ctx).Sequence) })
	})
}

func (w workflows) onPlaced(ctx context.Context, tx *store.Tx, e events.OrderPlaced) (inbox.FollowUp, error) {
	o, err := existing(store.Peek[order](ctx, tx, orderKey(e.OrderID)))
	return inbox.FollowUp{Call: func(ctx context.Context) error { return w.startFulfilment(ctx, o) }}, err
}

func (w workflows) onCancelled(ctx context.Context, table *store.Table, e events.OrderCancelled) error {
	o, err := existing(store.Read[order](ctx, table, orderKey(e.OrderID)))
	if err == nil {
		err = w.resume(ctx, o)
	}
	if err == nil {
		telemetry.Metric(ctx, metricCancellations, 1, slog.String("reason", string(e.Reason)))
	}
	return err
}

func (w workflows) onRefundRequested(ctx context.Context, tx *store.Tx, e events.RefundRequested) (inbox.FollowUp, error) {
	r, err := existing(store.Peek[refund](ctx, tx, refundKey(e.OrderID, e.RefundID)))
	return w.thenStart(r), err
}

func (w workflows) thenStart(r *refund) inbox.FollowUp {
	return inbox.FollowUp{Call: func(ctx context.Context) error { return w.startRefund(ctx, r, 0) }}
}
