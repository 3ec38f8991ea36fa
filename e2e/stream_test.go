package e2e

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	lambdatypes "github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/event"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/consumer"
	"orderflow/shop/client"
)

func (w *world) lambda() *lambda.Client { return lambda.NewFromConfig(w.stack.AWSConfig()) }

func (w *world) ledger() *ledger.Ledger {
	return try(ledger.New(w.stack.AWSConfig(), w.manifest)).must(w)
}

// switchMapping turns on or off what feeds a function from a stream or a queue whose ARN holds source.
func (w *world) switchMapping(function, source string, on bool) {
	w.t.Helper()
	ctx := context.Background() // it also runs as a clean-up
	mappings := try(w.lambda().ListEventSourceMappings(ctx, &lambda.ListEventSourceMappingsInput{FunctionName: new(w.service(function).Function)})).must(w)
	at := slices.IndexFunc(mappings.EventSourceMappings, func(m lambdatypes.EventSourceMappingConfiguration) bool {
		return strings.Contains(*m.EventSourceArn, source)
	})
	require.GreaterOrEqual(w.t, at, 0)
	id, wanted := mappings.EventSourceMappings[at].UUID, map[bool]string{true: "Enabled", false: "Disabled"}[on]
	if *mappings.EventSourceMappings[at].State == wanted {
		return
	}
	try(w.lambda().UpdateEventSourceMapping(ctx, &lambda.UpdateEventSourceMappingInput{UUID: id, Enabled: &on})).must(w)
	require.Eventually(w.t, func() bool {
		mapping, err := w.lambda().GetEventSourceMapping(ctx, &lambda.GetEventSourceMappingInput{UUID: id})
		return err == nil && *mapping.State == wanted
	}, patience, 100*time.Millisecond)
}

// The relay starts on a backlog, and the bus keeps failing the thirteenth entry, so that the stream is read again from there.
func TestOrdersPlacedBeforeTheRelayStartsTakeEffectOnceThoughAnEntryFails(t *testing.T) {
	w := alone(t)
	const orders, refusals = 25, 4 // more refusals than one invocation has tries
	stream := w.service("orders").Table + "/stream"
	t.Cleanup(func() { w.switchMapping("relay", stream, true) })
	w.switchMapping("relay", stream, false)
	r := w.newRestaurant().withStock(100) // the copy of its menu is what a last poll takes
	var ids []string
	for range orders {
		ids = append(ids, r.place(client.CardVisa).id)
	}
	require.Zero(t, r.takings().Placed, "the relay is off")

	var tries atomic.Int64
	w.inject(onAction("PutEvents", faultproxy.FailEntries("InternalFailure", func(detail string) bool {
		return strings.Contains(detail, ids[12]) && tries.Add(1) <= refusals
	})))
	w.switchMapping("relay", stream, true)

	assert.Equal(t, map[string]int{client.AwaitingRestaurant: orders}, r.awaitPaid(orders))
	w.awaitIdle("analytics")
	assert.Greater(t, tries.Load(), int64(refusals))
	assert.EqualValues(t, orders, r.takings().Placed)
	assert.EqualValues(t, 100-orders*usualQty, r.stock())
}

// A queue's own redrive policy moves a message that no function ever saw: it has no error, and no marker.
func TestRedrivingAMessageThatWasNeverProcessedHasOneEffect(t *testing.T) {
	w := alone(t)
	r := w.newRestaurant()
	placed := w.logged("orders", r.place(client.CardVisa).id, "OrderPlaced")[0]
	w.awaitMarker("analytics", placed.ID, consumer.Done)
	placed.ID = newID("evt") // of another order, since analytics counts each once
	placed.Data = bytes.ReplaceAll(placed.Data, []byte(placed.CorrelationID), []byte(newID("ord")))

	queue := try(dlq.Of(w.ledger(), "analytics")).must(w)
	for range 2 {
		try(w.sqs().SendMessage(w.ctx(), &sqs.SendMessageInput{QueueUrl: &queue.Service.DLQURL, MessageBody: new(w.message(placed))})).must(w)
		try(queue.Redrive(w.ctx(), dlq.Action{Selection: dlq.Selection{IDs: []string{placed.ID}}})).must(w)
		w.awaitMarker("analytics", placed.ID, consumer.Done)
		w.awaitIdle("analytics")
		assert.EqualValues(t, 2, r.takings().Placed, "the order's own event, and the one that was redriven")
	}
}

func TestOneOrderYieldsAFixedListOfEventsAndThenSilence(t *testing.T) {
	w := alone(t)
	o := w.newRestaurant().place(client.CardVisa).deliver()
	o.awaitWorkflow()
	o.awaitInvoice(0)
	story := func() []event.Envelope { return try(w.ledger().Story(w.ctx(), o.id)).must(w) }
	told := story()
	var types, traces []string
	for _, event := range told {
		types, traces = append(types, event.Type), append(traces, event.ID)
		for _, service := range w.manifest.Services {
			if service.Reads(event.Type) && !service.Pausable { // webhooks has no endpoint here
				w.awaitMarker(service.Name, event.ID, consumer.Done)
			}
		}
	}
	assert.ElementsMatch(t, []string{
		"OrderPlaced", "PaymentAuthorised", "OrderSubmitted", "TicketAccepted", "PaymentCaptured", "OrderConfirmed",
		"InvoiceIssued", "CourierAssigned", "DeliveryPickedUp", "DeliveryCompleted", "OrderDelivered",
	}, types)

	for _, service := range w.ledger().Subscribers() {
		w.awaitIdle(service.Name)
	}
	var calls atomic.Int64
	w.inject(func(call faultproxy.Call) faultproxy.Fault {
		if slices.ContainsFunc(append(traces, o.id), func(id string) bool { return strings.Contains(string(call.Body), id) }) {
			calls.Add(1)
		}
		return nil
	})
	time.Sleep(3 * time.Second) // longer than a failed message's first wait
	assert.Zero(t, calls.Load(), "calls about the order or its events")
	assert.Equal(t, told, story())
}
