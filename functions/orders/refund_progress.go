package orders

import (
	"context"

	"orderflow/events"
	"orderflow/flow/fault"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/shop"
)

// follow keeps the newest of what payments has said of the refund, by an event or as a step's result.
func (r *refund) follow(progress events.RefundProgress) {
	if progress.Revision > r.Progress.Revision {
		r.Progress = progress
	}
}

// stopped reports whether only a person's decision sends the refund again.
func (r *refund) stopped() bool { return r.Progress.Status == events.RefundStopped }

// paid is false for a refund that the provider has taken and still holds.
func (r *refund) paid() bool {
	return r.Run.Settled && !r.Withdrawn && r.Progress.Status != events.RefundPending && !r.Progress.Failed()
}

// conclude acts on a refund that has been paid or withdrawn, which may have happened with no execution of ours.
func (o *order) conclude(r *refund) {
	switch {
	case r.Progress.Withdrawn:
		o.withdraw(r)
	case r.Progress.Made():
		o.recordRefund(r, r.Run.Attempt)
	}
}

// hear applies payments' news to a refund and its order. The first news of one from the dashboard makes its row.
func hear(
	ctx context.Context, tx *store.Tx, orderID, refundID string, learned events.LearnedRefund, rule func(*order, *refund),
) (*refund, error) {
	key := refundKey(orderID, refundID)
	if err := tx.Prefetch(ctx, key, orderKey(orderID)); err != nil {
		return nil, err
	}
	r, err := store.Get[refund](ctx, tx, key)
	if err != nil || (r == nil && learned.Reference == "") {
		return existing(r, err)
	}
	_, err = change(ctx, tx, orderID, func(o *order) {
		if r == nil {
			r = o.learn(refundID, learned, tx.Now())
		}
		rule(o, r)
		tx.Put(key, r)
	})
	return r, err
}

func (w workflows) onRefundUpdated(ctx context.Context, tx *store.Tx, e events.RefundUpdated) (inbox.FollowUp, error) {
	r, err := hear(ctx, tx, e.OrderID, e.RefundID, e.Learned, func(o *order, r *refund) {
		r.follow(e.Progress)
		o.conclude(r)
		if e.Unblocked && e.Progress.Revision > r.UnblockedAt {
			r.UnblockedAt = e.Progress.Revision
			r.Run.Restart(r.Run.Attempt+1, tx.Now())
		}
	})
	if err != nil || !e.Unblocked {
		return inbox.FollowUp{}, err
	}
	return w.thenStart(r), nil
}

func (w workflows) onRefundFailed(ctx context.Context, tx *store.Tx, e events.RefundFailed) (inbox.FollowUp, error) {
	r, err := hear(ctx, tx, e.OrderID, e.RefundID, e.Learned, func(o *order, r *refund) {
		r.follow(e.Progress)
		r.fail(e.Failures, tx.Now())
		if e.Progress.Revision > 0 { // with none, as from 0.1.0, what is stored may be older than the failure
			o.conclude(r)
		}
	})
	if err != nil || r.Failures >= maxRefundFailures {
		return inbox.FollowUp{}, err
	}
	return w.thenStart(r), nil
}

// resend runs a refund that has failed again, with a person's leave to try the card even if it is stopped.
func (w workflows) resend(ctx context.Context, table *store.Table, in shop.RefundRef) (workflow.Retried, error) {
	done := workflow.Retried{Started: []string{}, Resumed: []string{}}
	r, err := existing(store.Read[refund](ctx, table, refundKey(in.OrderID, in.RefundID)))
	switch {
	case err != nil:
		return done, err
	case r.Run.Settled || !r.Progress.Failed():
		return done, fault.Permanent("the provider has reported no failure of this refund that is still open")
	}
	err = w.restartRefund(ctx, table, r, r.Progress.Revision, &done)
	if err == nil && len(done.Started) == 0 {
		err = fault.Permanent("this refund is being tried now: wait for the outcome")
	}
	return done, err
}
