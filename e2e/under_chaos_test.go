package e2e

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/functions/delivery"
	"orderflow/internal/runtime/names"
	"orderflow/localstack"
)

const usualChaosOrders = 40

var (
	chaosOrders   = flag.Int("chaos.orders", usualChaosOrders, "how many orders the chaos run places")
	chaosSeed     = flag.Uint64("chaos.seed", 1, "what fixes its orders, and the sequence of its faults")
	chaosRate     = flag.Float64("chaos.rate", 0.1, "the share of the functions' calls to AWS that it faults")
	chaosUnderWay = flag.Int("chaos.underway", 300, "the most orders that it plays at a time")
)

// stormPatience limits each wait. It leaves room for the healer, which may take five minutes while a subscriber is busy.
const stormPatience = patience + 5*time.Minute

func TestChaosLosesNothingAndDoublesNothing(t *testing.T) {
	require.Positive(t, *chaosOrders, "-chaos.orders")
	require.Positive(t, *chaosUnderWay, "-chaos.underway")
	require.True(t, *chaosRate >= 0 && *chaosRate < 1, "-chaos.rate is a share, from 0 to below 1")
	w := chaosWorld(t)
	options := w.setEnv(names.EnvSetting(delivery.ClaimTimeout.Name), "1s")
	options.BuildFlags = w.changedCode(redeployed...)
	t.Cleanup(func() { try(localstack.Up(context.Background(), w.options)).must(w) })
	town := w.newTown(int64(*chaosOrders))
	outside := w.listenOutside()
	began := time.Now()
	storm := w.beginStorm(*chaosSeed, *chaosRate)
	streams := w.faultStreams(*chaosSeed, *chaosRate)
	stopAuditing := w.keepAuditing(began, min(*chaosOrders, *chaosUnderWay))
	defer stopAuditing()
	defer storm.tick("orders")()
	defer storm.tick("delivery")()
	var complaints []any
	defer func() {
		if t.Failed() {
			w.diagnose(began, &town.Books, fmt.Sprintf("%+v", complaints))
		}
	}()

	played := town.play(storm, options)
	complaints = append(complaints, played.failures)
	report := w.awaitCalm(began, town.Orders, storm)
	stopAuditing()
	calls, faults := storm.Counts()
	town.Kills = storm.end()
	took := time.Since(began)

	require.NoError(t, town.Read(t.Context(), w.admin.Client, w.table("payments")))
	outside.read(town.Orders)
	verdict := town.Check()
	complaints = append(complaints, verdict.Findings, report.Mismatched, report.Missing, report.Parked, report.Stuck, report.Unproved)
	assert.Empty(t, verdict.Findings, "the books do not agree")
	assert.Empty(t, report.Missing, "the audit")
	assert.Empty(t, report.Parked, "the audit")
	assert.Empty(t, report.Stuck, "the audit")
	assert.Empty(t, report.Overdue, "the audit")
	assert.Empty(t, report.Unproved, "the audit")
	assert.Empty(t, report.Unseen, "the audit")

	repeated, delayed := streams.counts()
	missed, stale := storm.indexes.Counts()
	for what, count := range map[string]int{
		"an event dropped": storm.dropped, "an event healed": report.Counts.Healed,
		"a stream's batch repeated": repeated, "a stream's batch delayed": delayed,
		"an index entry missed": missed, "a stale index entry": stale, "an order under way at the deploy": played.atDeploy,
	} {
		assert.True(t, *chaosRate == 0 || count > 0, "the run never had %s", what)
	}

	faulted := 0
	for _, count := range faults {
		faulted += count
	}
	t.Logf("seed %d: %d orders in %s: %v", *chaosSeed, len(town.Orders), took.Round(time.Second), verdict.Endings)
	t.Logf("%d of %d calls faulted: %v", faulted, calls, faults)
	t.Logf("%d of the calls were the auditor's", storm.auditorCalls)
	kills := len(slices.Concat(slices.Collect(maps.Values(town.Kills))...))
	t.Logf("%d kills ended a function, and the rest spared the auditor", kills)
	t.Logf("%d more writes overlapped and conflicted; %d events raced with copies of themselves", storm.contention.Conflicts(), storm.raced)
	t.Logf("%d batches of a stream were repeated, and %d delayed; queries missed %d new index entries, and were shown %d stale ones",
		repeated, delayed, missed, stale)
	t.Logf("new code was deployed with %d orders under way", played.atDeploy)
	t.Logf("%d events were dropped at the bus; %d refunds were made at the provider", storm.dropped, verdict.AtProvider)
	t.Logf("%d events: %+v", report.Checked, report.Counts)
	t.Logf("captured %d less refunded %d; invoiced %d less credited %d; %d captures slipped past a cancellation",
		verdict.Captured, verdict.Refunded, verdict.Invoiced, verdict.Credited, verdict.Slipped)
	t.Logf("%d findings; %d mails or webhooks repeated after a kill", len(verdict.Findings), verdict.Repeats)
}

// chaosWorld gives a long run a stack for its seed, so that runs of different seeds can go side by side.
func chaosWorld(t *testing.T) *world {
	t.Helper()
	if *chaosOrders <= usualChaosOrders {
		return alone(t)
	}
	return apart(t, plan(fmt.Sprint("e2e-chaos-", *chaosSeed), os.Getenv("ORDERFLOW_E2E_HOME")))
}
