package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/timeline"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/contract"
	"orderflow/internal/runtime/names"
	"orderflow/internal/runtime/runs"
	"orderflow/shop"
	"orderflow/shop/client"
	"orderflow/shop/desk"
)

// parkAtLoyalty sends loyalty a delivery whose currency breaks the schema.
func (w *world) parkAtLoyalty(customer person) (id, body string) {
	envelope := try(contract.Wrap(events.OrderDelivered{Order: events.Order{
		OrderRef: events.OrderRef{OrderID: newID("ord")}, CustomerID: customer.Subject, RestaurantID: newID("res"),
		TimeZone: "UTC", TotalMinor: usualTotal, Currency: "GBP",
	}})).must(w)
	envelope.ID, envelope.Source, envelope.Time, envelope.Sequence = newID("evt"), names.Source(shop.Name, "orders"), time.Now(), 1
	body = strings.Replace(w.message(envelope), "GBP", "pounds", 1)
	w.enqueue("loyalty", body)
	w.awaitMarker("loyalty", envelope.ID, consumer.Parked)
	return envelope.ID, body
}

func (w *world) pointsOf(customer person) int64 {
	return try(client.Call[struct{ Points int64 }](w.ctx(), customer.Client, client.Request{Route: "GET /loyalty/" + customer.Subject})).must(w).Points
}

// The DLQ tests run alone, since a look hides messages from other tests for a moment.
func TestAParkedMessageIsEditedTwiceAndTakesEffectOnce(t *testing.T) {
	w := alone(t)
	customer := w.newCustomer()
	id, body := w.parkAtLoyalty(customer)

	assert.Regexp(t, `loyalty +\d+ +OrderDelivered +.*data\.currency`, w.orderflow(0, "dlq", "list").stdout)
	shown := reported[dlq.Contents](w, 0, "dlq", "show", "Loyalty", id).Items[0]
	assert.Equal(t, []any{id, "OrderDelivered", 1}, []any{shown.ID, shown.Type, shown.Attempts})
	assert.JSONEq(t, body, shown.Body)
	assert.Contains(t, shown.Error, "data.currency")

	assert.Contains(t, w.orderflow(1, "dlq", "edit", "loyalty", id, "--set", "data.total_minor=900").stdout, "data.currency")
	first := w.typing(strings.Replace(body, "pounds", "GBP", 1), "dlq", "edit", "loyalty", id)
	require.Zero(t, first.status, first.stderr)
	w.env = []string{`VISUAL=sh -c 'sed s/2450/7700/ "$0" > "$0.new" && mv "$0.new" "$0"'`}
	w.orderflow(0, "dlq", "edit", "loyalty", id)
	assert.Zero(t, w.pointsOf(customer))

	w.orderflow(0, "dlq", "redrive", "loyalty", id)
	w.awaitMarker("loyalty", id, consumer.Done)
	w.enqueue("loyalty", body, strings.Replace(body, "pounds", "GBP", 1))
	w.awaitIdle("loyalty")
	assert.EqualValues(t, 77, w.pointsOf(customer))
	assert.Contains(t, w.orderflow(1, "dlq", "show", "loyalty", id).stderr, "does not hold "+id)

	changes := reported[struct{ Items []dlq.Change }](w, 0, "dlq", "history", "loyalty", id).Items
	require.Len(t, changes, 2)
	assert.JSONEq(t, body, changes[1].Original)
	assert.NotEmpty(t, changes[1].By)
}

func TestADiscardAsksFirstAndHoldsUntilItIsTakenBack(t *testing.T) {
	w := alone(t)
	customer, audits := w.newCustomer(), w.beginAuditing()
	id, body := w.parkAtLoyalty(customer)
	assert.Equal(t, id, audits.run(1).Parked[0].EventID)

	w.orderflow(2, "dlq", "discard", "loyalty")
	w.orderflow(2, "dlq", "discard", "nobody", "--all")
	assert.Equal(t, 1, w.typing("n\n", "dlq", "discard", "loyalty", id).status)
	w.orderflow(0, "dlq", "discard", "loyalty", id, "--dry-run")
	assert.Zero(t, w.typing("y\n", "dlq", "discard", "loyalty", id).status)

	w.enqueue("loyalty", strings.Replace(body, "pounds", "GBP", 1))
	w.awaitIdle("loyalty")
	w.awaitMarker("loyalty", id, consumer.Discarded)
	assert.Zero(t, w.pointsOf(customer))
	audits.await()

	w.orderflow(0, "dlq", "undiscard", "loyalty", id)
	w.awaitMarker("loyalty", id, consumer.Parked)
	w.orderflow(0, "dlq", "edit", "loyalty", id, "--set", "data.currency=GBP")
	w.orderflow(0, "dlq", "redrive", "loyalty", id)
	w.awaitMarker("loyalty", id, consumer.Done)
	assert.Positive(t, w.pointsOf(customer))
	assert.Regexp(t, `(?s) discarded by.* undiscarded by.* edited by`, w.orderflow(0, "dlq", "history", "loyalty", id).stdout)
	assert.Contains(t, w.orderflow(1, "dlq", "undiscard", "loyalty", id).stdout, "it has since taken effect")
}

