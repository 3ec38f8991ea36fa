package consumer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"orderflow/flow/fault"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/internal/runtime/goroutine"
	"orderflow/internal/runtime/private"
)

// callTimeout leaves an invocation the time to record what its calls did.
const callTimeout = 10 * time.Second

func bounded(ctx context.Context, call inbox.Call) (err error) {
	goroutine.GrowStack()
	defer fault.Recover(&err)
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return call(ctx)
}

// callOnce makes the call of a delivery that holds its lease.
func (c Consumer) callOnce(d *delivery) error {
	err := bounded(d.Context, d.owed.effect)
	return errors.Join(err, c.endLease(d.Context, &d.claim, err == nil))
}

// endLease records a call at once, without waiting for its batch, and keeps trying while the invocation lasts:
// a call that is not recorded will be made again.
func (c Consumer) endLease(ctx context.Context, held *claim, done bool) (err error) {
	const tries = 4
	end := held.release
	if done {
		end = held.finish(nil)
	}
	for range tries {
		if err = c.Table.Run(ctx, end); err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}

// callEach needs no lease on the event's marker, since each recipient has one.
// It fails permanently only when no recipient is worth another try.
func (c Consumer) callEach(d *delivery) error {
	ctx, names := d.Context, slices.Sorted(maps.Keys(d.owed.recipients))
	failures, unrecorded := make([]error, len(names)), make([]error, len(names)+1)
	var calls, records sync.WaitGroup
	for i, name := range names {
		calls.Go(func() {
			own := newClaim(d.claim.key.Child("recipient", name), d.claim.attempt)
			if failures[i] = c.leaseUnlessSettled(ctx, &own); failures[i] == nil && own.leased {
				err := bounded(ctx, d.owed.recipients[name])
				failures[i] = err
				records.Go(func() { unrecorded[i] = c.endLease(ctx, &own, err == nil) })
			}
		})
	}
	calls.Wait()
	if errors.Join(failures...) == nil {
		unrecorded[len(names)] = c.Table.Run(ctx, d.claim.finish(nil))
	}
	records.Wait()
	errs := slices.Concat(failures, unrecorded)
	for _, err := range errs {
		if err != nil && !fault.IsPermanent(err) {
			return err
		}
	}
	return errors.Join(errs...)
}

func (c Consumer) leaseUnlessSettled(ctx context.Context, own *claim) error {
	return c.Table.Run(ctx, func(ctx context.Context, tx *store.Tx) error {
		return own.open(ctx, tx, func(marker *Marker) error {
			if marker.Settled() {
				return nil
			}
			return own.lease(tx, marker)
		})
	})
}

// followUp makes calls that are safe to repeat, and marks the events of those that succeed done in one commit.
func (c Consumer) followUp(ctx context.Context, batch []*delivery) {
	var running sync.WaitGroup
	runBatch(ctx, c.Table, batch, func(d *delivery) store.Handler {
		call := sync.OnceValue(func() error { return bounded(d.Context, d.owed.followUp.Call) })
		running.Go(func() { _ = call() }) // the transaction takes the outcome
		return func(ctx context.Context, tx *store.Tx) error {
			store.Inside(private.Key{}, c.Table).Await(tx, call)
			return d.claim.finish(d.owed.followUp.Record)(ctx, tx)
		}
	})
	for _, d := range batch {
		if d.Err != nil && d.claim.leased {
			running.Go(func() { d.Err = errors.Join(d.Err, c.endLease(d.Context, &d.claim, false)) })
		}
	}
	running.Wait()
}
