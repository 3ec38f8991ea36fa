// Package relay sends the event rows of every service's stream to the bus.
package relay

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	lambdaevents "github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	json "github.com/go-json-experiment/json/v1"
	"go.opentelemetry.io/otel/trace"

	"orderflow/flow/event"
	"orderflow/flow/fault"
	"orderflow/internal/runtime/contract"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/message"
	"orderflow/internal/runtime/observe"
)

// Relay is the only publisher on its bus. It takes one batch at a time.
type Relay struct {
	client   *eventbridge.Client
	bus      string
	dlq      message.DLQ
	audience Audience
}

// New refuses an empty bus name, which EventBridge would take for the default bus.
func New(client *eventbridge.Client, bus string, dlq message.DLQ, audience Audience) (*Relay, error) {
	if strings.TrimSpace(bus) == "" {
		return nil, errors.New("the relay needs the name of its bus")
	}
	return &Relay{client, bus, dlq, audience}, nil
}

// record is what the relay needs of a stream record. Its attributes are read leniently, so that
// no row, however odd, can fail the decoding of its batch.
type record struct {
	EventName string `json:"eventName"`
	Change    struct {
		SequenceNumber string          `json:"SequenceNumber"`
		Keys           map[string]text `json:"Keys"`
		NewImage       struct {
			Envelope text `json:"envelope,omitzero"`
		} `json:"NewImage"`
	} `json:"dynamodb"`
}

type text struct {
	S string `json:"S,omitempty"`
}

// row is an event row on its way to the bus.
type row struct {
	record   record
	detail   string
	envelope event.Envelope
	to       []string // the subscribers that can pause, and have not
	err      error    // why it has not been sent
	report   func()   // ends its span and logs, once, when err is final
}

// Handle relays one batch of a stream. It never gives up on a passing fault: it reports the record,
// and Lambda sends the stream again from there. A row that can never be sent is parked.
func (r *Relay) Handle(ctx context.Context, payload []byte) (any, error) {
	rows, err := eventRows(payload)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		row.report = sync.OnceFunc(row.observe(ctx))
	}
	r.publish(ctx, rows)

	var parking sync.WaitGroup
	for _, row := range rows {
		row.report()
		if fault.IsPermanent(row.err) {
			parking.Go(func() { row.err = r.dlq.Park(ctx, row.parkedBody(), row.err, 1) })
		}
	}
	parking.Wait()

	reply := lambdaevents.DynamoDBEventResponse{BatchItemFailures: []lambdaevents.DynamoDBBatchItemFailure{}}
	for _, row := range rows {
		if row.err != nil {
			reply.BatchItemFailures = append(reply.BatchItemFailures,
				lambdaevents.DynamoDBBatchItemFailure{ItemIdentifier: row.record.Change.SequenceNumber})
		}
	}
	return reply, nil
}

// eventRows picks out the new event rows. The mapping filters too, but nothing here relies on that.
func eventRows(payload []byte) ([]*row, error) {
	var batch struct{ Records []record }
	if err := json.Unmarshal(payload, &batch); err != nil {
		return nil, fmt.Errorf("not a stream batch: %w", err)
	}
	var rows []*row
	for _, record := range batch.Records {
		if record.EventName != "INSERT" || !strings.HasPrefix(record.Change.Keys[layout.AttrPK].S, layout.Prefix(layout.EventKind)) {
			continue
		}
		row := &row{record: record, detail: record.Change.NewImage.Envelope.S}
		if row.envelope, row.err = contract.Parse([]byte(row.detail)); row.err == nil && row.size() > maxRequestBytes {
			row.err = fault.Permanent("the event has %d bytes, and the limit is %d", row.size(), maxRequestBytes)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// observe opens the row's span in its story's trace. The function that it returns closes it, and logs.
func (r *row) observe(ctx context.Context) func() {
	ctx, span := observe.Start(ctx, "publish "+r.envelope.Type, trace.SpanKindProducer, r.envelope.Traceparent)
	ctx = observe.Correlate(observe.Label(ctx, "event_id", r.envelope.ID), r.envelope.CorrelationID)
	return func() {
		observe.End(span, r.err)
		if r.err != nil {
			slog.ErrorContext(ctx, "not relayed", "permanent", fault.IsPermanent(r.err), "error", r.err)
		} else {
			slog.InfoContext(ctx, "relayed", "type", r.envelope.Type)
		}
	}
}

// parkedBody is the message as a subscriber would have got it, or the record if it holds no JSON.
func (r *row) parkedBody() string {
	if json.Valid([]byte(r.detail)) {
		return message.Body([]byte(r.detail))
	}
	body, _ := json.Marshal(r.record) // strings only
	return string(body)
}
