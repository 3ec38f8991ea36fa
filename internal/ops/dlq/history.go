package dlq

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/flow/store"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/message"
)

// Change is the record of one edit or discard, or of a discard taken back. It is a row beside the event's marker, and is kept for good.
type Change struct {
	EventID  string    `json:"event_id"`
	Action   Outcome   `json:"action"` // Edited, Discarded or Undiscarded
	By       string    `json:"by"`
	At       time.Time `json:"at"`
	Error    string    `json:"error"`
	Original string    `json:"original"`            // the parked message
	Cut      bool      `json:"cut,omitempty"`       // Original is only the start of a message too large for a row
	Edit     string    `json:"edit,omitempty"`      // the new envelope
	ChangeID string    `json:"change_id,omitempty"` // tells apart changes made in the same millisecond
}

const (
	changeKind = "change"
	// With the largest edit, a change stays within the 400 KB of a row.
	maxOriginalBytes = 260 << 10
	maxEditBytes     = 128 << 10
)

// Entries lists a table's changes by time. Operators make few, so one partition will do.
func (c Change) Entries() []store.Entry {
	return []store.Entry{{Index: layout.LedgerIndex, Partition: changeKind, Sort: store.Join(store.Time(c.At), c.ChangeID)}}
}

// History lists the edits and discards of one event, or of all if eventID is empty, oldest first.
func (q Queue) History(ctx context.Context, eventID string) ([]*Change, error) {
	query := store.Query{Index: layout.LedgerIndex, Partitions: []string{changeKind}}
	if eventID = strings.TrimSpace(eventID); eventID != "" {
		query = store.Children(consumer.MarkerKey(eventID), changeKind)
	}
	changes, err := store.All[Change](ctx, q.ledger.Table(q.Service), query)
	return append([]*Change{}, changes...), err
}

// Record is a change, with what it was made to.
type Record struct {
	*Change
	Service, Type, CorrelationID string
	// Stands says that it is a discard that has not been taken back.
	Stands bool
}

// Records lists each service's latest changes, newest first.
func Records(ctx context.Context, l *ledger.Ledger, latest int) ([]Record, error) {
	services := owners(l)
	found := make([][]Record, len(services))
	reads, ctx := errgroup.WithContext(ctx)
	for i, service := range services {
		reads.Go(func() error {
			query, overtaken := store.Query{Index: layout.LedgerIndex, Partitions: []string{changeKind}, Descending: true}, map[string]bool{}
			page, err := store.List(ctx, l.Table(service), query, store.Paging{Limit: latest}, func(c *Change) (Record, bool) {
				stands := c.Action == Discarded && !overtaken[c.EventID]
				overtaken[c.EventID] = true
				envelope, _ := message.Open(c.Original) // it may be unreadable
				return Record{c, service.Name, envelope.Type, envelope.CorrelationID, stands}, true
			})
			found[i] = page.Items
			return err
		})
	}
	err := reads.Wait()
	all := slices.Concat(found...)
	slices.SortStableFunc(all, func(a, b Record) int { return b.At.Compare(a.At) })
	return all, err
}

// record applies a change to the event's marker. One for the relay applies to each subscriber of the
// type as well, except those that have had the event by another way.
func (q Queue) record(ctx context.Context, action Action, entry *Entry, eventType string, change Change) error {
	if action.By == "" {
		return ledger.Misuse("an edit or a discard must say who makes it")
	}
	change.EventID, change.By, change.Error, change.Original, change.ChangeID = entry.ID, action.By, entry.Error, entry.Body, rand.Text()[:8]
	if change.Cut = len(entry.Body) > maxOriginalBytes; change.Cut {
		change.Original = strings.ToValidUTF8(entry.Body[:maxOriginalBytes], "")
	}
	if err := change.apply(ctx, q.ledger.Table(q.Service), action.DryRun); err != nil || q.Service.Name != ledger.Relay {
		return err
	}
	for _, subscriber := range q.ledger.Subscribers() {
		if !q.owes(subscriber, eventType) {
			continue
		}
		err := change.apply(ctx, q.ledger.Table(subscriber), action.DryRun)
		if _, refused := errors.AsType[refusalError](err); err != nil && !refused {
			return err
		}
	}
	return nil
}

// apply commits only if the marker is as it was read, so it cannot cross with a consumer's commit or lease.
func (c Change) apply(ctx context.Context, table *store.Table, dryRun bool) error {
	key := consumer.MarkerKey(c.EventID)
	return table.Run(ctx, func(ctx context.Context, tx *store.Tx) error {
		return store.Update(ctx, tx, key, func(marker *consumer.Marker) error {
			switch {
			case marker.State == consumer.Done:
				return refusalError("it has already taken effect; a redrive clears this copy away")
			case marker.Leased(tx.Now()):
				return refusalError("a copy is being handled now; look again in a minute")
			case marker.State == consumer.Discarded && c.Action == Edited:
				return refusalError("it was discarded; a redrive clears this copy away")
			case dryRun, marker.State == consumer.Discarded, c.Action == Edited && marker.Edit == c.Edit:
				return nil // the last two are for copies of one event, and for a command that is run again
			case c.Action == Edited:
				marker.State, marker.Edit = consumer.Parked, c.Edit
			default:
				marker.State = consumer.Discarded
			}
			marker.At, marker.Error, c.At = tx.Now(), c.Error, tx.Now()
			tx.Put(key.Child(changeKind, store.Time(c.At), c.ChangeID), c)
			return nil
		})
	})
}
