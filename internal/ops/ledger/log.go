package ledger

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/flow/event"
	"orderflow/flow/store"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/contract"
	"orderflow/internal/runtime/eventlog"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

// These bound what a walk holds, whatever its window.
const (
	pageSize        = 100 // for each shard of each table
	chunkSize       = 200
	chunksInTransit = 4
)

// Window selects logged events: from Since up to, but not including, Until.
type Window struct {
	Since, Until time.Time
	Types        []string // empty means all
	// Unread, unless nil, is told of each service whose log cannot be read, and the walk goes on without it.
	Unread func(service string, err error)
}

// Event is an entry of the log, without its envelope.
type Event struct {
	eventlog.Entry
	table *store.Table
}

// Publisher is the service in whose log the event is.
func (e Event) Publisher() string { return store.Inside(private.Key{}, e.table).Service }

// Story is the event's correlation ID, or its subject if it has none.
func (e Event) Story() string { return store.Split(e.Key.PK)[1] }

// Batch is the events that come after those of the batch before, and before Until.
type Batch struct {
	Events []Event
	Until  time.Time
}

// Batches yields a window's events in order, about size at a time. The last batch ends with the window, and may be empty.
func (l *Ledger) Batches(ctx context.Context, window Window, size int) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		var events []Event
		for event, err := range l.merged(ctx, window) {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				yield(Batch{}, err)
				return
			}
			if len(events) >= size && event.Time.After(events[len(events)-1].Time) {
				if !yield(Batch{events, event.Time}, nil) {
					return
				}
				events = nil
			}
			events = append(events, event)
		}
		yield(Batch{events, window.Until}, ctx.Err())
	}
}

// Before yields one service's events from before a time, newest first.
func (l *Ledger) Before(ctx context.Context, service manifest.Service, until time.Time) iter.Seq2[Event, error] {
	return l.Newest(ctx, service, eventlog.Between(time.Time{}, until), pageSize)
}

// Newest yields the events that a query finds in one service's log, newest first.
func (l *Ledger) Newest(ctx context.Context, service manifest.Service, query store.Query, pageSize int) iter.Seq2[Event, error] {
	query.Descending = true
	return func(yield func(Event, error) bool) {
		table := l.Table(service)
		for hit, err := range store.Inside(private.Key{}, table).Walk(ctx, query, pageSize) {
			event := Event{table: table}
			if err == nil {
				event.Entry, err = eventlog.EntryOf(hit)
			}
			if !yield(event, err) {
				return
			}
		}
	}
}

// Walk hands a window's events to visit, oldest first, in chunks of which a few are visited at once.
func (l *Ledger) Walk(ctx context.Context, window Window, visit func(context.Context, []Event) error) error {
	visits, ctx := errgroup.WithContext(ctx)
	visits.SetLimit(chunksInTransit)
	var chunk []Event
	flush := func() {
		if full := chunk; len(full) > 0 {
			visits.Go(func() error { return visit(ctx, full) })
		}
		chunk = nil
	}
	for event, err := range l.merged(ctx, window) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return cmp.Or(visits.Wait(), err)
		}
		if len(window.Types) == 0 || slices.Contains(window.Types, event.Type) {
			chunk = append(chunk, event)
		}
		if len(chunk) == chunkSize {
			flush()
		}
	}
	flush()
	return visits.Wait()
}

// cursor is a place in one table's log.
type cursor struct {
	next   func() (layout.Hit, error, bool)
	head   Event
	ended  bool
	unread func(string, error)
}

func (c *cursor) advance() error {
	hit, err, more := c.next()
	if c.ended = !more; more && err == nil {
		c.head.Entry, err = eventlog.EntryOf(hit)
	}
	if err != nil && c.unread != nil {
		c.unread(c.head.Publisher(), err)
		c.ended, err = true, nil
	}
	return err
}

func (l *Ledger) merged(ctx context.Context, window Window) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		query := eventlog.Between(window.Since, window.Until)
		var cursors []*cursor
		var first errgroup.Group
		for _, table := range l.logs() {
			next, stop := iter.Pull2(store.Inside(private.Key{}, table).Walk(ctx, query, pageSize))
			defer stop()
			c := &cursor{next: next, head: Event{table: table}, unread: window.Unread}
			cursors = append(cursors, c)
			first.Go(c.advance)
		}
		err := first.Wait()
		for err == nil {
			if cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.ended }); len(cursors) == 0 {
				return
			}
			oldest := slices.MinFunc(cursors, func(a, b *cursor) int { return a.head.Time.Compare(b.head.Time) })
			if !yield(oldest.head, nil) {
				return
			}
			err = oldest.advance()
		}
		yield(Event{}, err)
	}
}

// Envelopes reads the envelope of each event, exactly as it was logged.
func Envelopes(ctx context.Context, logged []Event) ([]string, error) {
	envelopes, err := Remaining(ctx, logged)
	if gone := slices.Index(envelopes, ""); err == nil && gone >= 0 {
		err = fmt.Errorf("event %s is in the index of %s, but its row is gone", logged[gone].ID, logged[gone].Publisher())
	}
	return envelopes, err
}

// Remaining is Envelopes, with an empty one for each event whose row is gone.
func Remaining(ctx context.Context, logged []Event) ([]string, error) {
	places := map[*store.Table][]int{}
	for i, event := range logged {
		places[event.table] = append(places[event.table], i)
	}
	envelopes := make([]string, len(logged))
	reads, ctx := errgroup.WithContext(ctx)
	for table, indexes := range places {
		reads.Go(func() error {
			keys := make([]store.Key, len(indexes))
			for n, i := range indexes {
				keys[n] = logged[i].Key
			}
			rows, err := store.ReadAll[eventlog.Row](ctx, table, keys)
			for n, row := range rows {
				if row != nil {
					envelopes[indexes[n]] = row.Envelope
				}
			}
			return err
		})
	}
	return envelopes, reads.Wait()
}

// Story returns the events of one correlation ID from every service, oldest first. It reads no index, so it is never behind.
func (l *Ledger) Story(ctx context.Context, correlationID string) ([]event.Envelope, error) {
	var story []event.Envelope
	var mu sync.Mutex
	reads, ctx := errgroup.WithContext(ctx)
	for _, table := range l.logs() {
		reads.Go(func() error {
			part, err := StoryIn(ctx, table, correlationID)
			mu.Lock()
			defer mu.Unlock()
			story = append(story, part...)
			return err
		})
	}
	err := reads.Wait()
	slices.SortFunc(story, func(a, b event.Envelope) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	return story, err
}

// StoryIn returns the events of one correlation ID that one table has.
func StoryIn(ctx context.Context, table *store.Table, correlationID string) ([]event.Envelope, error) {
	rows, err := store.All[eventlog.Row](ctx, table, eventlog.Story(correlationID))
	story := make([]event.Envelope, len(rows))
	for i, row := range rows {
		story[i], _ = contract.Parse([]byte(row.Envelope)) // what can be read of a damaged one still helps
	}
	return story, err
}
