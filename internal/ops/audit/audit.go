// Package audit proves that every logged event reached every subscriber, that no workflow is stuck, and that the
// books agree. It also sends again what was lost.
package audit

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"orderflow/internal/ops/checks"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
)

// Options shape an audit.
type Options struct {
	// Since is where the window begins. Zero means a day ago, or at the watermark if that is earlier, and adds
	// all that the scheduled audit has left unresolved.
	Since time.Time
	// Grace is how long an event may be under way; ledger.DefaultGrace suits a stage in use.
	Grace time.Duration
	// Repair sends each missing event to the subscriber that lacks it, unless it is known to have taken effect.
	Repair bool
	// RestoreMarkers marks as done each missing event that is known to have taken effect.
	RestoreMarkers bool
	// Limit bounds each list in the report, but neither its counts nor the repair. Zero means DefaultLimit.
	Limit int
	// Progress, unless nil, is told how many events have been checked, by one goroutine at a time.
	Progress func(checked int)
}

// batchSize is how many events a run holds at once, and checks before it saves its place.
const batchSize = 2000

// Run audits the log from options.Since up to now, the DLQs, and every unsettled workflow however old.
// What it cannot read is in the report's Unseen, and is no error.
func Run(ctx context.Context, l *ledger.Ledger, options Options) (Report, error) {
	if options.Grace < 0 || options.Limit < 0 {
		return Report{}, ledger.Misuse("neither the grace nor the limit may be negative")
	}
	now := l.Now()
	if options.Since.After(now) {
		return Report{}, ledger.Misuse("the window would begin in the future, at %s", options.Since.UTC().Format(time.RFC3339))
	}
	a := newAudit(l, options, now)
	a.report.Since, a.report.Until = options.Since, now.Add(time.Millisecond)
	if a.begin(ctx) {
		if options.Since.IsZero() {
			a.report.Since = earlier(a.mark.Time, now.Add(-24*time.Hour))
		}
		together(ctx, append(a.standing(), a.checkWindow, a.listHealed)...)
	}
	return a.report.finished(l.Now()), ctx.Err()
}

// audit is one run.
type audit struct {
	Options
	scheduled bool // the run keeps what is unresolved, and saves its place
	ledger    *ledger.Ledger
	overdue   time.Time
	starts    ledger.Starts
	mark      watermark // as the run found it
	proofs    *proofs
	parked    *dlq.Index

	checker      *checks.Checker
	unreadChecks error // why it has no checks

	// These two spare a run from checking the same thing twice.
	compared map[string]bool
	reached  map[subject]int64
	searched int // events read in search of another

	mu       sync.Mutex
	report   Report
	reported map[[2]string]bool // the DLQ and the ID of each entry that the log has accounted for
	gaps     map[gap]bool
	awaiting map[string]bool // the stories whose books wait for a delivery that the report has
}

func newAudit(l *ledger.Ledger, options Options, now time.Time) *audit {
	options.Limit = cmp.Or(options.Limit, DefaultLimit)
	return &audit{
		Options: options, ledger: l, overdue: now.Add(-options.Grace), report: newReport(),
		reported: map[[2]string]bool{}, compared: map[string]bool{}, reached: map[subject]int64{}, gaps: map[gap]bool{}, awaiting: map[string]bool{},
	}
}

// begin reads what earlier runs knew, and reports whether it could. It comes before any marker is read.
func (a *audit) begin(ctx context.Context) bool {
	var err error
	if a.starts, err = a.ledger.RecordStarts(ctx); err == nil {
		if a.mark, err = readWatermark(ctx, a.ledger); err == nil {
			a.proofs, err = readProofs(ctx, a.ledger, a.mark.Swept)
		}
	}
	a.checker, a.unreadChecks = checks.New(a.ledger, a.starts)
	a.checker.Skim = a.scheduled // whose events are minutes old
	return !a.unseen(tableOf(ledger.Auditor), err)
}

// standing are the checks that do not follow the log. Both audits run each once.
func (a *audit) standing() []func(context.Context) {
	return []func(context.Context){a.findStuck, a.findOverdue, a.findRebuilds}
}

func (a *audit) checkWindow(ctx context.Context) {
	a.parked, _ = dlq.NewIndex(ctx, a.ledger, a.ledger.Subscribers()) // its Unseen has the error
	a.record(func(r *Report) { list(&r.Unseen, &r.Counts.Unseen, a.Limit, a.parked.Unseen...) })
	window := ledger.Window{Since: a.report.Since, Until: a.report.Until, Unread: func(service string, err error) { a.unseen(tableOf(service), err) }}
	for batch, err := range a.ledger.Batches(ctx, window, batchSize) {
		if a.unseen("the log", err) {
			return
		}
		a.eachSubscriber(ctx, a.owed(batch.Events), a.judge)
		a.review(ctx, batch.Events)
	}
	a.compareStrays(ctx, a.report.Since, a.report.Until)
	if a.Since.IsZero() {
		a.recheck(ctx)
	}
	a.addUnlogged()
	a.unseen(tableOf(ledger.Auditor), a.proofs.save(ctx, a.ledger))
}

// addUnlogged reports what is parked, but is no event of the window: an unreadable message, or an old event
// that a replay brought back. A window that was asked for leaves out what was parked before it.
func (a *audit) addUnlogged() {
	for _, queue := range a.parked.Queues {
		for _, entry := range queue.Items {
			if !entry.Settled && !entry.Time.Before(a.Since) && !a.reported[[2]string{queue.Service, entry.ID}] {
				a.note(ledger.Parked, entry.Edit != nil, Finding{
					EventID: entry.ID, Subscriber: queue.Service, Type: entry.Type, CorrelationID: entry.CorrelationID,
					Time: entry.Time, DLQ: queue.Service, Error: entry.Error,
				})
			}
		}
	}
}

func (a *audit) record(change func(*Report)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.report)
}

// unseen reports whether there is an error, and lists the first for each thing.
func (a *audit) unseen(what string, err error) bool {
	if err == nil {
		return false
	}
	a.record(func(r *Report) {
		if !r.lacks(what) {
			r.Counts.Unseen, r.Unseen = r.Counts.Unseen+1, append(r.Unseen, ledger.Unseen{What: what, Error: err.Error()})
		}
	})
	return true
}

// blindTo reports whether something has already failed to answer. A run does not wait for it again.
func (a *audit) blindTo(what string) (blind bool) {
	a.record(func(r *Report) { blind = r.lacks(what) })
	return blind
}

func (r *Report) lacks(what string) bool {
	return slices.ContainsFunc(r.Unseen, func(u ledger.Unseen) bool { return u.What == what })
}

func tableOf(service string) string { return "the table of " + service }

func together(ctx context.Context, parts ...func(context.Context)) {
	var all sync.WaitGroup
	for _, part := range parts {
		all.Go(func() { part(ctx) })
	}
	all.Wait()
}

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