func TestAnAuditFailsWhileAnotherReaderHoldsADLQ(t *testing.T) {
	w := alone(t)
	audits, client, url := w.beginAuditing(), sqs.NewFromConfig(w.stack.AWSConfig()), w.service("loyalty").DLQURL
	id, _ := w.parkAtLoyalty(w.newCustomer())
	assert.Equal(t, id, audits.run(1).Parked[0].EventID)

	held := try(client.ReceiveMessage(w.ctx(), &sqs.ReceiveMessageInput{QueueUrl: &url, MaxNumberOfMessages: 10, VisibilityTimeout: 600})).must(w).Messages
	report := audits.run(1)
	require.Len(t, report.Unseen, 1)
	assert.Equal(t, "the DLQ of loyalty", report.Unseen[0].What)

	for _, m := range held {
		try(client.ChangeMessageVisibilityBatch(w.ctx(), &sqs.ChangeMessageVisibilityBatchInput{
			QueueUrl: &url, Entries: []sqstypes.ChangeMessageVisibilityBatchRequestEntry{{Id: m.MessageId, ReceiptHandle: m.ReceiptHandle}},
		})).must(w)
	}
	w.orderflow(0, "dlq", "discard", "loyalty", id, "--yes")
	assert.Empty(t, audits.run(0, "--grace", "1h").Unseen)
}

func TestAStoppedExecutionIsFoundAndFinished(t *testing.T) {
	w := alone(t)
	r := w.newRestaurant().withStock(10)
	accepted, cancelled := r.place(client.CardVisa), r.place(client.CardVisa)
	for _, o := range []order{accepted, cancelled} {
		o.awaitTicket()
		try(w.sfn().StopExecution(w.ctx(), &sfn.StopExecutionInput{ExecutionArn: w.executionARN(shop.Fulfilment, o.id)})).must(w)
	}
	stuck := func() (ids []string) {
		for _, run := range decoded[struct{ Stuck []desk.Retry }](w, w.typing("", "audit", "--since", "0s", "--json")).Stuck {
			if run.OrderID == accepted.id || run.OrderID == cancelled.id {
				ids = append(ids, run.OrderID)
			}
		}
		return ids
	}
	eventually(w, func(context.Context) ([]string, error) { return stuck(), nil }, func(ids []string) bool { return len(ids) == 2 })
	accepted.cook(client.Accept)
	try(cancelled.customer.CancelOrder(w.ctx(), cancelled.id)).must(w)
	require.ElementsMatch(t, []string{accepted.id, cancelled.id}, stuck(), "an answer does not help them")

	retried := reported[struct{ Items []desk.Retry }](w, 0, "workflow", "retry", accepted.id).Items
	assert.Equal(t, []string{runs.Name(accepted.id, 1)}, retried[0].Started)
	assert.Contains(t, w.orderflow(0, "workflow", "retry", "--all").stdout, cancelled.id)
	accepted.deliver()
	for _, o := range []order{accepted, cancelled} {
		story := eventually(w, func(context.Context) (timeline.Timeline, error) {
			return reported[timeline.Timeline](w, 0, "timeline", o.id), nil
		}, func(story timeline.Timeline) bool { return story.Workflows[1].Status != "RUNNING" })
		assert.Equal(t, [2]string{"ABORTED", "SUCCEEDED"}, [2]string{story.Workflows[0].Status, story.Workflows[1].Status})
	}
	assert.Equal(t, paidOnce, accepted.money())
	assert.Zero(t, cancelled.money())
	assert.EqualValues(t, 10-usualQty, r.stock())
	assert.Empty(t, stuck())
	assert.Contains(t, w.orderflow(0, "workflow", "retry", accepted.id).stdout, "nothing to start or resume")
	assert.Contains(t, w.orderflow(1, "workflow", "retry", "ord-none").stdout, "failed")
}

func TestPausedIntakeRefusesNewOrdersAndLetsTheRestGoOn(t *testing.T) {
	w := alone(t)
	r := w.newRestaurant()
	underWay := r.place(client.CardVisa)
	t.Cleanup(func() { // in case the test fails while paused; the CLI would need the test's context
		try(desk.SetIntake(context.Background(), w.deployed(), false)).must(w)
	})
	w.orderflow(0, "intake", "pause")
	assert.True(t, reported[desk.Intake](w, 0, "intake", "status").Paused)

	impatient := w.newCustomer()
	impatient.Patience = -1
	try(impatient.PlaceOrder(w.ctx(), newID("key"), r.checkout(client.CardVisa))).refused(w, http.StatusServiceUnavailable)
	underWay.confirm()

	w.orderflow(0, "intake", "resume")
	r.place(client.CardVisa).awaitTicket()
}

func TestATimelineTellsADeclinedOrdersStory(t *testing.T) {
	w := alone(t)
	o := w.newRestaurant().place(client.CardDeclined)
	o.endsCancelled(events.ReasonPaymentDeclined)
	placed := w.logged("orders", o.id, "OrderPlaced")[0]
	w.awaitMarker("orders", placed.ID, consumer.Done)
	story := reported[timeline.Timeline](w, 0, "timeline", o.id)

	assert.Equal(t, placed.ID, story.Events[0].ID)
	assert.JSONEq(t, string(placed.Data), string(try(json.Marshal(story.Events[0].Data)).must(w)))
	assert.True(t, slices.ContainsFunc(story.Events[0].Subscribers, func(s timeline.Subscriber) bool { return s.Name == "orders" && s.DelayMS != nil }))
	assert.Equal(t, [2]string{"PaymentDeclined", "OrderPlaced"}, [2]string{story.Events[1].Type, story.Events[1].CausedBy})
	var steps []string
	for _, step := range story.Workflows[0].Steps {
		steps = append(steps, strings.TrimSpace(step.Name+" "+string(step.State)+" "+step.Error))
	}
	assert.Subset(t, steps, []string{"AuthorisePayment failed PaymentDeclined", "CancelOrder done"})
	assert.Contains(t, w.orderflow(1, "timeline", "ord-none").stderr, "no such order")
}
