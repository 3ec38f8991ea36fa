package servicetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/internal/runtime/private"
)

// CheckDeliveries gives a service some events once and in order. Then, each time on an empty table, it gives them in
// reverse, and doubled, shuffled and concurrently. It fails the test, and says what differed, unless the service ends
// with the same [State] every time, and a replay changes nothing.
//
// With no events, it uses the example of each one that the service reads. [Deliveries] is for a service that needs more.
func CheckDeliveries(t testing.TB, definition service.Definition, events ...event.Event) {
	t.Helper()
	var story []event.Envelope
	if len(events) == 0 {
		for _, subscription := range definition.Subscriptions {
			story = append(story, ExampleEnvelope(t, subscription.Event.Kind()))
		}
	}
	publisher := &Harness{t: t, sequences: map[string]int64{}}
	for i, e := range events {
		require.True(t, reads(definition, e.Kind()), "%s does not read version %d of %s", definition.Name, e.Kind().Version, e.Kind().Type)
		story = append(story, publisher.envelopeAt(e, Epoch.Add(time.Duration(i)*time.Second)))
	}
	Deliveries{Story: story, Setup: func(t testing.TB) Trial { return Trial{Harness: NewStopped(t, definition)} }}.Check(t)
}

// Epoch is the time on the clock of [NewStopped].
var Epoch = time.Date(2027, 1, 8, 18, 42, 0, 0, time.UTC)

// NewStopped is [New] with a clock that stands at [Epoch], so that rows which hold the time can be compared.
func NewStopped(t testing.TB, definition service.Definition) *Harness {
	t.Helper()
	h := New(t, definition)
	h.SetClock(func() time.Time { return Epoch })
	return h
}

// Deliveries is [CheckDeliveries] for a service that needs rows or clients to begin with, or whose rows rightly
// depend on the order of arrival.
type Deliveries struct {
	// Story is the events as they happened. Those that the service does not read are left out.
	Story []event.Envelope
	// Setup is called for each way of delivering the story, and makes a new harness each time.
	Setup func(testing.TB) Trial
}

// Trial is a service that is ready for a story.
type Trial struct {
	Harness *Harness
	// Outcome returns what must not depend on how the events arrived. Nil means the harness's [State].
	Outcome func() any
}

const (
	shuffles    = 5
	invocations = 3 // at once
	batchSize   = 10
)

// Check runs the trials, and stops at the first that comes out differently.
func (d Deliveries) Check(t testing.TB) {
	t.Helper()
	first := d.Setup(t)
	name, story := first.Harness.Service.Name, first.Harness.Heard(d.Story)
	require.NotEmpty(t, story, "%s reads no event of the story", name)
	require.NoError(t, first.oneByOne(story), "%s, given its events in order", name)
	wanted := first.outcome()

	judge := func(how string, trial Trial, err error) {
		t.Helper()
		require.NoError(t, err, "%s, given its events %s", name, how)
		requireSame(t, fmt.Sprintf("%s, given its events %s, ends differently than given them once and in order", name, how), wanted, trial.outcome())
		before := trial.Harness.Rows()
		require.NoError(t, trial.oneByOne(story), "%s, given its events %s and then again", name, how)
		again := fmt.Sprintf("%s, given its events %s, changes when it is given them again", name, how)
		requireSame(t, again, wanted, trial.outcome())
		requireSame(t, again, byKey(before), byKey(trial.Harness.Rows()))
	}
	judge("in order", first, nil)
	require.NoError(t, first.oneByOne(first.Harness.unmarked(story)), "%s, given events again for its Idempotent handlers", name)
	requireSame(t, name+" has an Idempotent handler that changes something when it runs again", wanted, first.outcome())

	reversed, backwards := d.Setup(t), slices.Clone(story)
	slices.Reverse(backwards)
	judge("in reverse", reversed, reversed.oneByOne(backwards))

	for seed := range uint64(shuffles) {
		trial, batches := d.Setup(t), shuffle(story, seed)
		judge("doubled, shuffled and concurrently, as "+describeBatches(story, batches), trial, trial.concurrently(batches))
	}
}

