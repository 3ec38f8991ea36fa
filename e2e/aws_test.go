package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	sfntypes "github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/require"

	"orderflow/flow/event"
	servicedef "orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/functions/payments/sandbox"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/ops/timeline"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/contract"
	"orderflow/internal/runtime/eventlog"
	"orderflow/internal/runtime/message"
	"orderflow/shop"
	"orderflow/shop/client"
)

// These helpers look behind the API. For another client, use w.stack.AWSConfig().

func (w *world) sqs() *sqs.Client { return sqs.NewFromConfig(w.stack.AWSConfig()) }

func (w *world) sfn() *sfn.Client { return sfn.NewFromConfig(w.stack.AWSConfig()) }

func (w *world) service(name string) manifest.Service {
	w.t.Helper()
	return try(w.manifest.Service(name)).must(w)
}

func (w *world) table(service string) *store.Table {
	return servicedef.Definition{Name: service}.Table(dynamodb.NewFromConfig(w.stack.AWSConfig()), w.service(service).Table)
}

// logged returns what a service has published about an order, of the given types or of all.
func (w *world) logged(service, orderID string, types ...string) (log []event.Envelope) {
	w.t.Helper()
	for _, row := range try(store.All[eventlog.Row](w.ctx(), w.table(service), eventlog.Story(orderID))).must(w) {
		envelope := try(contract.Parse([]byte(row.Envelope))).must(w)
		if len(types) == 0 || slices.Contains(types, envelope.Type) {
			log = append(log, envelope)
		}
	}
	return log
}

// message is an event as the bus would deliver it.
func (w *world) message(envelope event.Envelope) string {
	return message.Body(try(json.Marshal(envelope)).must(w))
}

// enqueue puts messages on a service's queue.
func (w *world) enqueue(service string, bodies ...string) {
	w.t.Helper()
	for _, body := range bodies {
		try(w.sqs().SendMessage(w.ctx(), &sqs.SendMessageInput{QueueUrl: new(w.service(service).QueueURL), MessageBody: &body})).must(w)
	}
}

// awaitMarker waits for a subscriber to be done with an event or to park it, and checks which.
func (w *world) awaitMarker(service, eventID string, state consumer.State) *consumer.Marker {
	w.t.Helper()
	marker := eventually(w, func(ctx context.Context) (*consumer.Marker, error) {
		return store.Read[consumer.Marker](ctx, w.table(service), consumer.MarkerKey(eventID))
	}, func(m *consumer.Marker) bool { return m != nil && m.State != consumer.Pending })
	require.Equal(w.t, state, marker.State, marker.Error)
	return marker
}

// executionARN names an execution of shop.Fulfilment or shop.Refund.
func (w *world) executionARN(machine, name string) *string {
	return new(strings.Replace(w.manifest.Workflows[machine], ":stateMachine:", ":execution:", 1) + ":" + name)
}

// awaitWorkflow waits for the order's first execution to succeed. Its void and its stock are then settled.
func (o order) awaitWorkflow() {
	o.w.t.Helper()
	status := eventually(o.w, func(ctx context.Context) (sfntypes.ExecutionStatus, error) {
		out, err := o.w.sfn().DescribeExecution(ctx, &sfn.DescribeExecutionInput{ExecutionArn: o.w.executionARN(shop.Fulfilment, o.id)})
		if _, early := errors.AsType[*sfntypes.ExecutionDoesNotExist](err); early {
			return sfntypes.ExecutionStatusRunning, nil
		} else if err != nil {
			return "", err
		}
		return out.Status, nil
	}, func(s sfntypes.ExecutionStatus) bool { return s != sfntypes.ExecutionStatusRunning })
	require.Equal(o.w.t, sfntypes.ExecutionStatusSucceeded, status)
}

// money is the sandbox provider's own record of the order, whatever payments believes.
func (o order) money() sandbox.Totals {
	o.w.t.Helper()
	return try(sandbox.ReadStatement(o.w.ctx(), o.w.table("payments"), o.id)).must(o.w).Totals()
}

func (o order) awaitRefunded(minor int64) {
	o.w.t.Helper()
	seen := eventually(o.w, func(ctx context.Context) (client.Order, error) { return o.customer.Order(ctx, o.id) },
		func(seen client.Order) bool { return seen.RefundedMinor >= minor })
	require.Equal(o.w.t, minor, seen.RefundedMinor)
}

// steps names the tasks that the order's workflows have entered so far.
func (o order) steps() (entered []string) {
	o.w.t.Helper()
	for _, run := range try(timeline.Of(o.w.ctx(), o.w.ledger(), o.id, ledger.DefaultGrace)).must(o.w).Workflows {
		for i, step := range run.Steps {
			way, isShortcut := longWays[step.Name]
			if !isShortcut {
				way = []string{step.Name}
			} else if i+1 < len(run.Steps) && slices.Contains(way, run.Steps[i+1].Name) {
				way = way[:slices.Index(way, run.Steps[i+1].Name)]
			}
			entered = append(entered, way...)
		}
	}
	return entered
}

// longWays lets steps spell a shortcut out as far as it got, since a slow machine may leave it anywhere.
var longWays = map[string][]string{
	"PayAndAwaitRestaurant":   {"ReserveStock", "AuthorisePayment", "AwaitRestaurant"},
	"CaptureAndAwaitDelivery": {"CapturePayment", "AwaitDelivery"},
}

// throttle has Lambda refuse every invocation of a service, until the test ends or calls undo.
func (w *world) throttle(service string) (undo func()) {
	function := new(w.service(service).Function)
	undo = func() {
		try(w.lambda().DeleteFunctionConcurrency(context.Background(), &lambda.DeleteFunctionConcurrencyInput{FunctionName: function})).must(w)
	}
	w.t.Cleanup(undo)
	try(w.lambda().PutFunctionConcurrency(w.ctx(), &lambda.PutFunctionConcurrencyInput{FunctionName: function, ReservedConcurrentExecutions: new(int32(0))})).must(w)
	return undo
}

// awaitIdle waits for a service to have taken everything off its queue.
func (w *world) awaitIdle(service string) {
	w.t.Helper()
	eventually(w, func(ctx context.Context) (*sqs.GetQueueAttributesOutput, error) {
		return w.sqs().GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
			QueueUrl: new(w.service(service).QueueURL), AttributeNames: []sqstypes.QueueAttributeName{sqstypes.QueueAttributeNameAll},
		})
	}, func(queue *sqs.GetQueueAttributesOutput) bool {
		return queue.Attributes["ApproximateNumberOfMessages"] == "0" && queue.Attributes["ApproximateNumberOfMessagesNotVisible"] == "0"
	})
}
