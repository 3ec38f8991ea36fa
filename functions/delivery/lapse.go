package delivery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"orderflow/events"
	"orderflow/flow/store"
	"orderflow/flow/timer"
)

// claimLapse opens a job again whose courier has not come for the food.
const claimLapse timer.Timer[events.OrderRef] = "claim-lapse"

// lapsesAt is zero unless the job is claimed. It counts from when the food is due, or from a claim that came after that.
func (j *job) lapsesAt() time.Time {
	if j.Status != claimed || j.ClaimedAt.IsZero() {
		return time.Time{}
	}
	since := []time.Time{j.ClaimedAt, cmp.Or(j.ReadyAt, j.ReadyBy), j.ScheduledFor}
	return slices.MaxFunc(since, time.Time.Compare).Add(ClaimTimeout.Duration())
}

// change applies a rule to a job, and keeps its timer in step. A lapse that moves later costs no write: the timer sees to that if it fires.
func change(ctx context.Context, tx *store.Tx, orderID string, rule func(*job) ([]events.Event, error)) (*job, error) {
	return store.Apply(ctx, tx, jobKey(orderID), func(j *job) ([]events.Event, error) {
		before := j.lapsesAt()
		happened, err := rule(j)
		switch after := j.lapsesAt(); {
		case err != nil, after.Equal(before):
		case after.IsZero():
			claimLapse.Cancel(tx, orderID)
		case before.IsZero(), after.Before(before):
			claimLapse.Set(ctx, tx, orderID, after, events.OrderRef{OrderID: orderID})
		}
		return happened, err
	})
}

func lapse(ctx context.Context, tx *store.Tx, in events.OrderRef) error {
	_, err := store.Apply(ctx, tx, jobKey(in.OrderID), func(j *job) ([]events.Event, error) {
		at := j.lapsesAt()
		if at.IsZero() {
			return nil, nil
		}
		if at.After(tx.Now()) {
			claimLapse.Set(ctx, tx, in.OrderID, at, in)
			return nil, nil
		}
		released := j.reopen()
		released.TimedOut = true
		return []events.Event{released}, nil
	})
	return err
}
