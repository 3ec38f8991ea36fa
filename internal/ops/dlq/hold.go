package dlq

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"golang.org/x/sync/errgroup"

	"orderflow/internal/ops/ledger"
)

const (
	// maxHeld stays well under the 120,000 messages that SQS lets a queue have in flight.
	maxHeld = 50_000
	// A hold grows with the queue, and is how long messages stay hidden if their reader is killed outright.
	shortestHold = 15 * time.Second
	holdPerEntry = 20 * time.Millisecond
	// spareRoom is how many messages more than expected a hold has time for.
	spareRoom = int(shortestHold / 2 / holdPerEntry)

	parallelCalls = 8
	callTimeout   = 10 * time.Second
)

// hold is the messages of a DLQ that this process has received. SQS can only be read by hiding what is
// read, so every hold ends in release.
type hold struct {
	client            *sqs.Client
	url               string
	turn              turn
	unseen, elsewhere int      // as in Contents
	absent            []string // of the IDs that were asked for
	trace             trace
	received          bool // any message at all

	mu       sync.Mutex
	messages map[string]types.Message // by SQS's ID
}

// take receives a whole queue. SQS's estimate sizes the hold, but only receiving says what is there.
func (h *hold) take(ctx context.Context) error {
	h.messages = map[string]types.Message{}
	visible, hidden, err := estimate(ctx, h.client, h.url)
	if err != nil {
		return err
	}
	estimated, counted := visible+hidden, time.Now()
	for expected := estimated; ; {
		length := shortestHold + time.Duration(min(expected, maxHeld))*holdPerEntry
		// Receiving takes up to half of the length, and the last message received is hidden for all of it.
		before, taken, err := h.turn.take(ctx, length+length/2)
		if err != nil || !taken {
			h.unseen = max(estimated, 1)
			return err
		}
		emptied, err := h.receiveAll(ctx, length)
		held := len(h.messages)
		if h.trace = before; held > 0 {
			h.trace.Hid, h.received = max(held, before.lately(counted)), true
		}
		if err != nil || held <= min(expected, maxHeld)+spareRoom {
			if !emptied {
				h.unseen = max(estimated-held, 1)
			} else {
				// More is hidden than our own readers can account for, or some of what the last one left did not come.
				h.elsewhere = max(hidden-before.lately(counted), min(hidden, before.Left-held), 0)
			}
			return err
		}
		// The estimate was so low that the hold could end before the work does.
		if err := h.release(ctx); err != nil {
			return err
		}
		expected = 2 * held
	}
}

// receiveAll reports whether it came to the queue's end before its limits of size and time.
func (h *hold) receiveAll(ctx context.Context, length time.Duration) (emptied bool, err error) {
	stop := time.Now().Add(length / 2)
	emptied = true
	var receivers errgroup.Group
	receivers.SetLimit(parallelCalls)
	var receiver func() error
	receiver = func() error {
		for ctx.Err() == nil {
			messages, err := h.receive(ctx, length)
			h.mu.Lock()
			for _, message := range messages {
				h.messages[aws.ToString(message.MessageId)] = message
			}
			full := len(messages) > 0 && (len(h.messages) >= maxHeld || time.Now().After(stop))
			emptied = emptied && !full
			h.mu.Unlock()
			if len(messages) == 0 || full {
				return err
			}
			if len(messages) == ledger.BatchSize {
				receivers.TryGo(receiver)
			}
		}
		return ctx.Err()
	}
	receivers.Go(receiver)
	err = receivers.Wait()
	return emptied, err
}

// receive is a long poll, since only that asks all of SQS's servers.
func (h *hold) receive(ctx context.Context, length time.Duration) ([]types.Message, error) {
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	out, err := h.client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl: &h.url, MaxNumberOfMessages: ledger.BatchSize,
		VisibilityTimeout: int32(length.Seconds()), WaitTimeSeconds: 1,
		MessageAttributeNames:       []string{"All"},
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameSentTimestamp},
	})
	if err != nil {
		return nil, err
	}
	return out.Messages, nil
}

// uninterrupted outlives Ctrl-C: a receive that is cut short, or a release that is skipped, would leave messages hidden.
func uninterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
}

// end gives back the messages, and then the turn.
func (h *hold) end(ctx context.Context) error {
	h.trace.Left = len(h.messages) + h.elsewhere
	err := h.release(ctx)
	if h.received {
		h.trace.HidAt = time.Now()
	}
	return errors.Join(err, h.turn.end(ctx, h.trace))
}

// release makes all that is still held visible again.
func (h *hold) release(ctx context.Context) error {
	var calls errgroup.Group
	calls.SetLimit(parallelCalls)
	for batch := range slices.Chunk(slices.Collect(maps.Values(h.messages)), ledger.BatchSize) {
		calls.Go(func() error {
			ctx, cancel := uninterrupted(ctx)
			defer cancel()
			entries := make([]types.ChangeMessageVisibilityBatchRequestEntry, len(batch))
			for i, message := range batch {
				entries[i] = types.ChangeMessageVisibilityBatchRequestEntry{Id: aws.String(strconv.Itoa(i)), ReceiptHandle: message.ReceiptHandle}
			}
			// An entry fails if its hold has run out, which has the same effect.
			_, err := h.client.ChangeMessageVisibilityBatch(ctx, &sqs.ChangeMessageVisibilityBatchInput{QueueUrl: &h.url, Entries: entries})
			return err
		})
	}
	clear(h.messages)
	return calls.Wait()
}

// remove deletes up to ten held messages.
func (h *hold) remove(ctx context.Context, batch []*Entry) error {
	if len(batch) == 0 {
		return nil
	}
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	entries := make([]types.DeleteMessageBatchRequestEntry, len(batch))
	for i, entry := range batch {
		entries[i] = types.DeleteMessageBatchRequestEntry{Id: aws.String(strconv.Itoa(i)), ReceiptHandle: entry.message.ReceiptHandle}
	}
	out, err := h.client.DeleteMessageBatch(ctx, &sqs.DeleteMessageBatchInput{QueueUrl: &h.url, Entries: entries})
	if err != nil {
		return fmt.Errorf("delete from the DLQ: %w", err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, deleted := range out.Successful {
		i, _ := strconv.Atoi(aws.ToString(deleted.Id))
		delete(h.messages, aws.ToString(batch[i].message.MessageId))
	}
	for _, failure := range out.Failed {
		err = errors.Join(err, fmt.Errorf("delete from the DLQ: %s", aws.ToString(failure.Message)))
	}
	return err
}
