package dlq

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"orderflow/flow/store"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/message"
	"orderflow/internal/runtime/names"
)

// Undiscard takes back the discards of action.IDs, and sends each event again, as edited if it was. One that still
// fails is parked again. If it is stopped, it can be run again.
func (q Queue) Undiscard(ctx context.Context, action Action) (Report, error) {
	report := Report{Service: q.Service.Name, DryRun: action.DryRun, Items: []Result{}}
	if action.By == "" || len(action.IDs) == 0 || slices.ContainsFunc(action.IDs, func(id string) bool { return fold(id) == "" }) {
		return report, ledger.Misuse("say which discards to take back, and who does so")
	}
	for _, id := range action.IDs {
		result := Result{ID: strings.TrimSpace(id), Outcome: Undiscarded}
		err := q.undiscard(ctx, action, &result)
		if refusal, refused := errors.AsType[refusalError](err); refused {
			result.Outcome, result.Reason = Refused, refusal.Error()
		} else if err != nil {
			return report, err
		}
		report.Items = append(report.Items, result)
	}
	return report, nil
}

func (q Queue) undiscard(ctx context.Context, action Action, result *Result) error {
	discard, err := q.lastDiscard(ctx, result.ID)
	if discard == nil && err == nil {
		discard, err = q.lastDiscard(ctx, fold(result.ID))
	}
	if discard == nil {
		return cmp.Or(err, error(refusalError("the history of "+q.Service.Name+" has no discard of it")))
	}
	marker, err := store.Read[consumer.Marker](ctx, q.ledger.Table(q.Service), consumer.MarkerKey(discard.EventID))
	if err != nil {
		return err
	}
	entry := &Entry{Body: discard.Original}
	entry.identify(entry.Body)
	entry.learn(marker)
	result.ID, result.Type = discard.EventID, entry.Type
	switch {
	case marker != nil && marker.State == consumer.Done:
		return refusalError("it has since taken effect")
	case marker != nil && marker.State == consumer.Parked:
		return refusalError("it is parked again: redrive it")
	case discard.Cut && entry.Edit == nil:
		return refusalError("it was too large to be kept whole")
	case q.Service.Name == ledger.Relay && entry.Type == "":
		return refusalError("it has no type, so no subscriber can be found")
	case action.DryRun:
		return nil
	}
	undo := Change{EventID: discard.EventID, Action: Undiscarded, By: action.By, Error: discard.Error, Original: discard.Original, Cut: discard.Cut, ChangeID: rand.Text()[:8]}
	for _, subscriber := range q.ledger.Subscribers() {
		if !q.owes(subscriber, entry.Type) {
			continue
		}
		// The relay's discard reached only those that had not settled the event by themselves.
		own, err := Queue{subscriber, q.ledger}.lastDiscard(ctx, discard.EventID)
		if err == nil && own != nil && own.ChangeID == discard.ChangeID {
			err = q.reopen(ctx, subscriber, undo, entry.outgoing())
		}
		if err != nil {
			return err
		}
	}
	if q.Service.Name == ledger.Relay {
		return undo.reopen(ctx, q.ledger.Table(q.Service))
	}
	return nil
}

func (q Queue) lastDiscard(ctx context.Context, eventID string) (*Change, error) {
	changes, err := q.History(ctx, eventID)
	for _, change := range slices.Backward(changes) {
		if change.Action == Discarded {
			return change, err
		}
	}
	return nil, err
}

// reopen puts the delivery back among the unresolved before it is sent, so that the audit answers for it from then on.
func (q Queue) reopen(ctx context.Context, subscriber manifest.Service, undo Change, body string) error {
	if err := undo.reopen(ctx, q.ledger.Table(subscriber)); err != nil {
		return err
	}
	envelope, _ := message.Open(body) // one that is broken will be parked again
	if publisher, ours := strings.CutPrefix(envelope.Source, names.Source(q.ledger.Manifest.App, "")); ours {
		err := ledger.Keep(ctx, q.ledger, []ledger.Delivery{{
			Subscriber: subscriber.Name, EventID: undo.EventID, Type: envelope.Type, Publisher: publisher,
			Story: cmp.Or(envelope.CorrelationID, envelope.Subject), Time: envelope.Time,
		}})
		if err != nil {
			return err
		}
	}
	return q.ledger.Send(ctx, subscriber, []string{body})
}

func (c Change) reopen(ctx context.Context, table *store.Table) error {
	key := consumer.MarkerKey(c.EventID)
	return table.Run(ctx, func(ctx context.Context, tx *store.Tx) error {
		return store.Update(ctx, tx, key, func(marker *consumer.Marker) error {
			if marker.State == consumer.Discarded {
				// The history is in the order of its times, and two operators' clocks may differ.
				c.At = slices.MaxFunc([]time.Time{tx.Now(), marker.At.Add(time.Millisecond)}, time.Time.Compare)
				restart(marker, tx.Now(), 0)
				tx.Put(key.Child(changeKind, store.Time(c.At), c.ChangeID), c)
			}
			return nil
		})
	})
}
