package ledger

import (
	"context"
	"time"

	"orderflow/flow/store"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/private"
)

// DefaultGrace is how long an event may be under way before it counts as missing: longer than it is ever retried.
const DefaultGrace = consumer.RetryHorizon + 15*time.Minute

// State is what became of one event at one subscriber.
type State string

// Done and Discarded are final.
const (
	Done      = State(consumer.Done)
	Discarded = State(consumer.Discarded)
	Pending   = State(consumer.Pending)
	Parked    = State(consumer.Parked)
	Missing   = State("missing")
)

// Judge gives the state of an event that was published at a time, from its marker, which may be nil.
// What has not moved since overdue is missing.
func Judge(published time.Time, marker *consumer.Marker, overdue time.Time) State {
	switch {
	case marker != nil && marker.State != consumer.Pending:
		return State(marker.State)
	case published.After(overdue), marker != nil && marker.At.After(overdue):
		return Pending
	}
	return Missing
}

// Markers reads a service's marker, or nil, for each event.
func (l *Ledger) Markers(ctx context.Context, service manifest.Service, eventIDs []string) ([]*consumer.Marker, error) {
	return readMarkers(ctx, l.Table(service), eventIDs)
}

// SkimMarkers is Markers at half the price. One that was written a moment ago may be missed.
func (l *Ledger) SkimMarkers(ctx context.Context, service manifest.Service, eventIDs []string) ([]*consumer.Marker, error) {
	return readMarkers(ctx, store.Inside(private.Key{}, l.Table(service)).Skim(), eventIDs)
}

func readMarkers(ctx context.Context, table *store.Table, eventIDs []string) ([]*consumer.Marker, error) {
	keys := make([]store.Key, len(eventIDs))
	for i, id := range eventIDs {
		keys[i] = consumer.MarkerKey(id)
	}
	return store.ReadAll[consumer.Marker](ctx, table, keys)
}
