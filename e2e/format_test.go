package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/e2e/recording"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/checks"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/replay"
	"orderflow/internal/runtime/message"
	"orderflow/shop/client"
)

var newFormat = flag.String("record", "", "first record this format, such as format-2, from the empty stack that `orderflow up` has started")

// A recording never changes. If this fails, the code would break a stage that is upgraded with orders under way.
func TestWhatEachReleaseStoredOpensAndFinishes(t *testing.T) {
	t.Parallel()
	if *newFormat != "" {
		require.NoError(t, record(t).Write(filepath.Join("testdata", *newFormat)))
	}
	folders, err := filepath.Glob("testdata/format-*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			u := apart(t, plan("e2e-format", "")).load(folder)
			u.checkAnswers()
			u.repeatRequests()
			u.checkAnswers()
			u.checkOperatorsRows()
			u.checkBackOffice()

			u.letGo()
			u.redrive()
			u.finishOrders()
			u.refundOrders()
			u.awaitExecutions()
			eventually(u.world, func(context.Context) ([]string, error) { return u.findings(), nil }, func(found []string) bool { return len(found) == 0 })

			u.repeatRequests()
			u.replayLog()
			assert.Empty(t, u.findings(), "after the requests and the log were repeated")
			u.eraseCustomer()
			u.checkSignatures()
		})
	}
}

func decode[T any](w *world, text []byte) (value T) {
	w.t.Helper()
	require.NoError(w.t, json.Unmarshal(text, &value), string(text))
	return value
}

// upgraded takes the steps that the changelog gives a client of a format's release.
func upgraded(format string, e recording.Exchange) recording.Exchange {
	if format == "format-1" && strings.HasPrefix(e.Route, "GET /orders?restaurant_id=") {
		e.Route += "&customer_id=" + e.Caller // without it, staff now get all of their restaurant's orders
	}
	return e
}

func (u *upgrade) checkAnswers() {
	for _, then := range u.old.Answers {
		now := u.ask(upgraded(u.format, then))
		if assert.Equal(u.t, then.Status, now.Status, "%s: %s", then.Route, now.Answer) && then.Status == http.StatusOK {
			assert.JSONEq(u.t, string(then.Answer), string(try(recording.Within(then.Answer, now.Answer)).must(u.world)), then.Route)
		}
	}
}

// repeatRequests sends again what a client may: cancellations, and whatever has a key.
func (u *upgrade) repeatRequests() {
	type made struct {
		OrderID     string `json:"order_id"`
		RefundID    string `json:"refund_id"`
		TotalMinor  int64  `json:"total_minor"`
		AmountMinor int64  `json:"amount_minor"`
	}
	for _, then := range u.old.Requests {
		if then.Key == "" && !strings.HasSuffix(then.Route, "/cancel") {
			continue
		}
		now := u.ask(then)
		require.Equal(u.t, then.Status, now.Status, "%s %s: %s", then.Route, then.Key, now.Answer)
		assert.Equal(u.t, decode[made](u.world, then.Answer), decode[made](u.world, now.Answer), then.Key)
		if then.Key != "" {
			then.Body = []byte(strings.NewReplacer(`"delivery_address":"`, `"delivery_address":"Flat 2, `, `"reason":"`, `"reason":"Also: `).Replace(string(then.Body)))
			assert.Contains(u.t, string(u.ask(then).Answer), "idempotency_key_reused", then.Key)
		}
	}
}

func (u *upgrade) checkOperatorsRows() {
	watermark := try(audit.Watermark(u.ctx(), u.ledger())).must(u.world)
	assert.WithinDuration(u.t, u.began(), watermark, day)

	var actions []dlq.Outcome
	for _, change := range try(u.dlq("loyalty").History(u.ctx(), "")).must(u.world) {
		actions = append(actions, change.Action)
	}
	assert.Equal(u.t, []dlq.Outcome{dlq.Edited, dlq.Discarded}, actions)

	for service, parked := range u.old.Parked {
		shown := map[string]*dlq.Entry{}
		for _, entry := range try(u.dlq(service).Look(u.ctx(), dlq.Selection{})).must(u.world).Items {
			shown[entry.Body] = entry
		}
		for _, m := range parked {
			require.Contains(u.t, shown, m.Body)
			if cause, given := m.Attributes[message.AttrError]; given {
				assert.Equal(u.t, cause.Value, shown[m.Body].Error)
				assert.Equal(u.t, decode[int](u.world, []byte(m.Attributes[message.AttrAttempts].Value)), shown[m.Body].Attempts)
			}
		}
	}
}

func (w *world) dlq(service string) dlq.Queue { return try(dlq.Of(w.ledger(), service)).must(w) }

// redrive mends the one entry that the old release's operator had not.
func (u *upgrade) redrive() {
	spoiled := dlq.Selection{IDs: []string{u.logged("orders", u.orders["points-parked"].id, "OrderDelivered")[0].ID}}
	mend := try(dlq.Assign("data.currency=GBP")).must(u.world)
	try(u.dlq("loyalty").Edit(u.ctx(), dlq.Action{Selection: spoiled, By: "operator"}, mend)).must(u.world)
	for service, parked := range u.old.Parked {
		report := try(u.dlq(service).Redrive(u.ctx(), dlq.Action{})).must(u.world)
		require.Equal(u.t, len(parked), report.Count(dlq.Redriven), "%+v", report)
	}
}

// replayLog sends every event, old and new, to every subscriber again, and waits for a clean audit.
func (u *upgrade) replayLog() {
	l, since := u.ledger(), u.began().Add(-day)
	for _, service := range l.Subscribers() {
		plan := try(replay.Prepare(u.ctx(), l, replay.Request{To: service.Name})).must(u.world)
		try(plan.Run(u.ctx(), replay.DefaultRate, nil)).must(u.world)
	}
	for _, service := range l.Subscribers() {
		u.awaitIdle(service.Name)
		assert.Zero(u.t, u.depth(service.DLQURL), "parked at %s", service.Name)
	}
	auditUntil := func(done func(audit.Report) bool) audit.Report {
		return eventually(u.world, func(ctx context.Context) (audit.Report, error) {
			return audit.Run(ctx, l, audit.Options{Since: since})
		}, done)
	}
	// The old release's operator discarded one order's points. That is all that the books may show.
	forgone := u.orders["points-discarded"].id
	found := auditUntil(func(r audit.Report) bool { return r.Counts.Missing+r.Counts.Unproved == 0 }).Mismatched
	require.Equal(u.t, []string{forgone}, slices.Collect(maps.Keys(described(found))), "%v", described(found))
	try(checks.Acknowledge(u.ctx(), l, checks.Choice{ID: forgone, Check: "points", By: "operator", Why: "discarded on purpose"})).must(u.world)
	report := auditUntil(audit.Report.Clean)
	assert.Greater(u.t, report.Checked, len(u.eventIDs()))
}

func (u *upgrade) checkSignatures() {
	verifier := try(standardwebhooks.NewWebhook(u.webhook().Secret)).must(u.world)
	for _, request := range u.endpoint.Received() {
		assert.NoError(u.t, verifier.Verify(request.Body, request.Header))
	}
}

// placed is the answer to each recorded order, by its name.
func (u *upgrade) placed() map[string]client.Order {
	orders := map[string]client.Order{}
	for _, e := range u.old.Requests {
		if e.Route == "POST /orders" {
			orders[e.Key] = decode[client.Order](u.world, e.Answer)
		}
	}
	return orders
}
