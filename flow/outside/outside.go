// Package outside takes events from other systems, as CloudEvents at POST /events. Each is checked, and logged once
// as an event of the service that declares its source. So the audit, the timeline and replay cover it, and any
// service subscribes with inbox.On.
package outside

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/event"
	"orderflow/flow/store"
	"orderflow/internal/runtime/ingress"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

// Source is a system that may send events.
type Source struct {
	name   string
	events []event.Event
}

// From names a source, with the zero value of each event that it may send. Its token must have the role source:NAME.
func From(name string, events ...event.Event) Source { return Source{name, events} }

// Receive is the route that takes the events of a service's sources. The service lists those events in Publishes too.
// Any number of services may have one.
func Receive(source Source, more ...Source) api.Route {
	all := sources{}
	for _, s := range append([]Source{source}, more...) {
		all[s.name] = append(all[s.name], s.events...)
	}
	return api.Inside(private.Key{}).WithSources(all, api.Handle(api.Op{
		Route: ingress.Route, Summary: "Take an event from another system", Access: api.SignedIn, Status: http.StatusAccepted, RawBody: true,
	}, all.receive))
}

// Receipt answers an event, and each repeat of it.
type Receipt struct {
	EventID string `json:"event_id" doc:"The ID that the event has in the log."`
}

// sources holds the events of each source.
type sources map[string][]event.Event

func (all sources) receive(ctx context.Context, tx *store.Tx, in *request) (Receipt, error) {
	sent, err := in.read()
	if err != nil {
		return Receipt{}, err
	}
	// An admin is no source: the log would name one that had sent nothing.
	if caller, role := auth.Caller(ctx), ingress.Role(sent.source); !caller.Has(role) {
		return Receipt{}, api.Forbidden("an event of this source needs the role %s: %s", role, caller.Lacks(role))
	}
	allowed, registered := all[sent.source]
	if !registered {
		return Receipt{}, api.Forbidden("no service declares the source %s", sent.source)
	}
	zero, err := sent.kindAmong(allowed)
	if err != nil {
		return Receipt{}, err
	}
	fact, encoded, err := decode(zero, sent.data)
	if err != nil {
		return Receipt{}, err
	}
	return logOnce(ctx, tx, sent, fact, layout.Digest(store.Join(fmt.Sprint(fact.Kind()), string(encoded))))
}

// kindAmong takes an event with no schemaversion for the oldest, so that a new version changes nothing for its sender.
func (c cloudEvent) kindAmong(allowed []event.Event) (event.Event, error) {
	types, versions := map[string]bool{}, map[int]event.Event{}
	for _, e := range allowed {
		types[e.Kind().Type] = true
		if strings.EqualFold(e.Kind().Type, c.eventType) {
			versions[e.Kind().Version] = e
		}
	}
	known := slices.Sorted(maps.Keys(versions))
	switch {
	case len(known) == 0:
		return nil, api.Invalid("type", "unknown_type", "%s may send %s", c.source, strings.Join(slices.Sorted(maps.Keys(types)), ", "))
	case c.version == 0:
		return versions[known[0]], nil
	case versions[c.version] == nil:
		return nil, api.Invalid("schemaversion", "unknown_version", "expected one of %v", known)
	}
	return versions[c.version], nil
}

// received is the row of one ID of one source. It holds only digests of what the source chose.
type received struct {
	EventID     string `json:"event_id"`
	Fingerprint string `json:"fingerprint"`
}

// latest is the row on which a subject's sequence is counted.
type latest struct {
	EventID string `json:"event_id"`
}

// logOnce gives the event an ID, a time and a sequence of our own, since the log is ordered and searched by them.
func logOnce(ctx context.Context, tx *store.Tx, sent cloudEvent, fact event.Event, fingerprint string) (Receipt, error) {
	record := store.Key(layout.Own(layout.ReceivedKind, store.Join(sent.source, layout.Digest(store.Join(sent.id)))))
	subject := store.Key(layout.Own(layout.SubjectKind, store.Join(fact.Subject())))
	if err := tx.Prefetch(ctx, record, subject); err != nil {
		return Receipt{}, err
	}
	switch earlier, err := store.Get[received](ctx, tx, record); {
	case err != nil:
		return Receipt{}, err
	case earlier != nil && earlier.Fingerprint != fingerprint:
		return Receipt{}, api.Conflict("event_id_reused", "this source has used this id for another event").At("id")
	case earlier != nil:
		return Receipt{earlier.EventID}, nil
	}
	if _, err := store.Get[latest](ctx, tx, subject); err != nil {
		return Receipt{}, err
	}
	in := store.Inside(private.Key{}, tx.Table())
	envelope := in.Stamp(ctx, tx, subject, fact)
	envelope.Origin, envelope.OriginTime = sent.source, sent.time
	in.Log(tx, envelope)
	tx.Put(subject, latest{envelope.ID})
	tx.Put(record, received{envelope.ID, fingerprint})
	return Receipt{envelope.ID}, nil
}
