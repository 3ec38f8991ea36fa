package clock

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"orderflow/flow/event"
	"orderflow/flow/fault"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/flow/telemetry"
	"orderflow/internal/runtime/contract"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/names"
	"orderflow/internal/runtime/private"
)

// maxIDBytes keeps an ID within a sort key, however it is escaped.
const maxIDBytes = 256

// row is the stored state of a timer, a schedule, a job or a migration.
type row struct {
	Kind  string    `json:"kind"`
	Name  string    `json:"name"`
	ID    string    `json:"id,omitempty"`
	Due   time.Time `json:"due"`
	Event string    `json:"event,omitempty"` // the last that was logged for it
	// Payload is JSON. It stays out of the events, which are kept for good.
	Payload     string `json:"payload,omitempty"`
	Correlation string `json:"correlation,omitempty"`
	Cause       string `json:"cause,omitempty"`
	Traceparent string `json:"traceparent,omitempty"`

	Rule string `json:"rule,omitempty"` // the expression and zone that a schedule's Due came from

	// A job's or a migration's progress.
	Place    layout.Place `json:"place,omitempty"`
	Commits  int          `json:"commits,omitempty"`
	Rows     int          `json:"rows,omitempty"`
	Finished time.Time    `json:"finished,omitempty"`
}

func keyOf(kind, name, id string) store.Key { return layout.Own(kind, store.Join(name, id)) }

func (r *row) key() store.Key { return keyOf(r.Kind, r.Name, r.ID) }

// sleeping reports whether the row is a timer or a job that waits for a tick to log its event.
func (r *row) sleeping() bool {
	return r.Event == "" && (r.Kind == layout.TimerKind || r.Kind == layout.JobKind && r.Finished.IsZero())
}

// Entries lists what a tick looks for.
func (r *row) Entries() []store.Entry {
	entry := store.Entry{Index: layout.LedgerIndex, Partition: layout.SchedulePartition, Sort: store.Join(store.Time(r.Due), r.Name, r.ID)}
	switch {
	case r.sleeping():
		entry.Partition = store.ManyShards.Of(layout.TimerPartition, r.ID)
	case r.Kind != layout.ScheduleKind:
		return nil
	}
	return []store.Entry{entry}
}

// notice is a private event.
type notice struct {
	eventType, subject string

	ID  string    `json:"id,omitempty"`
	Due time.Time `json:"due"`
}

func (n notice) Kind() event.Kind { return event.Kind{Type: n.eventType, Version: 1} }

func (n notice) Subject() string { return n.subject }

// fire logs the row's next event. The caller stores the row.
func (r *row) fire(tx *store.Tx) {
	in := store.Inside(private.Key{}, tx.Table())
	eventType := Type(in.Service, r.Kind, r.Name)
	envelope, err := contract.Wrap(notice{eventType, cmp.Or(r.ID, eventType), r.ID, r.Due})
	in.Fail(tx, err)
	r.Event = uuid.Must(uuid.NewV7()).String()
	envelope.ID, envelope.Source, envelope.Time, envelope.Sequence = r.Event, names.Source(names.App(), in.Service), tx.Now(), 1
	envelope.CorrelationID, envelope.CausationID, envelope.Traceparent = r.Correlation, r.Cause, r.Traceparent
	in.Log(tx, envelope)
}

// awaits reports whether the row is there, and names the event that is being handled.
func (r *row) awaits(ctx context.Context) bool { return r != nil && r.Event == inbox.Envelope(ctx).ID }

// replace stores the row whole, with no read, whatever is there.
func (r *row) replace(tx *store.Tx) {
	drop(tx, r.key())
	tx.Put(r.key(), r)
}

func drop(tx *store.Tx, key store.Key) { store.Inside(private.Key{}, tx.Table()).Drop(tx, key) }

// checkUse refuses work that nothing would handle, and an ID that cannot be stored.
func checkUse(tx *store.Tx, kind, name, id string) error {
	in := store.Inside(private.Key{}, tx.Table())
	if !slices.Contains(in.Private, Type(in.Service, kind, name)) {
		return fault.Permanent("%s does not declare the %s %s: add its handler to Background", in.Service, word(kind), name)
	}
	if id == "" || len(id) > maxIDBytes {
		return fault.Permanent("the %s %s needs an ID of 1 to %d bytes", word(kind), name, maxIDBytes)
	}
	return nil
}

// newRow is a timer or a job that follows from ctx's work.
func newRow(ctx context.Context, tx *store.Tx, kind, name, id string, payload any) (*row, error) {
	if err := checkUse(tx, kind, name, id); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(payload)
	if err != nil {
		return nil, fault.Permanent("encode the payload of the %s %s: %w", word(kind), name, err)
	}
	r := &row{Kind: kind, Name: name, ID: id, Due: tx.Now(), Payload: string(encoded), Cause: store.Cause(ctx), Traceparent: telemetry.Traceparent(ctx)}
	if correlated, ok := payload.(interface{ CorrelationID() string }); ok {
		r.Correlation = correlated.CorrelationID()
	}
	return r, nil
}

func payloadOf[P any](r *row) (payload P, err error) {
	if err := json.Unmarshal([]byte(r.Payload), &payload); err != nil {
		return payload, fault.Permanent("the payload of the %s %s is no %T: %w", word(r.Kind), r.Name, payload, err)
	}
	return payload, nil
}
