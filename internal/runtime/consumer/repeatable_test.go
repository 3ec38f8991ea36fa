package consumer_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/store"
	"orderflow/internal/dev/hoteltest"
	"orderflow/internal/runtime/consumer"
)

// porter notes each booking's hotel, rings about it, and then counts it.
type porter struct {
	*servicetest.Harness
	t       *testing.T
	proxy   *faultproxy.Proxy
	rings   atomic.Int32
	ring    func(bookingID string) error
	luggage string
}

type stay struct {
	HotelID string `json:"hotel_id"`
	Luggage string `json:"luggage,omitempty"`
}

var rung = store.NewKey("tally", "rung")

func newPorter(t *testing.T) *porter {
	t.Helper()
	t.Parallel()
	p := &porter{t: t, ring: func(string) error { return nil }}
	p.Harness = servicetest.New(t, service.Definition{Name: "porter", Subscriptions: []inbox.Subscription{inbox.Repeatable(p.handle)}})
	p.proxy = servicetest.Intercept(t, p.Table)
	return p
}

func (p *porter) handle(ctx context.Context, tx *store.Tx, e hoteltest.BookingMade) (inbox.FollowUp, error) {
	key := store.NewKey("stay", e.BookingID)
	if e.HotelID == "endless" {
		key = store.NewKey("stay", strings.Repeat("x", 3000))
	}
	err := store.Update(ctx, tx, key, func(s *stay) error {
		s.HotelID, s.Luggage = e.HotelID, p.luggage
		return nil
	})
	return inbox.FollowUp{
		Call: func(context.Context) error {
			p.rings.Add(1)
			return p.ring(e.BookingID)
		},
		Record: func(ctx context.Context, tx *store.Tx) error {
			return store.Update(ctx, tx, rung, func(t *tally) error {
				t.N++
				return nil
			})
		},
	}, err
}

func (p *porter) bookings(n int) (batch []event.Envelope) {
	for i := range n {
		batch = append(batch, p.Envelope(hoteltest.BookingMade{Booking: hoteltest.Booking{BookingID: fmt.Sprint("bkg-", i), HotelID: "hot-1"}}))
	}
	return batch
}

func read[T any](p *porter, key store.Key) (value T) {
	p.t.Helper()
	row, err := store.Read[T](p.t.Context(), p.Table, key)
	require.NoError(p.t, err)
	if row != nil {
		value = *row
	}
	return value
}

func (p *porter) state(e event.Envelope) consumer.State {
	return read[consumer.Marker](p, consumer.MarkerKey(e.ID)).State
}

func (p *porter) mark(e event.Envelope, marker consumer.Marker) {
	assert.NoError(p.t, p.Table.Run(p.t.Context(), func(_ context.Context, tx *store.Tx) error {
		tx.Put(consumer.MarkerKey(e.ID), marker)
		return nil
	}))
}

// finishedOnce checks that each booking is stored and done, and was recorded once.
func (p *porter) finishedOnce(batch []event.Envelope) {
	p.t.Helper()
	for i, e := range batch {
		assert.Equal(p.t, "hot-1", read[stay](p, store.NewKey("stay", fmt.Sprint("bkg-", i))).HotelID)
		assert.Equal(p.t, consumer.Done, p.state(e))
	}
	assert.Equal(p.t, len(batch), read[tally](p, rung).N)
}

func TestABatchOfRepeatablesSharesItsReadsAndCommits(t *testing.T) {
	p := newPorter(t)
	batch := p.bookings(10)
	require.NoError(t, p.Consume(batch...))
	assert.Equal(t, []string{"BatchGetItem", "TransactWriteItems", "GetItem", "TransactWriteItems"}, p.proxy.Actions())

	require.NoError(t, p.Consume(batch...))
	assert.Equal(t, []string{"BatchGetItem"}, p.proxy.Actions(), "duplicates")
	assert.EqualValues(t, 10, p.rings.Load())
	p.finishedOnce(batch)
}

func TestOnlyTheEventWhoseCallFailedIsNotDone(t *testing.T) {
	p := newPorter(t)
	batch, busy := p.bookings(4), errors.New("busy")
	p.ring = func(id string) error { return map[string]error{"bkg-3": busy}[id] }
	require.ErrorIs(t, p.Consume(batch...), busy)
	p.finishedOnce(batch[:3])
	assert.Empty(t, p.state(batch[3]))

	p.mark(batch[3], consumer.Marker{State: consumer.Pending})
	require.ErrorIs(t, p.Consume(batch...), busy)
	p.ring = func(string) error { return nil }
	require.NoError(t, p.Consume(batch...), "the failed attempt gave its lease back")
	assert.EqualValues(t, 6, p.rings.Load())
	p.finishedOnce(batch)
}

func TestAKeyThatDynamoDBRefusesSpoilsNoSharedRead(t *testing.T) {
	p := newPorter(t)
	batch, bad := p.bookings(3), p.Envelope(hoteltest.BookingMade{Booking: booking("endless")})
	require.Error(t, p.Consume(append(batch, bad)...))
	p.finishedOnce(batch)
	assert.Empty(t, p.state(bad))
}

