package dlq

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/flow/store"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/consumer"
)

// Action is what a redrive, an edit and a discard have in common.
type Action struct {
	Selection
	DryRun bool   // check and report, but change nothing
	By     string // who asks; edits and discards record it
}

// Outcome is what an action did to an entry, or would do.
type Outcome string

// The outcomes.
const (
	Redriven    Outcome = "redriven"
	Cleared     Outcome = "cleared" // it was settled already, so it was deleted without being sent
	Edited      Outcome = "edited"
	Discarded   Outcome = "discarded"
	Undiscarded Outcome = "undiscarded" // its discard was taken back, and it was sent again
	Refused     Outcome = "refused"     // it stays as it was
	Gone        Outcome = "gone"        // it was [Selection.Listed], and is no longer parked
)

// Result is the outcome for one entry.
type Result struct {
	ID      string  `json:"id"`
	Type    string  `json:"type"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"` // for a refusal
}

// Report lists what an action did. With an error, it lists what was done before that.
type Report struct {
	Service   string   `json:"service"`
	DryRun    bool     `json:"dry_run,omitempty"`
	Items     []Result `json:"items"`
	Unseen    int      `json:"unseen,omitempty"`    // as in Contents
	Elsewhere int      `json:"elsewhere,omitempty"` // as in Contents
}

// Count counts the results with an outcome.
func (r Report) Count(outcome Outcome) (n int) {
	for _, result := range r.Items {
		if result.Outcome == outcome {
			n++
		}
	}
	return n
}

// refusalError leaves one entry as it is, and lets the action go on to the others.
type refusalError string

func (e refusalError) Error() string { return string(e) }

// act decides each entry's outcome, and then finishes the accepted ones, ten at a time.
func (q Queue) act(ctx context.Context, action Action,
	decide func(context.Context, *Entry) (Outcome, error), finish func(context.Context, *hold, []*Entry) error,
) (Report, error) {
	report := Report{Service: q.Service.Name, DryRun: action.DryRun, Items: []Result{}}
	err := q.holding(ctx, action.Selection, func(h *hold, entries []*Entry) error {
		batches := slices.Collect(slices.Chunk(entries, ledger.BatchSize))
		results := make([][]Result, len(batches))
		work, ctx := errgroup.WithContext(ctx)
		work.SetLimit(parallelCalls)
		for i, batch := range batches {
			work.Go(func() error {
				decided, accepted, err := decideAll(ctx, batch, decide)
				if err == nil && !action.DryRun && finish != nil {
					err = finish(ctx, h, accepted)
				}
				if err == nil {
					results[i] = decided
				}
				return err
			})
		}
		err := work.Wait()
		report.Items = append(report.Items, slices.Concat(results...)...)
		for _, id := range h.absent {
			if h.unseen+h.elsewhere > 0 {
				report.Items = append(report.Items, Result{ID: id, Outcome: Refused, Reason: "it is gone, or another reader holds it"})
			} else {
				report.Items = append(report.Items, Result{ID: id, Outcome: Gone})
			}
		}
		report.Unseen, report.Elsewhere = h.unseen, h.elsewhere
		return err
	})
	return report, err
}

func decideAll(ctx context.Context, batch []*Entry, decide func(context.Context, *Entry) (Outcome, error)) (results []Result, accepted []*Entry, err error) {
	for _, entry := range batch {
		outcome, err := decide(ctx, entry)
		result := Result{ID: entry.ID, Type: entry.Type, Outcome: outcome}
		if refusal, refused := errors.AsType[refusalError](err); refused {
			result.Outcome, result.Reason = Refused, refusal.Error()
		} else if err != nil {
			return nil, nil, err
		} else {
			accepted = append(accepted, entry)
		}
		results = append(results, result)
	}
	return results, accepted, ctx.Err()
}

// Redrive sends entries back to their subscriber, as edited if they were. It deletes each only after it
// is sent, so stopping it at any point loses nothing. The relay's go to every subscriber of their type.
func (q Queue) Redrive(ctx context.Context, action Action) (Report, error) {
	return q.act(ctx, action, q.redrivable, q.resend)
}

func (q Queue) redrivable(_ context.Context, entry *Entry) (Outcome, error) {
	if entry.Settled {
		return Cleared, nil
	}
	if q.Service.Name == ledger.Relay && entry.Type == "" {
		return "", refusalError("it has no type, so no subscriber can be found: edit or discard it")
	}
	return Redriven, nil
}

func (q Queue) resend(ctx context.Context, h *hold, batch []*Entry) error {
	for _, subscriber := range q.ledger.Subscribers() {
		var bodies []string
		attempts := map[store.Key]int{}
		for _, entry := range batch {
			if entry.Settled || !q.owes(subscriber, entry.Type) {
				continue
			}
			key := consumer.MarkerKey(entry.ID)
			if bodies, attempts[key] = append(bodies, entry.outgoing()), entry.Attempts; q.Service.Name == ledger.Relay {
				attempts[key] = 0 // they were not the subscriber's
			}
		}
		// Before the send, so that it cannot overwrite the mark of a second failure.
		if err := unpark(ctx, q.ledger.Table(subscriber), attempts); err != nil {
			return err
		}
		if err := q.ledger.Send(ctx, subscriber, bodies); err != nil {
			return err
		}
	}
	return h.remove(ctx, batch)
}

// unpark marks events as under way again, which also gives them a new grace. It takes each marker's attempts so far.
func unpark(ctx context.Context, table *store.Table, attempts map[store.Key]int) error {
	keys := slices.Collect(maps.Keys(attempts))
	return table.Run(ctx, func(ctx context.Context, tx *store.Tx) error {
		err := tx.Prefetch(ctx, keys...)
		for i := 0; err == nil && i < len(keys); i++ {
			err = store.Update(ctx, tx, keys[i], func(marker *consumer.Marker) error {
				if !marker.Settled() {
					restart(marker, tx.Now(), attempts[keys[i]])
				}
				return nil
			})
		}
		return err
	})
}

// restart puts by a marker's attempts, since the message that is sent next counts its own from one.
func restart(marker *consumer.Marker, now time.Time, attempts int) {
	marker.State, marker.At = consumer.Pending, now
	marker.EarlierAttempts, marker.Attempts = max(marker.EarlierAttempts+marker.Attempts, attempts), 0
}

// Discard records that entries must never take effect, whichever copy arrives later, and then deletes them.
func (q Queue) Discard(ctx context.Context, action Action) (Report, error) {
	return q.act(ctx, action, func(ctx context.Context, entry *Entry) (Outcome, error) {
		return Discarded, q.record(ctx, action, entry, entry.Type, Change{Action: Discarded})
	}, func(ctx context.Context, h *hold, batch []*Entry) error { return h.remove(ctx, batch) })
}
