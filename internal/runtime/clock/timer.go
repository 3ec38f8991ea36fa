package clock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/flow/fault"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

const (
	timersInCommit  = 40 // each takes two of its 100 rows
	parallelCommits = 8
	// drainTime leaves the commits that are under way the time to end. The next tick takes the rest.
	drainTime = consumer.FunctionTimeout - 5*time.Second
)

// SetTimer sets or moves a timer. One whose time has come does not wait for a tick.
func SetTimer(ctx context.Context, tx *store.Tx, name, id string, at time.Time, payload any) {
	r, err := newRow(ctx, tx, layout.TimerKind, name, id, payload)
	if year := at.UTC().Year(); err == nil && (at.Unix() <= 0 || year > 9999) {
		err = fault.Permanent("the timer %s cannot be set for the year %d", name, year)
	}
	if err != nil {
		store.Inside(private.Key{}, tx.Table()).Fail(tx, err)
		return
	}
	if r.Due = at.UTC().Truncate(time.Millisecond); !r.Due.After(tx.Now()) {
		r.fire(tx)
	}
	r.replace(tx)
}

// CancelTimer deletes a timer's row, so that an event that is on its way finds nothing to do.
func CancelTimer(tx *store.Tx, name, id string) {
	store.Inside(private.Key{}, tx.Table()).Fail(tx, checkUse(tx, layout.TimerKind, name, id))
	drop(tx, keyOf(layout.TimerKind, name, id))
}

// Timer declares a timer whose handler commits with the deletion of its row.
func Timer[P any](name string, handler func(context.Context, *store.Tx, P) error, reads []func(id string) store.Key) Work {
	return Work{kind: layout.TimerKind, name: name, subscribe: func(Clock) inbox.Subscription {
		return inbox.On(func(ctx context.Context, tx *store.Tx, n notice) error {
			readAlong(tx, n.ID, reads)
			r, err := takeTimer(ctx, tx, name, n.ID)
			if r == nil {
				return err
			}
			payload, err := payloadOf[P](r)
			if err != nil {
				return err
			}
			return handler(ctx, tx, payload)
		})
	}}
}

// TimerEffect declares a timer whose handler calls another system.
func TimerEffect[P any](name string, handler func(context.Context, *store.Table, P) error) Work {
	return Work{kind: layout.TimerKind, name: name, outside: true, subscribe: func(Clock) inbox.Subscription {
		return inbox.Effect(func(ctx context.Context, table *store.Table, n notice) error {
			r, err := store.Read[row](ctx, table, keyOf(layout.TimerKind, name, n.ID))
			if !r.awaits(ctx) {
				return err
			}
			payload, err := payloadOf[P](r)
			if err != nil {
				return err
			}
			if err := handler(ctx, table, payload); err != nil {
				return err
			}
			afterCall(ctx, table, func(ctx context.Context, tx *store.Tx) error {
				_, err := takeTimer(ctx, tx, name, n.ID)
				return err
			})
			return nil
		})
	}}
}

// TimerRepeatable declares a timer whose handler and call are safe to repeat. Its row goes once the call has succeeded.
func TimerRepeatable[P any](name string, handler func(context.Context, *store.Tx, P) (inbox.FollowUp, error), reads []func(id string) store.Key) Work {
	return Work{kind: layout.TimerKind, name: name, outside: true, subscribe: func(Clock) inbox.Subscription {
		return inbox.Repeatable(func(ctx context.Context, tx *store.Tx, n notice) (none inbox.FollowUp, _ error) {
			readAlong(tx, n.ID, reads)
			r, err := store.Peek[row](ctx, tx, keyOf(layout.TimerKind, name, n.ID))
			if !r.awaits(ctx) {
				return none, err
			}
			payload, err := payloadOf[P](r)
			if err != nil {
				return none, err
			}
			next, err := handler(ctx, tx, payload)
			if err != nil {
				return none, err
			}
			// A second attempt would take the timer for cancelled, and never make the call.
			if r, _ = store.Peek[row](ctx, tx, r.key()); !r.awaits(ctx) {
				return none, fault.Permanent("the timer %s may set or cancel itself only in its follow-up's Record", name)
			}
			return inbox.FollowUp{Call: next.Call, Record: func(ctx context.Context, tx *store.Tx) error {
				if r, err := takeTimer(ctx, tx, name, n.ID); r == nil || next.Record == nil {
					return err
				}
				return next.Record(ctx, tx)
			}}, nil
		})
	}}
}

func readAlong(tx *store.Tx, id string, reads []func(id string) store.Key) {
	for _, keyOf := range reads {
		store.Inside(private.Key{}, tx.Table()).ReadAlong(tx, keyOf(id))
	}
}

// afterCall only logs a failure: an error would have the call made again.
func afterCall(ctx context.Context, table *store.Table, tidy store.Handler) {
	if err := table.Run(ctx, tidy); err != nil {
		slog.WarnContext(ctx, "not tidied up after the call", "error", err)
	}
}

// takeTimer deletes and returns the timer that is being handled, unless it was cancelled or moved.
func takeTimer(ctx context.Context, tx *store.Tx, name, id string) (*row, error) {
	r, err := store.Get[row](ctx, tx, keyOf(layout.TimerKind, name, id))
	if !r.awaits(ctx) {
		return nil, err
	}
	drop(tx, r.key())
	return r, nil
}

// timersUpTo selects the timers that are due by a time, oldest first.
func timersUpTo(at time.Time) store.Query {
	return store.Query{Index: layout.LedgerIndex, Partitions: store.ManyShards.All(layout.TimerPartition), To: store.Time(at.Add(time.Millisecond))}
}

func fireTimers(ctx context.Context, table *store.Table) error {
	var commits errgroup.Group
	commits.SetLimit(parallelCommits)
	var due []store.Key
	flush := func() {
		if keys := due; len(keys) > 0 {
			commits.Go(func() error { return fireSome(ctx, table, keys) })
		}
		due = nil
	}
	began := time.Now()
	var unread error
	for hit, err := range store.Inside(private.Key{}, table).Walk(ctx, timersUpTo(table.Now()), 0) {
		if unread = err; err != nil || time.Since(began) > drainTime {
			break
		}
		if due = append(due, hit.Key); len(due) == timersInCommit {
			flush()
		}
	}
	flush()
	return cmp.Or(commits.Wait(), unread)
}

// fireSome gives each timer a commit of its own if they cannot share one, so that a damaged row holds up no other.
func fireSome(ctx context.Context, table *store.Table, keys []store.Key) error {
	err := table.Run(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.Prefetch(ctx, keys...); err != nil {
			return err
		}
		for _, key := range keys {
			r, err := store.Get[row](ctx, tx, key)
			if err != nil {
				return fmt.Errorf("%s: %w", key.PK, err)
			}
			// The index may be behind: the timer may have been cancelled, moved or fired since.
			if r != nil && r.sleeping() && !r.Due.After(tx.Now()) {
				r.fire(tx)
				tx.Put(key, r)
			}
		}
		return nil
	})
	if err == nil || len(keys) == 1 || ctx.Err() != nil {
		return err
	}
	errs := make([]error, len(keys))
	var commits sync.WaitGroup
	for i := range keys {
		commits.Go(func() { errs[i] = fireSome(ctx, table, keys[i:i+1]) })
	}
	commits.Wait()
	return errors.Join(errs...)
}
