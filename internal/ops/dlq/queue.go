// Package dlq shows, redrives, edits and discards parked messages: those that a subscriber failed on,
// those that EventBridge could not deliver, and those that the relay could not send.
package dlq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
)

// Queue is one service's DLQ.
type Queue struct {
	Service manifest.Service
	ledger  *ledger.Ledger
}

func owners(l *ledger.Ledger) []manifest.Service {
	return l.Services(func(s manifest.Service) bool { return s.DLQURL != "" })
}

// Of finds a service's DLQ.
func Of(l *ledger.Ledger, service string) (Queue, error) {
	found, err := l.Find(service, "DLQ for", owners(l))
	return Queue{found, l}, err
}

// Contents is what a DLQ holds, or the part that a Selection chose.
type Contents struct {
	Service string `json:"service"`
	Count   int    `json:"count"`
	Unseen  int    `json:"unseen,omitempty"` // about how many more there are: held by another reader, or past the limit of one look
	// Elsewhere is SQS's estimate of what some other program, such as AWS's console, is hiding. It stops no action.
	Elsewhere int      `json:"elsewhere,omitempty"`
	Groups    []Group  `json:"groups"`
	Items     []*Entry `json:"items,omitzero"` // oldest first
}

// ByCause returns the entries of each group, by its Error.
func (c Contents) ByCause() map[string][]*Entry {
	entries := map[string][]*Entry{}
	for _, entry := range c.Items {
		cause := entry.Cause()
		entries[cause] = append(entries[cause], entry)
	}
	return entries
}

// Look reads entries and consumes nothing.
func (q Queue) Look(ctx context.Context, selection Selection) (contents Contents, err error) {
	err = q.holding(ctx, selection, func(h *hold, entries []*Entry) error {
		contents = Contents{q.Service.Name, len(entries), h.unseen, h.elsewhere, Groups(entries), append([]*Entry{}, entries...)}
		return nil
	})
	for _, entry := range contents.Items {
		if err == nil && len(selection.IDs) > 0 && entry.Edit != nil {
			err = q.findOriginal(ctx, entry)
		}
	}
	return contents, err
}

func (q Queue) findOriginal(ctx context.Context, entry *Entry) error {
	changes, err := q.History(ctx, entry.ID)
	if len(changes) > 0 && !strings.HasPrefix(entry.Body, changes[0].Original) {
		entry.Original = changes[0].Original
	}
	return err
}

// LookAll reads every DLQ of a stage.
func LookAll(ctx context.Context, l *ledger.Ledger) ([]Contents, error) {
	all, errs := lookAt(ctx, l, owners(l))
	return all, cmp.Or(errs...)
}

func lookAt(ctx context.Context, l *ledger.Ledger, services []manifest.Service) ([]Contents, []error) {
	all, errs := make([]Contents, len(services)), make([]error, len(services))
	var looks sync.WaitGroup
	for i, service := range services {
		looks.Go(func() {
			all[i], errs[i] = Queue{service, l}.Look(ctx, Selection{})
			all[i].Service = service.Name
		})
	}
	looks.Wait()
	return all, errs
}

// holding runs work on the chosen entries, and then gives back whatever it did not remove.
func (q Queue) holding(ctx context.Context, selection Selection, work func(*hold, []*Entry) error) (err error) {
	h := &hold{client: q.ledger.SQS, url: q.Service.DLQURL, turn: q.newTurn()}
	defer func() { err = errors.Join(err, h.end(ctx)) }()
	if err := h.take(ctx); err != nil {
		return fmt.Errorf("read the DLQ of %s: %w", q.Service.Name, err)
	}
	var entries []*Entry
	var ids []string
	for _, message := range h.messages {
		entry := read(message)
		entries, ids = append(entries, entry), append(ids, entry.ID)
	}
	markers, err := q.ledger.Markers(ctx, q.Service, ids)
	if err != nil {
		return err
	}
	for i, marker := range markers {
		entries[i].learn(marker)
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	chosen, absent := selection.choose(entries)
	if h.absent = absent; len(absent) > 0 && (!selection.Listed || len(chosen) == 0) {
		return NotParkedError{q.Service.Name, absent, h.unseen}
	}
	return work(h, chosen)
}

// NotParkedError names IDs that are not in a DLQ. Nothing was done, for them or for the others.
type NotParkedError struct {
	Service string
	IDs     []string
	Unseen  int
}

func (e NotParkedError) Error() string {
	text := fmt.Sprintf("the DLQ of %s does not hold %s", e.Service, strings.Join(e.IDs, ", "))
	if e.Unseen > 0 {
		text += fmt.Sprintf(", unless among about %d messages that could not be read just now", e.Unseen)
	}
	return text
}

// owes reports whether an entry of a type was on its way to a subscriber.
func (q Queue) owes(subscriber manifest.Service, eventType string) bool {
	return owes(q.Service.Name, subscriber, eventType)
}

func owes(owner string, subscriber manifest.Service, eventType string) bool {
	return subscriber.Name == owner || owner == ledger.Relay && subscriber.Reads(eventType)
}