func TestACrashAtAnyPointLosesNoCall(t *testing.T) {
	const tableCalls = 4
	for point := range 2 * tableCalls {
		t.Run(fmt.Sprint(point), func(t *testing.T) {
			p := newPorter(t)
			batch := p.bookings(3)
			invocation, crash := context.WithCancel(t.Context())
			var heard sync.Map
			p.ring = func(id string) error {
				heard.Store(id, true)
				return nil
			}
			seen := 0
			p.proxy.Inject(func(faultproxy.Call) faultproxy.Fault {
				if seen++; seen != point/2+1 {
					return nil
				}
				return func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
					if point%2 == 1 {
						forward(call)
					}
					crash()
					return nil
				}
			})
			require.Error(t, p.ConsumeIn(invocation, batch...))
			require.NoError(t, p.Consume(batch...), "there is no lease to wait for")
			p.finishedOnce(batch)
			for i := range batch {
				_, called := heard.Load(fmt.Sprint("bkg-", i))
				assert.True(t, called)
			}
		})
	}
}

func TestASharedCommitThatIsLostOrRefusedRepeatsNoCall(t *testing.T) {
	down, refused := faultproxy.Refuse("InternalServerError"), faultproxy.Cancel("ValidationError")
	for name, faults := range map[string][]faultproxy.Fault{
		"the first's reply is lost": {faultproxy.LoseReply},
		"the first is in doubt":     {faultproxy.LoseReply, down, down},
		"the second is in doubt":    {faultproxy.Pass, faultproxy.LoseReply, down, down},
		"the first is refused":      {refused, refused},
		"the second is refused":     {faultproxy.Pass, refused, refused},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPorter(t)
			batch := p.bookings(3)
			p.proxy.Script("TransactWriteItems", faults...)
			require.NoError(t, p.Consume(batch...))
			assert.EqualValues(t, 3, p.rings.Load())
			p.finishedOnce(batch)
		})
	}
}

func TestCopiesInOneBatchAndInRacingBatchesAreRecordedOnce(t *testing.T) {
	p := newPorter(t)
	batch, contention := p.bookings(4), &faultproxy.Contention{}
	p.proxy.Inject(func(faultproxy.Call) faultproxy.Fault { return contention.Fault })
	var racers sync.WaitGroup
	for range 3 {
		racers.Go(func() { assert.NoError(t, p.Consume(append(batch[:4:4], batch...)...)) })
	}
	racers.Wait()
	p.finishedOnce(batch)
}

func TestABatchBeyondATransactionsLimitsIsFinished(t *testing.T) {
	for name, size := range map[string]struct{ bookings, bytes int }{"100 rows": {110, 0}, "4 MB": {12, 380_000}} {
		t.Run(name, func(t *testing.T) {
			p := newPorter(t)
			p.luggage = strings.Repeat("x", size.bytes)
			batch := p.bookings(size.bookings)
			require.NoError(t, p.Consume(batch...))
			p.finishedOnce(batch)
		})
	}
}

func TestARepeatableHeedsTheMarkerThatItFinds(t *testing.T) {
	p := newPorter(t)
	batch := p.bookings(4)
	discarded, leased, edited, parked := batch[0], batch[1], batch[2], batch[3]
	edit := p.Envelope(hoteltest.BookingMade{Booking: hoteltest.Booking{BookingID: "bkg-2", HotelID: "right"}})
	edit.ID = edited.ID
	p.mark(discarded, consumer.Marker{State: consumer.Discarded})
	p.mark(leased, consumer.Marker{State: consumer.Pending, Lease: &consumer.Lease{Holder: "another", Until: time.Now().Add(time.Minute)}})
	p.mark(edited, consumer.Marker{State: consumer.Parked, Edit: encode(edit)})
	p.mark(parked, consumer.Marker{State: consumer.Parked})
	p.ring = func(string) error {
		marker, err := store.Read[consumer.Marker](t.Context(), p.Table, consumer.MarkerKey(parked.ID))
		assert.True(t, marker.Leased(time.Now()) || marker.Settled(), "an operator's edit or discard must wait")
		return err
	}

	require.ErrorIs(t, p.Consume(batch...), inbox.ErrLeased)
	var hotels []string
	var states []consumer.State
	for i, e := range batch {
		hotels, states = append(hotels, read[stay](p, store.NewKey("stay", fmt.Sprint("bkg-", i))).HotelID), append(states, p.state(e))
	}
	assert.Equal(t, []string{"", "", "right", "hot-1"}, hotels)
	assert.Equal(t, []consumer.State{consumer.Discarded, consumer.Pending, consumer.Done, consumer.Done}, states)
	assert.EqualValues(t, 2, p.rings.Load())
}

func TestAnEditDuringAFirstAttemptIsStillHandled(t *testing.T) {
	p := newPorter(t)
	original := p.bookings(1)[0]
	edit := p.Envelope(hoteltest.BookingMade{Booking: hoteltest.Booking{BookingID: "bkg-0", HotelID: "right"}})
	edit.ID = original.ID
	p.ring = func(string) error {
		p.mark(original, consumer.Marker{State: consumer.Parked, Edit: encode(edit)})
		return nil
	}
	require.ErrorContains(t, p.Consume(original), "edited")
	p.ring = func(string) error { return nil }
	require.NoError(t, p.Consume(original))
	assert.Equal(t, "right", read[stay](p, store.NewKey("stay", "bkg-0")).HotelID)
}

func TestAMarkerSaysDoneIfADiscardCameAfterTheCall(t *testing.T) {
	p := newPorter(t)
	batch := p.bookings(1)
	p.ring = func(string) error {
		p.mark(batch[0], consumer.Marker{State: consumer.Discarded})
		return nil
	}
	require.NoError(t, p.Consume(batch...))
	p.finishedOnce(batch)
}
