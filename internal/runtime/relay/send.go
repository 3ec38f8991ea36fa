package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/smithy-go"
	"github.com/cenkalti/backoff/v5"

	"orderflow/flow/fault"
	"orderflow/internal/runtime/layout"
)

const (
	maxEntries = 10
	// maxRequestBytes is the older and lower of EventBridge's limits.
	maxRequestBytes = 256_000
	// tries within one invocation spare the whole batch a repeat for one throttled entry.
	tries = 3
)

// hopeless are the refusals that lie in the entry itself. Any other, a denied access too, can be cured.
var hopeless = []string{"MalformedDetail", "InvalidArgument", "ValidationException"}

// source keeps a private event from any rule that takes all that the application, or a service, publishes.
func (r *row) source() string {
	if layout.IsPrivate(r.envelope.Type) {
		return layout.Private + r.envelope.Source
	}
	return r.envelope.Source
}

func (r *row) size() int { return len(r.detail) + len(r.source()) + len(r.envelope.Type) + 14 }

// publish asks who has paused while it sends, and not before, so that no event waits for the answer.
// In the one batch that finds a subscriber resumed, the others get a second copy.
func (r *Relay) publish(ctx context.Context, rows []*row) {
	before := r.audience.listening()
	var looking sync.WaitGroup
	looking.Go(func() { r.audience.look(ctx) })
	r.send(ctx, rows, before)
	looking.Wait()
	if now := r.audience.listening(); slices.ContainsFunc(now, func(table string) bool { return !slices.Contains(before, table) }) {
		r.send(ctx, rows, now)
	}
}

// send makes all of its calls at once, and leaves each row's outcome in its err.
func (r *Relay) send(ctx context.Context, rows []*row, listening []string) {
	for _, row := range rows {
		row.to = listening
	}
	var calls sync.WaitGroup
	for _, request := range requests(rows) {
		calls.Go(func() {
			r.sendPatiently(ctx, slices.Clone(request))
			for _, row := range request { // while the other calls are still out
				row.report()
			}
		})
	}
	calls.Wait()
}

// requests packs the sound rows into as few calls as EventBridge's limits allow.
func requests(rows []*row) (packed [][]*row) {
	size := 0
	for _, row := range rows {
		if row.err != nil {
			continue
		}
		last := len(packed) - 1
		if size += row.size(); last < 0 || len(packed[last]) == maxEntries || size > maxRequestBytes {
			packed, last, size = append(packed, nil), last+1, row.size()
		}
		packed[last] = append(packed[last], row)
	}
	return packed
}

var errUnsent = errors.New("some entries are unsent")

func (r *Relay) sendPatiently(ctx context.Context, rows []*row) {
	pause := &backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, RandomizationFactor: 1, Multiplier: 2, MaxInterval: time.Second}
	_, _ = backoff.Retry(ctx, func() (struct{}, error) { // the rows keep the outcome
		r.put(ctx, rows)
		if rows = slices.DeleteFunc(rows, func(row *row) bool { return row.err == nil || fault.IsPermanent(row.err) }); len(rows) > 0 {
			return struct{}{}, errUnsent
		}
		return struct{}{}, nil
	}, backoff.WithBackOff(pause), backoff.WithMaxTries(tries))
}

func (r *Relay) put(ctx context.Context, rows []*row) {
	entries := make([]types.PutEventsRequestEntry, len(rows))
	for i, row := range rows {
		entries[i] = types.PutEventsRequestEntry{
			EventBusName: &r.bus, Source: new(row.source()), DetailType: &row.envelope.Type, Detail: &row.detail, Time: &row.envelope.Time,
			Resources: row.to,
		}
	}
	out, err := r.client.PutEvents(ctx, &eventbridge.PutEventsInput{Entries: entries})
	refusal, refused := errors.AsType[smithy.APIError](err)
	invalid := refused && slices.Contains(hopeless, refusal.ErrorCode())
	for i, row := range rows {
		switch {
		case invalid && len(rows) > 1: // one row has spoilt the call: find out which
			r.put(ctx, rows[i:i+1])
		case invalid:
			row.err = fault.Permanent("%w", err)
		case err != nil:
			row.err = err
		case i >= len(out.Entries):
			row.err = errors.New("EventBridge gave no result for the entry")
		default:
			row.err = entryError(out.Entries[i])
		}
	}
}

// entryError reads an entry's own result: a 200 can hold failures.
func entryError(result types.PutEventsResultEntry) error {
	code, message := aws.ToString(result.ErrorCode), aws.ToString(result.ErrorMessage)
	switch {
	case code == "" && result.EventId != nil:
		return nil
	case slices.Contains(hopeless, code):
		return fault.Permanent("EventBridge refused the event: %s: %s", code, message)
	}
	return fmt.Errorf("EventBridge did not take the event: %s: %s", code, message)
}
