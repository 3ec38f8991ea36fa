package consumer_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/internal/dev/hoteltest"
	"orderflow/internal/runtime/consumer"
)

func (d *desk) cancelled() event.Envelope {
	return d.Envelope(hoteltest.BookingCancelled{Booking: booking("hot-1")})
}

func TestACopyThatArrivesDuringTheCallWaitsAndIsThenADuplicate(t *testing.T) {
	d := newDesk(t)
	envelope := d.cancelled()
	d.duringCall = func() error {
		assert.ErrorIs(t, d.Consume(envelope), inbox.ErrLeased)
		return nil
	}
	require.NoError(t, d.Consume(envelope))
	require.NoError(t, d.Consume(envelope))
	assert.EqualValues(t, 1, d.calls.Load())
}

func TestAFailedCallGivesItsLeaseBack(t *testing.T) {
	d := newDesk(t)
	envelope, down := d.cancelled(), errors.New("down")
	d.duringCall = func() error { return down }
	require.ErrorIs(t, d.Consume(envelope), down)
	d.duringCall = func() error { return nil }
	require.NoError(t, d.Consume(envelope))
	assert.EqualValues(t, 2, d.calls.Load())
}

func TestTheLeaseOfACrashedInvocationExpires(t *testing.T) {
	d := newDesk(t)
	envelope, now := d.cancelled(), time.Now()
	d.mark(envelope.ID, consumer.Marker{State: consumer.Pending, Lease: &consumer.Lease{Holder: "crashed", Until: now.Add(consumer.FunctionTimeout)}})
	require.ErrorIs(t, d.Consume(envelope), inbox.ErrLeased)
	d.SetClock(func() time.Time { return now.Add(consumer.VisibilityTimeout) })
	require.NoError(t, d.Consume(envelope))
	assert.EqualValues(t, 1, d.calls.Load())
}

func TestFaultsAroundTheCallDoNotRepeatIt(t *testing.T) {
	down := faultproxy.Refuse("AccessDeniedException")
	for name, faults := range map[string][]faultproxy.Fault{
		"the lease's reply is lost": {faultproxy.LoseReply},
		"the record's is":           {faultproxy.Pass, faultproxy.LoseReply},
		"the record fails at first": {faultproxy.Pass, down, down},
	} {
		d := newDesk(t)
		envelope := d.cancelled()
		d.proxy.Script("PutItem", faults...)
		require.NoError(t, d.Consume(envelope), name)
		require.NoError(t, d.Consume(envelope), name)
		assert.EqualValues(t, 1, d.calls.Load(), name)
	}
}

func TestAnEffectCostsTwoPlainWritesAndNoRead(t *testing.T) {
	d := newDesk(t)
	require.NoError(t, d.Consume(d.cancelled(), d.cancelled()))
	assert.Equal(t, []string{"PutItem", "PutItem", "PutItem", "PutItem"}, d.proxy.Actions())
}
