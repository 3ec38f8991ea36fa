package clock

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

const (
	rowsInCommit = 10
	// stintTime is how long one event's handler goes on, well within the 10 seconds of an effect.
	stintTime = 4 * time.Second
)

// course is what a job or a migration does.
type course struct {
	stops  func(context.Context, layout.Place) ([]layout.Stop, error)
	visit  func(context.Context, *store.Tx, store.Key) (visited bool, err error)
	finish store.Handler
	begins time.Time // if not at once
}

// StartJob starts a job, unless one of its name has had the ID.
func StartJob(ctx context.Context, tx *store.Tx, name, id string, payload any) error {
	r, err := newRow(ctx, tx, layout.JobKind, name, id, payload)
	if err != nil {
		return err
	}
	if earlier, err := store.Insert(ctx, tx, r.key(), r); earlier != nil || err != nil {
		return err
	}
	r.fire(tx)
	tx.Put(r.key(), r)
	return nil
}

// JobFinished reports whether a job has been through all of its rows.
func JobFinished(ctx context.Context, tx *store.Tx, name, id string) (bool, error) {
	r, err := store.Get[row](ctx, tx, keyOf(layout.JobKind, name, id))
	return r != nil && !r.Finished.IsZero(), err
}

// Job declares work over the rows of a query. Then may be nil.
func Job[P, T any](
	name string,
	query func(P) store.Query,
	each func(context.Context, *store.Tx, P, store.Key, *T) error,
	then func(context.Context, *store.Tx, P) error,
) Work {
	return overRows(layout.JobKind, name, func(_ Clock, table *store.Table, job *row) (course, error) {
		payload, err := payloadOf[P](job)
		if err != nil {
			return course{}, err
		}
		q, in := query(payload), store.Inside(private.Key{}, table)
		var begins time.Time
		if q.Index != "" && job.Commits == 0 { // the index may lack rows that were stored before the job was started
			begins = job.Due.Add(store.IndexLag)
		}
		return course{
			begins: begins,
			stops: func(ctx context.Context, after layout.Place) ([]layout.Stop, error) {
				return in.QueryStops(ctx, q, after)
			},
			visit: func(ctx context.Context, tx *store.Tx, key store.Key) (bool, error) {
				value, err := store.Get[T](ctx, tx, key)
				if value == nil || q.Index != "" && !in.Lists(tx, q, key) {
					return false, err
				}
				// A row can move ahead in an index, and so be met again.
				if q.Index != "" {
					if earlier, err := store.Insert(ctx, tx, job.visitKey(key), &struct{}{}); earlier != nil || err != nil {
						return false, err
					}
				}
				return true, each(ctx, tx, payload, key, value)
			},
			finish: func(ctx context.Context, tx *store.Tx) error {
				if then == nil {
					return nil
				}
				return then(ctx, tx, payload)
			},
		}, nil
	})
}

// visitKey is a hash, since it outlasts the row, whose key may name a person.
func (r *row) visitKey(visited store.Key) store.Key {
	sum := sha256.Sum256([]byte(store.Join(r.Name, r.ID, visited.PK, visited.SK)))
	return layout.Own(layout.VisitKind, hex.EncodeToString(sum[:16]))
}

// overRows is an effect only because it makes many commits. Each takes effect once, by moving the job's place.
func overRows(kind, name string, plan func(Clock, *store.Table, *row) (course, error)) Work {
	return Work{kind: kind, name: name, subscribe: func(c Clock) inbox.Subscription {
		return inbox.Effect(func(ctx context.Context, table *store.Table, n notice) error {
			job, err := store.Read[row](ctx, table, keyOf(kind, name, n.ID))
			if !job.awaits(ctx) {
				return err
			}
			course, err := plan(c, table, job)
			if err != nil {
				return err
			}
			return (&stint{course: course, table: table, job: job, ends: time.Now().Add(stintTime)}).run(ctx)
		})
	}}
}

// stint is one event's share of a job.
type stint struct {
	course
	table *store.Table
	job   *row // as this stint last left it; nil once another has moved it
	ends  time.Time
}

func (s *stint) run(ctx context.Context) error {
	if s.begins.After(s.table.Now()) {
		return s.commit(ctx, nil, func(_ context.Context, _ *store.Tx, job *row) error {
			job.Due, job.Event = s.begins.UTC().Truncate(time.Millisecond), ""
			return nil
		})
	}
	for s.job != nil {
		stops, err := s.stops(ctx, s.job.Place)
		if err != nil {
			return err
		}
		if len(stops) == 0 {
			return s.commit(ctx, nil, s.end)
		}
		for few := range slices.Chunk(stops, rowsInCommit) {
			if err := s.pass(ctx, few); err != nil {
				return err
			}
			if s.over() {
				return s.commit(ctx, nil, func(_ context.Context, tx *store.Tx, job *row) error {
					job.fire(tx)
					return nil
				})
			}
		}
	}
	return nil
}

func (s *stint) over() bool { return time.Now().After(s.ends) }

func (s *stint) end(ctx context.Context, tx *store.Tx, job *row) error {
	job.Finished, job.Event, job.Payload, job.Place = tx.Now(), "", "", layout.Place{}
	tx.Put(job.key(), job)
	return s.finish(ctx, tx)
}

// pass takes the rows one by one if they cannot share a commit, which also finds the one at fault.
// It stops short when the stint is over, so that slow rows still get somewhere.
func (s *stint) pass(ctx context.Context, stops []layout.Stop) error {
	var keys []store.Key
	for _, stop := range stops {
		if stop.Row != nil {
			keys = append(keys, *stop.Row)
		}
	}
	err := s.commit(ctx, keys, func(ctx context.Context, tx *store.Tx, job *row) error {
		for _, stop := range stops {
			if stop.Row != nil {
				if visited, err := s.visit(ctx, tx, *stop.Row); err != nil {
					return err
				} else if visited {
					job.Rows++
				}
			}
			if job.Place = stop.Place; s.over() {
				break
			}
		}
		return nil
	})
	switch {
	case err == nil || len(keys) == 0 || ctx.Err() != nil:
		return err
	case len(keys) == 1:
		return fmt.Errorf("row %s %s: %w", keys[0].PK, keys[0].SK, err)
	}
	for i := range stops {
		if err := s.pass(ctx, stops[i:i+1]); err != nil || s.over() {
			return err
		}
	}
	return nil
}

// errMoved is passing: the event's next attempt goes on from where the job now stands.
var errMoved = fmt.Errorf("%w, or a commit that was in doubt has moved its job", inbox.ErrLeased)

// commit changes the job, provided that it stands where this stint left it.
func (s *stint) commit(ctx context.Context, reads []store.Key, change func(context.Context, *store.Tx, *row) error) error {
	if s.job == nil {
		return nil
	}
	key := s.job.key()
	job, err := store.Do(ctx, s.table, func(ctx context.Context, tx *store.Tx) (*row, error) {
		if err := tx.Prefetch(ctx, append(slices.Clip(reads), key)...); err != nil {
			return nil, err
		}
		job, err := store.Get[row](ctx, tx, key)
		if !job.awaits(ctx) {
			return nil, err
		}
		if job.Commits != s.job.Commits {
			return nil, errMoved
		}
		job.Commits++
		err = change(ctx, tx, job)
		tx.Put(key, job)
		return job, err
	})
	if err == nil {
		s.job = job
	}
	return err
}
