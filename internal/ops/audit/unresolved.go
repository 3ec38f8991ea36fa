package audit

import (
	"context"
	"slices"

	"orderflow/flow/store"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

// How much of the unresolved set one scheduled audit looks at. The next goes on from there.
const (
	deliveriesRechecked = 5000
	storiesRechecked    = 500
)

// recheck looks again at the unresolved set, and the scheduled audit drops what is resolved.
func (a *audit) recheck(ctx context.Context) {
	rotate(ctx, a, "deliveries", a.ledger.Unresolved(), deliveriesRechecked, func(rows []*ledger.Delivery) { a.recheckDeliveries(ctx, rows) })
	rotate(ctx, a, "stories", partition(storyPartition), storiesRechecked, func(rows []*openStory) { a.compare(ctx, a.comparable(rows), true) })
	rotate(ctx, a, "gaps", partition(gapPartition), storiesRechecked, func(rows []*gap) { a.recheckGaps(ctx, rows) })
}

func partition(name string) store.Query {
	return store.Query{Index: layout.LedgerIndex, Partitions: []string{name}}
}

func (a *audit) recheckDeliveries(ctx context.Context, rows []*ledger.Delivery) {
	var unsubscribed []ledger.Delivery
	rows = slices.DeleteFunc(rows, func(d *ledger.Delivery) bool {
		if !a.starts.Owed(d.Subscriber, d.Type, d.Time) {
			unsubscribed = append(unsubscribed, *d)
			return true
		}
		return !a.scheduled && !d.Time.Before(a.report.Since) // the window had it
	})
	a.eachSubscriber(ctx, rows, func(ctx context.Context, subscriber manifest.Service, deliveries []*delivery) error {
		if err := a.judge(ctx, subscriber, deliveries); err != nil || !a.scheduled {
			return err
		}
		return ledger.Forget(ctx, a.ledger, rowsOf(deliveries, func(d *delivery) bool { return d.marker.Settled() }))
	})
	if a.scheduled {
		a.unseen(tableOf(ledger.Auditor), ledger.Forget(ctx, a.ledger, unsubscribed))
	}
}

// bookmark is where the scheduled audit stopped in one part of the set.
type bookmark struct {
	Next string `json:"next"`
}

// rotate gives visit the rows of a query, a page at a time: all of them for a command, and the next page for the schedule.
func rotate[T any](ctx context.Context, a *audit, name string, query store.Query, size int, visit func([]*T)) {
	own, key := a.ledger.Own(), store.NewKey("bookmark", name)
	if a.scheduled {
		at, err := store.Read[bookmark](ctx, own, key)
		if a.unseen(tableOf(ledger.Auditor), err) {
			return
		} else if at != nil {
			query.From = at.Next
		}
	}
	for {
		rows, next, err := page[T](ctx, own, query, size)
		if a.unseen(tableOf(ledger.Auditor), err) {
			return
		}
		visit(rows)
		if a.scheduled && next != query.From {
			a.unproved(ledger.Unproved{What: "more " + name + " are unresolved than one scheduled audit looks at"})
			a.unseen(tableOf(ledger.Auditor), own.Run(ctx, func(_ context.Context, tx *store.Tx) error {
				tx.Put(key, bookmark{next})
				return nil
			}))
		}
		if query.From = next; a.scheduled || next == "" {
			return
		}
	}
}

// page returns a query's first rows, and the sort key of the next, if there is one.
func page[T any](ctx context.Context, table *store.Table, query store.Query, size int) (rows []*T, next string, err error) {
	var keys []store.Key
	for hit, err := range store.Inside(private.Key{}, table).Walk(ctx, query, min(size+1, 1000)) {
		if err != nil {
			return nil, "", err
		}
		if len(keys) == size {
			next = hit.Sort
			break
		}
		if !slices.Contains(keys[max(len(keys)-1, 0):], hit.Key) { // a row that moves between partitions can be in both
			keys = append(keys, hit.Key)
		}
	}
	rows, err = store.ReadAll[T](ctx, table, keys)
	return slices.DeleteFunc(rows, func(row *T) bool { return row == nil }), next, err
}
