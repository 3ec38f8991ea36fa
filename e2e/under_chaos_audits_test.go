package e2e

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/stretchr/testify/assert"

	"orderflow/e2e/books"
	"orderflow/flow/store"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/auditor"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/private"
	"orderflow/internal/runtime/runs"
)

// repeat stands in for a schedule. stop waits for the run under way, so that none outlasts the test.
func repeat(pause time.Duration, run func()) (stop func()) {
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			run()
			select {
			case <-done:
				return
			case <-time.After(pause):
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		running.Wait()
	})
}

// tick fires a service's timers, sooner than its schedule would. A tick that fails leaves them to the next.
func (s *storm) tick(service string) (stop func()) {
	tick := &lambda.InvokeInput{FunctionName: new(s.w.service(service).Function), Payload: []byte(`{"tick": {}}`)}
	return repeat(3*time.Second, func() { _, _ = s.lambda.Invoke(s.w.t.Context(), tick) })
}

// keepHealing has the stage's auditor heal, sooner than its schedule would.
func (w *world) keepHealing(pause time.Duration) (stop func()) {
	l, ctx := w.ledger(), context.WithoutCancel(w.t.Context())
	return repeat(pause, func() { _, _ = auditor.HealAtOnce(ctx, l) })
}

// keepAuditing has the stage's auditor heal, and audit, again and again until stop. Nothing else may put anything right.
// Its calls meet the storm too, so a run may fail. But work that is under way must never look like a mismatch.
// Each reads all that is recent, so they come less often the more orders are under way, though more often than on a stage.
func (w *world) keepAuditing(since time.Time, underWay int) (stop func()) {
	pause := min(time.Duration(underWay)*75*time.Millisecond, 15*time.Second)
	l, ctx := w.ledger(), context.WithoutCancel(w.t.Context())
	var audits, whole int
	stopHealing := w.keepHealing(max(pause, 3*time.Second))
	stopAudits := repeat(max(3*pause, 9*time.Second), func() {
		began := time.Now()
		report, err := auditor.AuditAtOnce(ctx, l, since)
		assert.Empty(w.t, report.Mismatched, "an audit during the storm")
		if audits++; err == nil && len(report.Unseen) == 0 {
			whole++
			if overlap := began.Add(-time.Minute); overlap.After(since) {
				since = overlap
			}
		} else {
			w.t.Logf("an audit did not see everything: %v %+v", err, report.Unseen)
		}
	})
	return sync.OnceFunc(func() {
		stopHealing()
		stopAudits()
		assert.Positive(w.t, whole, "no audit got through the storm")
		w.t.Logf("%d audits ran during the storm, and %d of them saw everything", audits, whole)
	})
}

// awaitCalm waits, with the storm still blowing, until nothing of the orders is under way or on a queue.
// It returns the last audit, less what other tests left, also if that never happens.
func (w *world) awaitCalm(since time.Time, orders []*books.Order, s *storm) (report audit.Report) {
	l := w.ledger()
	placed := map[string]bool{}
	for _, o := range orders {
		placed[o.ID] = true
	}
	ours := func(id string) bool { return placed[id] }
	for deadline := time.Now().Add(stormPatience); time.Now().Before(deadline); time.Sleep(time.Second) {
		settled := !s.Holding()
		for hit, err := range store.Inside(private.Key{}, w.table("orders")).Walk(w.ctx(), runs.Unsettled(), 0) {
			run := try(runs.OpenAs(try(hit, err).must(w))).must(w)
			settled = settled && !ours(run.CorrelationID)
		}
		if !settled && time.Until(deadline) > patience/10 {
			continue
		}
		for _, service := range l.Subscribers() {
			w.awaitIdle(service.Name)
		}
		before := report.Checked
		report = try(audit.Run(w.ctx(), l, audit.Options{Since: since})).must(w)
		assert.Empty(w.t, report.Mismatched, "an audit as the storm ends")
		report.Stuck = slices.DeleteFunc(report.Stuck, func(stuck audit.Stuck) bool { return !ours(stuck.CorrelationID) })
		report.Unproved = slices.DeleteFunc(report.Unproved, func(work ledger.Unproved) bool { return !ours(work.CorrelationID) })
		if settled && len(report.Missing)+len(report.Unproved)+len(report.Unseen) == 0 && report.Checked == before {
			return report
		}
	}
	assert.Fail(w.t, "the system never came to rest")
	return report
}
