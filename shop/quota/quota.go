// Package quota limits how many rows one holder may have in use, exactly, however many requests race.
package quota

import (
	"context"
	"maps"
	"slices"
	"time"

	"orderflow/flow/store"
)

// Quota is one holder's allowance of rows of type T. Its own row lists their IDs, but only they say whether
// they are still in use: a full list is checked against them, so an entry that was never freed locks nobody out.
type Quota[T any] struct {
	Key   store.Key                 // of the list
	RowOf func(id string) store.Key // of what an ID names
	InUse func(*T) bool
}

type list struct {
	IDs []string `json:"ids,omitempty"`
	// Taken makes every Take a write, so that one which revives a stale entry conflicts with one which drops it.
	Taken int64 `json:"taken"`
	// Left says when IDs came off the list, for as long as an index may take to learn of their rows' ends.
	Left map[string]time.Time `json:"left,omitempty"`
}

func (l *list) drop(now time.Time, id string) {
	l.IDs = without(l.IDs, id)
	if _, noted := l.Left[id]; noted {
		return
	}
	left := map[string]time.Time{id: now}
	for other, at := range l.Left {
		if now.Sub(at) <= store.IndexLag {
			left[other] = at
		}
	}
	l.Left = left
}

// Take reports whether there is room for id, which the same transaction must put in use.
// It reads the list, which the caller may prefetch, and takes one more round trip if that is full.
func (q Quota[T]) Take(ctx context.Context, tx *store.Tx, id string, limit int) (taken bool, err error) {
	err = store.Update(ctx, tx, q.Key, func(l *list) error {
		if others := without(l.IDs, id); len(others) >= limit {
			inUse, err := q.stillInUse(ctx, tx, others)
			if err != nil || len(inUse) >= limit {
				return err
			}
			for _, other := range others {
				if !slices.Contains(inUse, other) {
					l.drop(tx.Now(), other)
				}
			}
		}
		l.IDs, l.Taken, taken = append(without(l.IDs, id), id), l.Taken+1, true
		return nil
	})
	return taken, err
}

// HasRoom reports whether Take would find room for a new row. It reads as Take does, but holds nothing.
func (q Quota[T]) HasRoom(ctx context.Context, tx *store.Tx, limit int) (bool, error) {
	l, err := store.Peek[list](ctx, tx, q.Key)
	if l == nil || len(l.IDs) < limit {
		return true, err
	}
	inUse, err := q.stillInUse(ctx, tx, l.IDs)
	return len(inUse) < limit, err
}

// IDs returns the list, which has every row that Take put in use, and may have some that no longer are.
// Recent has those, and all that have left it within [store.IndexLag].
func (q Quota[T]) IDs(ctx context.Context, tx *store.Tx) (listed, recent []string, err error) {
	l, err := store.Get[list](ctx, tx, q.Key)
	if l == nil {
		return nil, nil, err
	}
	recent = slices.AppendSeq(slices.Clone(l.IDs), maps.Keys(l.Left))
	slices.Sort(recent)
	return l.IDs, slices.Compact(recent), nil
}

// Free takes id off the list. That spares a later Take its second round trip.
func (q Quota[T]) Free(ctx context.Context, tx *store.Tx, id string) error {
	return store.Update(ctx, tx, q.Key, func(l *list) error {
		l.drop(tx.Now(), id)
		return nil
	})
}

// stillInUse only peeks: a row cannot come into use without a write to the list, which the commit depends on.
func (q Quota[T]) stillInUse(ctx context.Context, tx *store.Tx, ids []string) (inUse []string, err error) {
	keys := make([]store.Key, len(ids))
	for i, id := range ids {
		keys[i] = q.RowOf(id)
	}
	if err := tx.Prefetch(ctx, keys...); err != nil {
		return nil, err
	}
	for i, key := range keys {
		row, err := store.Peek[T](ctx, tx, key)
		if err != nil {
			return nil, err
		}
		if row != nil && q.InUse(row) {
			inUse = append(inUse, ids[i])
		}
	}
	return inUse, nil
}

func without(ids []string, id string) (rest []string) {
	for _, other := range ids {
		if other != id {
			rest = append(rest, other)
		}
	}
	return rest
}
