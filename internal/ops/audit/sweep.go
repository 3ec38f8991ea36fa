package audit

import (
	"context"
	"sync/atomic"
	"time"

	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
)

// settleTime is how long an event gets before the sweep looks at it. By then its commit has reached the log's
// index, and SQS's counts include it if it is queued.
const settleTime = 2 * time.Minute

// follow gives visit the log between two times, a batch at a time, for as long as patience allows. After each batch
// that was read and visited whole it calls passed. It stops at the first that was not.
func (a *audit) follow(ctx context.Context, since, until time.Time, patience time.Duration, visit func([]ledger.Event) bool, passed func(time.Time) bool) {
	if !since.Before(until) {
		return
	}
	var partial atomic.Bool
	window := ledger.Window{Since: since, Until: until, Unread: func(service string, err error) { partial.Store(a.unseen(tableOf(service), err)) }}
	began := time.Now()
	for batch, err := range a.ledger.Batches(ctx, window, batchSize) {
		if a.unseen("the log", err) || !visit(batch.Events) || partial.Load() || !passed(batch.Until) || time.Since(began) > patience {
			return
		}
	}
}

// sweep reads each new delivery's marker once, and keeps those that do not seem settled. Those are read again, consistently.
func (a *audit) sweep(ctx context.Context, patience time.Duration) {
	now := a.ledger.Now()
	if a.mark.Time.IsZero() {
		a.mark.Time = now.Add(-ledger.DefaultGrace - time.Minute)
		for _, began := range a.starts {
			a.mark.Time = earlier(a.mark.Time, began)
		}
		a.mark.Swept = a.mark.Time
	}
	a.follow(ctx, a.mark.Swept, now.Add(-settleTime), patience, func(events []ledger.Event) bool {
		return a.eachSubscriberBy(ctx, a.ledger.SkimMarkers, a.owed(events), a.keepUnsettled)
	}, func(until time.Time) bool {
		a.mark.Swept = until
		return a.advance(ctx)
	})
}

func (a *audit) keepUnsettled(ctx context.Context, subscriber manifest.Service, deliveries []*delivery) error {
	var reached time.Time
	for _, d := range deliveries {
		if d.marker.Settled() {
			reached = later(reached, d.Time)
		} else if d.marker == nil && a.proofs.has(d.Delivery) {
			d.Held, d.Unmarked = true, provedBefore
		}
	}
	a.mu.Lock()
	a.mark.Reached[subscriber.Name] = later(a.mark.Reached[subscriber.Name], reached)
	a.mu.Unlock()
	return ledger.Keep(ctx, a.ledger, rowsOf(deliveries, func(d *delivery) bool { return !d.marker.Settled() }))
}
