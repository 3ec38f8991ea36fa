package clock

import (
	"cmp"
	"context"
	"iter"
	"time"

	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

// Due is a timer, a job that is yet to begin, or a schedule's next run, that no tick has taken up yet.
type Due struct {
	Kind, Name, ID string // Kind is that of its row
	At             time.Time
}

// Upcoming yields the timers and schedules that are due by a time, oldest first. It reads the ledger's index only.
func Upcoming(ctx context.Context, table *store.Table, by time.Time) iter.Seq2[Due, error] {
	q := timersUpTo(by)
	q.Partitions = append(q.Partitions, allSchedules.Partitions...)
	return read(ctx, table, q)
}

// Planned yields the next run of each schedule that a tick has seen.
func Planned(ctx context.Context, table *store.Table) iter.Seq2[Due, error] {
	return read(ctx, table, allSchedules)
}

func read(ctx context.Context, table *store.Table, q store.Query) iter.Seq2[Due, error] {
	return func(yield func(Due, error) bool) {
		for hit, err := range store.Inside(private.Key{}, table).Walk(ctx, q, 0) {
			due, malformed := dueOf(hit)
			if !yield(due, cmp.Or(err, malformed)) {
				return
			}
		}
	}
}

func dueOf(hit layout.Hit) (Due, error) {
	parts := store.Split(hit.Sort)
	at, err := time.Parse(store.TimeLayout, parts[0])
	if err != nil || len(parts) != 3 {
		return Due{}, fault.Permanent("the index of timers has a malformed entry, %q", hit.Sort)
	}
	return Due{Kind: hit.Key.SK, Name: parts[1], ID: parts[2], At: at}, nil
}
