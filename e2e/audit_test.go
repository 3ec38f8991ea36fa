package e2e

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/event"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/auditor"
	"orderflow/internal/ops/ledger"
	"orderflow/shop/client"
)

// auditing audits what happens from when it is made, with no grace.
type auditing struct {
	w    *world
	args []string
}

// beginAuditing finishes what earlier tests left stuck, since an audit finds that however old it is.
func (w *world) beginAuditing() auditing {
	w.orderflow(0, "workflow", "retry", "--all")
	return auditing{w, []string{"audit", "--json", "--grace", "0s", "--since", time.Now().Format(time.RFC3339Nano)}}
}

func (a auditing) run(status int, more ...string) audit.Report {
	a.w.t.Helper()
	return decoded[audit.Report](a.w, a.w.orderflow(status, append(a.args, more...)...))
}

// await waits for the events under way to arrive, so that only the given ones are missing.
func (a auditing) await(missing ...string) {
	a.w.t.Helper()
	slices.Sort(missing)
	eventually(a.w, func(context.Context) ([]string, error) {
		report := decoded[audit.Report](a.w, a.w.typing("", a.args...))
		require.Empty(a.w.t, report.Parked)
		return lost(report), nil
	}, func(found []string) bool { return slices.Equal(found, missing) })
}

func lost(report audit.Report) (names []string) {
	for _, finding := range report.Missing {
		names = append(names, finding.Subscriber+" "+finding.EventID)
	}
	slices.Sort(names)
	return names
}

// owed names the deliveries of some events, to one subscriber or, if that is empty, to all but webhooks, which has no endpoint here.
func (w *world) owed(subscriber string, log []event.Envelope) (names []string) {
	for _, service := range w.manifest.Services {
		for _, event := range log {
			if service.Reads(event.Type) && !service.Pausable && (subscriber == "" || subscriber == service.Name) {
				names = append(names, service.Name+" "+event.ID)
			}
		}
	}
	return names
}

// takings are a restaurant's figures, summed over its days.
type takings struct {
	Placed        int64 `json:"placed"`
	Delivered     int64 `json:"delivered"`
	RevenueMinor  int64 `json:"revenue_minor"`
	RefundedMinor int64 `json:"refunded_minor"`
}

func (r restaurant) takings() (sum takings) {
	for _, day := range try(client.List[takings](r.w.ctx(), r.staff.Client, "GET /analytics/"+r.id)).must(r.w) {
		sum = takings{sum.Placed + day.Placed, sum.Delivered + day.Delivered, sum.RevenueMinor + day.RevenueMinor, sum.RefundedMinor + day.RefundedMinor}
	}
	return sum
}

func TestAnAuditFindsAndRepairsWhatADisabledRuleLost(t *testing.T) {
	w := alone(t)
	r, audits := w.newRestaurant(), w.beginAuditing()
	bus, rule := eventbridge.NewFromConfig(w.stack.AWSConfig()), w.service("analytics").Rule
	enable := func() {
		try(bus.EnableRule(context.Background(), &eventbridge.EnableRuleInput{Name: &rule, EventBusName: &w.manifest.Bus})).must(w)
	}
	t.Cleanup(enable)
	try(bus.DisableRule(w.ctx(), &eventbridge.DisableRuleInput{Name: &rule, EventBusName: &w.manifest.Bus})).must(w)

	orders := []order{r.place(client.CardVisa), r.place(client.CardVisa)}
	var missing []string
	for _, o := range orders {
		o.deliver().awaitWorkflow()
		missing = append(missing, w.owed("analytics", w.logged("orders", o.id))...)
	}
	audits.await(missing...)
	enable()
	assert.ElementsMatch(t, missing, lost(audits.run(1)))
	assert.Zero(t, r.takings())
	assert.Contains(t, w.orderflow(0, "timeline", orders[0].id, "--grace", "0s").stdout, "analytics MISSING")
	assert.Equal(t, len(missing), audits.run(0, "--grace", "1h").Counts.Pending)

	assert.Equal(t, len(missing), audits.run(1, "--repair").Repaired)
	audits.await()
	assert.Equal(t, takings{Placed: 2, Delivered: 2, RevenueMinor: 2 * usualTotal}, r.takings())
	assert.Positive(t, audits.run(0).Checked)
}

