package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/store"
	"orderflow/functions/payments/provider"
	"orderflow/functions/payments/sandbox"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/checks"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/message"
	"orderflow/shop/client"
)

// The cases share their audits, which are what takes time. Each has an order of its own.
func TestTheAuditNamesWhatIsWrongWithTheMoneyAndTheRunbookClosesIt(t *testing.T) {
	w := alone(t)
	r, counted, audits := w.newRestaurant(), w.newRestaurant(), w.beginAuditing()
	defer w.stopReading("invoicing")()
	charged, deleted, unmarked := r.place(client.CardVisa), r.place(client.CardVisa), counted.place(client.CardVisa)
	edited, unended, uninvoiced := r.place(client.CardVisa), r.place(client.CardVisa), r.place(client.CardVisa)

	charged.cook(client.Reject).endsCancelled(events.ReasonRestaurantRejected)
	deleted.deliver().awaitWorkflow()
	unmarked.deliver()
	try(w.admin.Refund(w.ctx(), newID("key"), edited.deliver().id, "cold", 500)).must(w)
	edited.awaitRefunded(500)
	unended.confirm().ride(client.Claim, client.PickUp).await(client.OutForDelivery)
	refund, confirmation := edited.event("orders", "OrderRefunded"), uninvoiced.confirm().event("orders", "OrderConfirmed")
	w.park("invoicing", refund, confirmation)
	defer w.stopReading("orders")()
	completion := unended.ride(client.Complete).event("delivery", "DeliveryCompleted")
	w.park("orders", completion)

	marker := consumer.MarkerKey(unmarked.event("orders", "OrderConfirmed"))
	w.awaitMarker("analytics", unmarked.event("orders", "OrderConfirmed"), consumer.Done)
	w.removeRow("analytics", marker)

	t.Run("an order whose event is parked is reported as parked", func(t *testing.T) {
		report := decoded[audit.Report](w, w.typing("", audits.args...))
		assert.Len(t, report.Parked, 3)
		assert.Empty(t, report.Mismatched)
	})

	t.Run("a fact whose marker was deleted counts once", func(t *testing.T) {
		w := alone(t)
		w.enqueue("analytics", w.message(w.logged("orders", unmarked.id, "OrderConfirmed")[0])) // as a repair does, if it cannot know better
		w.awaitMarker("analytics", unmarked.event("orders", "OrderConfirmed"), consumer.Done)
		assert.EqualValues(t, usualTotal, counted.takings().RevenueMinor)
	})

	t.Run("a credit note beyond its invoice is refused", func(t *testing.T) {
		w := alone(t)
		w.orderflow(0, "dlq", "edit", "invoicing", refund, "--set", "data.amount_minor=50000")
		w.orderflow(0, "dlq", "redrive", "invoicing", refund)
		eventually(w, func(ctx context.Context) (*consumer.Marker, error) {
			return store.Read[consumer.Marker](ctx, w.table("invoicing"), consumer.MarkerKey(refund))
		}, func(m *consumer.Marker) bool {
			return strings.Contains(m.Error, "only 2450 of the invoice is left to credit")
		})
		assert.Empty(t, edited.awaitInvoice(0).CreditNotes)
		w.awaitIdle("invoicing")
		w.orderflow(0, "dlq", "edit", "invoicing", refund, "--set", "data.amount_minor=400") // wrong, but within the invoice
		w.orderflow(0, "dlq", "redrive", "invoicing", refund)
		edited.awaitInvoice(1)
	})

	w.orderflow(0, "dlq", "discard", "orders", completion, "--yes")
	w.orderflow(0, "dlq", "discard", "invoicing", confirmation, "--yes")
	charged.chargeAtProvider(func(c *sandbox.Charge) { c.Status, c.CapturedMinor = provider.Captured, usualTotal })
	row := w.removeRow("orders", store.NewKey("order", deleted.id))

	want := map[string]struct {
		order
		finding string
	}{
		"captured at the provider, and cancelled": {charged, "provider: payments.provider_captured_minor 2450, payments.captured_minor 0"},
		"a paid order's row is deleted":           {deleted, "invoice: invoicing.invoiced_minor 2450, orders.sold_minor 0"},
		"an amount is edited":                     {edited, "credit-notes: invoicing.credited_minor 400, orders.sold_refunded_minor 500"},
		"DeliveryCompleted is discarded":          {unended, "job: delivery.job DELIVERED, orders.status OUT_FOR_DELIVERY"},
		"OrderConfirmed is discarded":             {uninvoiced, "invoice: invoicing.invoiced_minor 0, orders.sold_minor 2450"},
	}
	audits.await()
	found := described(audits.mismatches(1).Mismatched)
	for name, test := range want {
		t.Run("the audit names it when "+name, func(t *testing.T) { assert.Contains(t, found[test.id], test.finding) })
	}
	assert.Len(t, found, len(want), "%v", found)

	t.Run("the runbook's steps close them", func(t *testing.T) {
		w := alone(t)
		w.orderflow(0, "dlq", "undiscard", "orders", completion)
		try(w.dynamo().PutItem(w.ctx(), &dynamodb.PutItemInput{TableName: new(w.service("orders").Table), Item: row})).must(w)
		w.orderflow(2, "audit", "acknowledge", edited.id)
		assert.Regexp(t, `credit-notes .* 400 .* 500 .* a further note is on paper`,
			w.orderflow(0, "audit", "acknowledge", strings.ToUpper(edited.id), "--why", "a further note is on paper").stdout)

		b := w.openConsole("staging")
		b.visit("/audit?since=1h")
		line := `tr:has([value="` + charged.id + `"])`
		b.sees(line, "payments.provider_captured_minor: 2450")
		b.fill(line+" [name=why]", "repaid <by> transfer")
		b.press(line, "Acknowledge")
		b.sees("#acknowledged", "repaid <by> transfer tester")
		b.resize(narrow)
		b.fits()
		b.shoot("audit-full")
		b.press(`#mismatched tr:has([value="`+confirmation+`"])`, "Take back")

		unended.awaitWorkflow()
		uninvoiced.deliver().awaitInvoice(0)
		audits.await()
		report := audits.mismatches(0)
		assert.Len(t, described(report.Acknowledged), 2)
		assert.Equal(t, 3, report.Counts.Acknowledged, "the edited credit note differs from its order, and from its statement")
	})

	t.Run("books that agree cost a few reads", func(t *testing.T) {
		const affordable = 17 // within $15 for a million orders, by the method of bench/books.go
		w := alone(t)
		var reads atomic.Int64
		w.inject(func(call faultproxy.Call) faultproxy.Fault {
			reads.Add(int64(min(strings.Count(string(call.Body), unmarked.id), 1)))
			return nil
		})
		l := w.ledger()
		checker := try(checks.New(l, try(l.Starts(w.ctx())).must(w))).must(w)
		assert.Zero(t, try(checker.Compare(w.ctx(), []ledger.Story{{ID: unmarked.id}})).must(w))
		t.Logf("one look is %d reads, in %d services", reads.Load(), len(checker.Books.Stating))
		assert.GreaterOrEqual(t, reads.Load(), int64(len(checker.Books.Stating)))
		assert.LessOrEqual(t, reads.Load(), int64(affordable))
	})
}

