// Package timeline tells the story of one correlation ID: its events, what caused each, how far each subscriber
// has got with them, and the steps of its workflows.
package timeline

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/flow/event"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/layout"
)

// Timeline is one correlation ID's story.
type Timeline struct {
	CorrelationID string      `json:"correlation_id"`
	Events        []Event     `json:"events"` // oldest first
	Workflows     []Execution `json:"workflows"`
}

// Event is one logged event.
type Event struct {
	ID          string          `json:"id"`
	Type        string          `json:"type"`
	Source      string          `json:"source"`
	Time        time.Time       `json:"time"`
	CausationID string          `json:"causation_id,omitempty"`
	CausedBy    string          `json:"caused_by,omitempty"` // that event's type
	Origin      string          `json:"origin,omitempty"`    // the source that sent it, if it came from outside
	Traceparent string          `json:"traceparent,omitempty"`
	Data        json.RawMessage `json:"data"`
	Subscribers []Subscriber    `json:"subscribers"`
}

// Cause says in a few words what led to the event.
func (e Event) Cause() string {
	switch {
	case e.Origin != "":
		return e.Origin + ", from outside"
	case e.CausationID != "":
		return cmp.Or(e.CausedBy, e.CausationID)
	case layout.IsPrivate(e.Type):
		return "the clock"
	}
	return "a request"
}

// Subscriber is how far one service has got with an event.
type Subscriber struct {
	Name string `json:"name"`
	dlq.Verdict
	DelayMS *int64 `json:"delay_ms,omitempty"` // from the event to its effect, once done
	Edited  bool   `json:"edited,omitempty"`
}

// Of reads the timeline of an ID, as it was typed. An event that a subscriber has lacked for longer than grace is missing.
func Of(ctx context.Context, l *ledger.Ledger, typed string, grace time.Duration) (Timeline, error) {
	id, story, err := l.Lookup(ctx, typed)
	t := Timeline{CorrelationID: id}
	if err != nil {
		return t, err
	}
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() (err error) {
		t.Events, err = deliveries(ctx, l, story, l.Now().Add(-grace))
		return err
	})
	parts.Go(func() (err error) {
		t.Workflows, err = executions(ctx, l.Engine, t.CorrelationID, story)
		return err
	})
	err = parts.Wait()
	return t, err
}

func deliveries(ctx context.Context, l *ledger.Ledger, story []event.Envelope, overdue time.Time) ([]Event, error) {
	starts, err := l.Starts(ctx)
	if err != nil {
		return nil, err
	}
	subscribers := l.Subscribers()
	markers := make([]map[string]*consumer.Marker, len(subscribers))
	reads, reading := errgroup.WithContext(ctx)
	for i, subscriber := range subscribers {
		reads.Go(func() (err error) {
			markers[i], err = markersOf(reading, l, subscriber, story, starts)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	parked, err := parkedAt(ctx, l, subscribers, markers)
	if err != nil {
		return nil, err
	}
	told := make([]Event, len(story))
	for n, e := range story {
		told[n] = Event{
			ID: e.ID, Type: e.Type, Source: e.Source, Time: e.Time, CausationID: e.CausationID, Origin: e.Origin,
			Traceparent: e.Traceparent, Data: e.Data, Subscribers: []Subscriber{},
		}
		if cause := slices.IndexFunc(story, func(other event.Envelope) bool { return other.ID == e.CausationID }); cause >= 0 {
			told[n].CausedBy = story[cause].Type
		}
		for i, subscriber := range subscribers {
			if marker, concerned := markers[i][e.ID]; concerned {
				verdict := parked.Judge(subscriber.Name, e.ID, e.Time, marker, overdue)
				told[n].Subscribers = append(told[n].Subscribers, progress(subscriber.Name, verdict, e.Time, marker))
			}
		}
	}
	return told, nil
}

func progress(name string, verdict dlq.Verdict, published time.Time, marker *consumer.Marker) Subscriber {
	s := Subscriber{Name: name, Verdict: verdict, Edited: cmp.Or(marker, &consumer.Marker{}).Edit != ""}
	if verdict.State == ledger.Done {
		s.DelayMS = new(max(marker.At.Sub(published).Milliseconds(), 0))
	}
	return s
}

// markersOf has a key for each event that a subscriber is owed, or that a backfill gave it.
func markersOf(ctx context.Context, l *ledger.Ledger, subscriber manifest.Service, story []event.Envelope, starts ledger.Starts) (map[string]*consumer.Marker, error) {
	var read []event.Envelope
	var ids []string
	for _, e := range story {
		if subscriber.Reads(e.Type) {
			read, ids = append(read, e), append(ids, e.ID)
		}
	}
	found, err := l.Markers(ctx, subscriber, ids)
	markers := map[string]*consumer.Marker{}
	for i, marker := range found {
		if marker != nil || starts.Owed(subscriber.Name, read[i].Type, read[i].Time) {
			markers[ids[i]] = marker
		}
	}
	return markers, err
}

// parkedAt reads only the DLQs of subscribers that still lack something.
func parkedAt(ctx context.Context, l *ledger.Ledger, subscribers []manifest.Service, markers []map[string]*consumer.Marker) (*dlq.Index, error) {
	var behind []manifest.Service
	for i, subscriber := range subscribers {
		for _, marker := range markers[i] {
			if !marker.Settled() {
				behind = append(behind, subscriber)
				break
			}
		}
	}
	if len(behind) == 0 {
		return nil, nil
	}
	return dlq.NewIndex(ctx, l, behind)
}
