package consumer

import (
	"context"
	"time"

	"orderflow/flow/store"
	"orderflow/internal/runtime/layout"
)

// MarkerKey addresses the marker of an event in a subscriber's table.
func MarkerKey(eventID string) store.Key { return layout.Own(layout.MarkerKind, store.Join(eventID)) }

// State is how far a subscriber has got with an event.
type State string

// Only Done and Discarded make a later delivery a duplicate.
const (
	Pending   State = "pending" // under way, or waiting for a retry
	Parked    State = "parked"
	Done      State = "done"
	Discarded State = "discarded"
)

// Marker is a subscriber's record of one event. It lasts as long as the log, so that a replay is safe.
type Marker struct {
	State    State     `json:"state"`
	At       time.Time `json:"at"` // of the last change
	Attempts int       `json:"attempts,omitempty"`
	Error    string    `json:"error,omitempty"` // the last one
	Lease    *Lease    `json:"lease,omitempty"`
	// EarlierAttempts were made before its last redrive, and Attempts since.
	EarlierAttempts int `json:"earlier_attempts,omitempty"`
	// Edit is an operator's corrected envelope. It is handled in place of whichever copy of the event arrives.
	Edit string `json:"edit,omitempty"`
	// Generation is that of a read model's rows when the event was last handled, or failed.
	Generation int `json:"generation,omitempty"`
	// Lapsed says that the event was done, and then failed in a rebuild.
	Lapsed bool `json:"lapsed,omitempty"`
}

// Lease is one invocation's right to make an outside call.
type Lease struct {
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
}

// Settled reports whether the event must take no further effect. A nil marker is not settled.
func (m *Marker) Settled() bool { return m != nil && (m.State == Done || m.State == Discarded) }

// SettledIn is Settled for the shadows of a generation, which what was done before has no part in. 0 means the live rows.
func (m *Marker) SettledIn(generation int) bool {
	return m.Settled() && (m.State == Discarded || m.Generation >= generation)
}

// Leased reports whether an invocation may be making its outside call now.
func (m *Marker) Leased(now time.Time) bool {
	return m != nil && m.Lease != nil && now.Before(m.Lease.Until)
}

func (m *Marker) finish(now time.Time, attempts int) {
	m.State, m.At, m.Attempts, m.Lease = Done, now, max(m.Attempts, attempts), nil
}

// updateMarker is for changes that are safe to repeat, as all of a marker's are.
func updateMarker(ctx context.Context, tx *store.Tx, key store.Key, change func(*Marker) error) error {
	tx.Repeatable()
	return store.Update(ctx, tx, key, change)
}