// mismatches runs the audit, whose JSON calls a correlation ID order_id.
func (a auditing) mismatches(status int) audit.Report {
	a.w.t.Helper()
	return reportOf(a.w, a.w.orderflow(status, a.args...))
}

// reportOf reads what the command printed, which calls a correlation ID by the food's name.
func reportOf(w *world, ended outcome) audit.Report {
	ended.stdout = strings.ReplaceAll(ended.stdout, `"order_id"`, `"correlation_id"`)
	return decoded[audit.Report](w, ended)
}

// described puts mismatches into words, by order.
func described(mismatches []ledger.Mismatch) map[string][]string {
	all := map[string][]string{}
	for _, m := range mismatches {
		all[m.CorrelationID] = append(all[m.CorrelationID], fmt.Sprintf("%s: %s %s, %s %s", m.Check, m.Left.Name, m.Left.Value, m.Right.Name, m.Right.Value))
	}
	return all
}

// event is the ID of the order's first event of a type.
func (o order) event(publisher, eventType string) string {
	o.w.t.Helper()
	log := o.w.logged(publisher, o.id, eventType)
	require.NotEmpty(o.w.t, log, eventType)
	return log[0].ID
}

// stopReading switches a service's queue off, until park or a call of resume.
func (w *world) stopReading(service string) (resume func()) {
	w.switchQueues(false, service)
	return func() { w.switchMapping(service, ":sqs:", true) }
}

// park moves some events from the queue of a service that has stopped reading to its DLQ, as SQS does
// with those that it gives up on, and lets the service go on.
func (w *world) park(service string, ids ...string) {
	w.t.Helper()
	var bodies []string
	eventually(w, func(context.Context) ([]string, error) {
		for _, m := range w.take(w.service(service).QueueURL) {
			bodies = append(bodies, m.Body)
		}
		return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return strings.Contains(strings.Join(bodies, ""), `"`+id+`"`) }), nil
	}, func(awaited []string) bool { return len(awaited) == 0 })
	for _, body := range bodies {
		envelope, _ := message.Open(body)
		if !slices.Contains(ids, envelope.ID) {
			w.enqueue(service, body)
			continue
		}
		try(w.sqs().SendMessage(w.ctx(), &sqs.SendMessageInput{QueueUrl: new(w.service(service).DLQURL), MessageBody: &body})).must(w)
	}
	w.switchMapping(service, ":sqs:", true)
}

func (w *world) dynamo() *dynamodb.Client { return dynamodb.NewFromConfig(w.stack.AWSConfig()) }

// removeRow deletes a row behind its service's back, and returns it as a backup would have it.
func (w *world) removeRow(service string, key store.Key) map[string]types.AttributeValue {
	w.t.Helper()
	row := try(w.dynamo().DeleteItem(w.ctx(), &dynamodb.DeleteItemInput{
		TableName: new(w.service(service).Table), ReturnValues: types.ReturnValueAllOld,
		Key: map[string]types.AttributeValue{layout.AttrPK: &types.AttributeValueMemberS{Value: key.PK}, layout.AttrSK: &types.AttributeValueMemberS{Value: key.SK}},
	})).must(w).Attributes
	require.NotEmpty(w.t, row)
	return row
}

// chargeAtProvider changes the sandbox's own record of the order's one charge.
func (o order) chargeAtProvider(change func(*sandbox.Charge)) {
	w := o.w
	charge := try(sandbox.ReadStatement(w.ctx(), w.table("payments"), o.id)).must(w).Charges[0]
	require.NoError(w.t, w.table("payments").Run(w.ctx(), func(ctx context.Context, tx *store.Tx) error {
		return store.Update(ctx, tx, sandbox.Key(o.id).Child(sandbox.ChargeKind, charge.ID), func(c *sandbox.Charge) error {
			change(c)
			return nil
		})
	}))
}
