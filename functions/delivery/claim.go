package delivery

import (
	"context"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/shop"
	"orderflow/shop/quota"
)

// jobsOf is never freed: a job that has ended, in whatever way, gives up its place when the courier needs it.
func jobsOf(courier auth.Identity) quota.Quota[job] {
	return quota.Quota[job]{
		Key: store.NewKey("courier-jobs", courier.Subject), RowOf: jobKey,
		InUse: func(j *job) bool { return j.underWay() && j.heldBy(courier) },
	}
}

func claimJob(ctx context.Context, tx *store.Tx, in *shop.OrderPath) (CourierJob, error) {
	held, limit := jobsOf(auth.Caller(ctx)), MaxCourierJobs.Int()
	if err := tx.Prefetch(ctx, held.Key, jobKey(string(in.OrderID))); err != nil {
		return CourierJob{}, err
	}
	return act(func(j *job, caller auth.Identity) ([]events.Event, error) {
		assigned, err := j.claim(caller, tx.Now())
		if assigned == nil {
			return nil, err
		}
		taken, err := held.Take(ctx, tx, j.OrderID, limit)
		if err == nil && !taken {
			err = api.Conflict("too_many_jobs", "a courier may hold %d jobs at once: complete or release one first", limit)
		}
		return assigned, err
	})(ctx, tx, in)
}