// placeAndLose places an order whose OrderPlaced the bus drops.
func (w *world) placeAndLose(r restaurant) order {
	// As a bus that does not exist does, this one says yes to everything.
	var dropped atomic.Bool
	w.inject(func(call faultproxy.Call) faultproxy.Fault {
		if call.Action != "PutEvents" || !strings.Contains(string(call.Body), r.id) || !strings.Contains(string(call.Body), "OrderPlaced") {
			return nil
		}
		dropped.Store(true)
		return faultproxy.DropEvents
	})
	o := r.place(client.CardVisa)
	eventually(w, func(context.Context) (bool, error) { return dropped.Load(), nil }, func(done bool) bool { return done })
	return o
}

func TestAnOrderPlacedThatTheBusLostHealsWithNoPerson(t *testing.T) {
	w := alone(t)
	r := w.newRestaurant()
	audits := w.beginAuditing()
	o := w.placeAndLose(r)
	placed := w.logged("orders", o.id)
	missing := w.owed("", placed)

	underWay := w.orderflow(0, "audit", "--since", placed[0].Time.Format(time.RFC3339Nano)).stdout
	assert.Regexp(t, o.id+` +\S+s +OrderPlaced has not yet taken effect in orders`, underWay)
	assert.NotContains(t, underWay, "✓")
	b := w.openConsole("staging")
	b.visit("/audit?since=1h")
	b.sees(`#unproved [href^="/orders/"]`, "ord-") // the list may be too full of other tests' orders to show this one
	b.sees("#unproved", "Count pending events as missing")
	b.shoot("audit-unproved")

	healed := func(ctx context.Context) (names []string, err error) {
		_, err = auditor.HealAtOnce(ctx, w.ledger())
		for _, h := range decoded[audit.Report](w, w.typing("", audits.args...)).Healed {
			if h.EventID == placed[0].ID {
				names = append(names, h.Subscriber+" "+h.EventID)
			}
		}
		return names, err
	}
	assert.ElementsMatch(t, missing, eventually(w, healed, func(names []string) bool { return len(names) >= len(missing) }))
	o.deliver().awaitWorkflow()
	audits.await()
	assert.Equal(t, paidOnce, o.money())
	assert.Equal(t, takings{Placed: 1, Delivered: 1, RevenueMinor: usualTotal}, r.takings())
	b.visit("/audit?since=1h")
	b.shoot("audit-healed")
	b.press("#healed", o.id)
	b.sees("#timeline", "OrderDelivered")
	eventually(w, func(context.Context) (string, error) { return w.orderflow(0, "logs", ledger.Auditor).stdout, nil },
		func(logs string) bool { return strings.Contains(logs, `"AuditHealed":`) })
}

func TestAnAuditFindsAndRepairsWhatTheRelayDropped(t *testing.T) {
	w := alone(t)
	r := w.newRestaurant()
	audits := w.beginAuditing()

	o := w.placeAndLose(r)

	missing := w.owed("", w.logged("orders", o.id))
	require.Contains(t, strings.Join(missing, " "), "orders ")
	audits.await(missing...)
	assert.ElementsMatch(t, missing, lost(audits.run(1, "--repair")))

	o.deliver().awaitWorkflow()
	audits.await()
	audits.run(0)
	assert.Equal(t, paidOnce, o.money())
	assert.Equal(t, takings{Placed: 1, Delivered: 1, RevenueMinor: usualTotal}, r.takings())
}

func TestTheAuditorFunctionAuditsAndMovesTheWatermark(t *testing.T) {
	w := together(t)
	out := try(lambda.NewFromConfig(w.stack.AWSConfig()).Invoke(w.ctx(), &lambda.InvokeInput{FunctionName: new(w.service(ledger.Auditor).Function)})).must(w)
	require.Nil(t, out.FunctionError, string(out.Payload))
	var report audit.Report
	require.NoError(t, json.Unmarshal(out.Payload, &report))
	assert.WithinDuration(t, time.Now().Add(-ledger.DefaultGrace), report.Until, patience)

	l := try(ledger.New(w.stack.AWSConfig(), w.manifest)).must(w)
	assert.NotZero(t, try(audit.Watermark(w.ctx(), l)).must(w))
	eventually(w, func(context.Context) (string, error) { return w.orderflow(0, "logs", ledger.Auditor).stdout, nil },
		func(logs string) bool { return strings.Contains(logs, `"AuditMissing":`) })
}
