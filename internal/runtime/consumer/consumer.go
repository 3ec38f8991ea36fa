// Package consumer gives messages to a service's subscriptions: it deduplicates, retries and parks them.
package consumer

import (
	"context"
	"log/slog"
	"sync"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/internal/runtime/message"
	"orderflow/internal/runtime/observe"
	"orderflow/internal/runtime/private"
)

// Consumer applies messages to a service's table.
type Consumer struct {
	Table         *store.Table
	Subscriptions []inbox.Subscription
}

// Message is one delivery from a queue.
type Message struct {
	Body    string // an EventBridge event, whose detail is the envelope
	Attempt int    // from 1
}

// Outcome is what became of a message.
type Outcome struct {
	Context context.Context // it labels the log lines that follow with the event and its correlation ID
	EventID string
	Err     error // nil if the event has taken effect, now or before, or was discarded
}

// delivery is one message on its way through the consumer.
type delivery struct {
	Outcome
	envelope  event.Envelope
	unopened  error // why the envelope cannot be used as it came
	alone     bool  // in its batch
	duplicate bool
	claim     claim
	owed      owed
	span      trace.Span
}

// Consume handles a batch concurrently. A message that fails holds up no other.
func (c Consumer) Consume(ctx context.Context, messages []Message) []Outcome {
	deliveries := make([]*delivery, len(messages))
	var together []*delivery
	var apart sync.WaitGroup
	for i, message := range messages {
		d := open(ctx, message)
		deliveries[i], d.alone = d, len(messages) == 1
		// A marker that is written by itself costs half of one in a transaction, and takes no longer.
		subscription, _ := c.subscription(d.envelope)
		if handler := subscription.Inside(private.Key{}); handler.Effect != nil || handler.FanOut != nil {
			apart.Go(func() { c.handle(ctx, []*delivery{d}) })
		} else {
			together = append(together, d)
		}
	}
	c.handle(ctx, together)
	apart.Wait()

	outcomes := make([]Outcome, len(messages))
	for i, d := range deliveries {
		observe.End(d.span, d.Err)
		if d.Err == nil && d.duplicate {
			slog.InfoContext(d.Context, "handled", "type", d.envelope.Type, "duplicate", true)
		} else if d.Err == nil {
			slog.InfoContext(d.Context, "handled", "type", d.envelope.Type)
		}
		outcomes[i] = d.Outcome
	}
	return outcomes
}

func open(ctx context.Context, m Message) *delivery {
	d := &delivery{}
	d.envelope, d.unopened = message.Open(m.Body)
	d.EventID = d.envelope.ID
	d.claim = newClaim(MarkerKey(d.EventID), m.Attempt)
	ctx, d.span = observe.Start(ctx, "process "+d.envelope.Type, trace.SpanKindConsumer, d.envelope.Traceparent)
	d.span.SetAttributes(attribute.String("messaging.message.id", d.EventID))
	ctx = observe.Correlate(observe.Label(ctx, "event_id", d.EventID), d.envelope.CorrelationID)
	d.Context = store.WithCause(ctx, d.EventID)
	return d
}

// handle commits for some deliveries together, and then makes the calls that they owe.
func (c Consumer) handle(ctx context.Context, batch []*delivery) {
	c.admitAll(ctx, batch)
	var repeatable []*delivery
	var calls sync.WaitGroup
	for _, d := range batch {
		switch {
		case d.Err != nil:
		case d.owed.effect != nil:
			calls.Go(func() { d.Err = c.callOnce(d) })
		case len(d.owed.recipients) > 0:
			calls.Go(func() { d.Err = c.callEach(d) })
		case d.owed.followUp.Call != nil:
			repeatable = append(repeatable, d)
		}
	}
	c.followUp(ctx, repeatable)
	calls.Wait()
}

// runBatch runs a handler for each delivery, in as few commits as will do, and notes each one's error.
func runBatch(ctx context.Context, table *store.Table, batch []*delivery, handler func(*delivery) store.Handler) {
	contexts, handlers := make([]context.Context, len(batch)), make([]store.Handler, len(batch))
	for i, d := range batch {
		contexts[i], handlers[i] = d.Context, handler(d)
	}
	for i, err := range store.Inside(private.Key{}, table).RunBatch(ctx, contexts, handlers) {
		batch[i].Err = err
	}
}