// Heard returns the envelopes that the service has a subscription for.
func (h *Harness) Heard(story []event.Envelope) []event.Envelope {
	return slices.DeleteFunc(slices.Clone(story), func(e event.Envelope) bool { return !reads(h.Service, e.Kind()) })
}

// unmarked returns the events of Idempotent handlers under new IDs, as if their markers had not been written. The last comes first.
func (h *Harness) unmarked(story []event.Envelope) (again []event.Envelope) {
	for _, envelope := range slices.Backward(story) {
		if slices.ContainsFunc(h.Service.Subscriptions, func(s inbox.Subscription) bool {
			return s.Event.Kind() == envelope.Kind() && s.Inside(private.Key{}).Idempotent
		}) {
			envelope.ID = uuid.NewString()
			again = append(again, envelope)
		}
	}
	return again
}

func reads(definition service.Definition, kind event.Kind) bool {
	return slices.ContainsFunc(definition.Subscriptions, func(s inbox.Subscription) bool { return s.Event.Kind() == kind })
}

func (tr Trial) outcome() any {
	if tr.Outcome == nil {
		return tr.Harness.State()
	}
	return tr.Outcome()
}

// oneByOne puts an event that meets a transient fault behind the others, as a queue does. So a handler may
// wait for an earlier event by returning an error.
func (tr Trial) oneByOne(story []event.Envelope) error {
	for len(story) > 0 {
		var waiting []event.Envelope
		var err error
		for _, envelope := range story {
			if failure := tr.Harness.Consume(envelope); failure != nil {
				if err = fmt.Errorf("%s about %s: %w", envelope.Type, envelope.Subject, failure); !transient(err) {
					return err
				}
				waiting = append(waiting, envelope)
			}
		}
		if len(waiting) == len(story) {
			return err
		}
		story = waiting
	}
	return nil
}

// concurrently gives batches to several invocations, and then whatever failed to one.
func (tr Trial) concurrently(batches [][]event.Envelope) error {
	queue, errs := make(chan []event.Envelope, len(batches)), make([]error, invocations)
	for _, batch := range batches {
		queue <- batch
	}
	close(queue)
	failed := make([][]event.Envelope, invocations)
	var running sync.WaitGroup
	for i := range invocations {
		running.Go(func() {
			for batch := range queue {
				for j, err := range tr.Harness.consume(tr.Harness.t.Context(), batch) {
					if transient(err) {
						failed[i] = append(failed[i], batch[j])
					} else if err != nil {
						errs[i] = fmt.Errorf("%s about %s: %w", batch[j].Type, batch[j].Subject, err)
					}
				}
			}
		})
	}
	running.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return tr.oneByOne(slices.Concat(failed...))
}

// shuffle deals two copies of each event into batches.
func shuffle(story []event.Envelope, seed uint64) (batches [][]event.Envelope) {
	random, copies := rand.New(rand.NewPCG(seed, 0)), slices.Repeat(story, 2)
	random.Shuffle(len(copies), func(i, j int) { copies[i], copies[j] = copies[j], copies[i] })
	largest := min(batchSize, max(1, len(copies)/invocations)) // so that a short story keeps every invocation busy
	for len(copies) > 0 {
		size := min(1+random.IntN(largest), len(copies))
		batches, copies = append(batches, copies[:size]), copies[size:]
	}
	return batches
}

// describeBatches names each event by its place in the story, from 1.
func describeBatches(story []event.Envelope, batches [][]event.Envelope) string {
	described := make([]string, len(batches))
	for i, batch := range batches {
		places := make([]int, len(batch))
		for j, envelope := range batch {
			places[j] = 1 + slices.IndexFunc(story, func(e event.Envelope) bool { return e.ID == envelope.ID })
		}
		described[i] = fmt.Sprint(places)
	}
	return strings.Join(described, " ")
}
