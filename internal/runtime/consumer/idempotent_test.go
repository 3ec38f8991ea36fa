package consumer_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/store"
	"orderflow/internal/dev/hoteltest"
	"orderflow/internal/runtime/consumer"
)

// newRegister is a desk that notes each hotel once. For a chain, it notes that in a second row too.
func newRegister(t *testing.T) *desk {
	t.Helper()
	note := func(ctx context.Context, tx *store.Tx, e hoteltest.BookingMade) error {
		if e.HotelID == "chain" {
			tx.Put(store.NewKey("chain", e.HotelID), tally{1})
		}
		return store.Update(ctx, tx, store.NewKey("tally", e.HotelID), func(row *tally) error {
			row.N = 1
			return nil
		})
	}
	d := &desk{t: t, Harness: servicetest.New(t, service.Definition{Name: "desk", Subscriptions: []inbox.Subscription{inbox.On(note).Idempotent()}})}
	d.proxy = servicetest.Intercept(t, d.Table)
	return d
}

func (d *desk) actions() (made []string) {
	for _, call := range d.proxy.Take() {
		made = append(made, call.Action)
	}
	return made
}

func TestAnIdempotentHandlerTakesATransactionOnlyForSeveralRows(t *testing.T) {
	d := newRegister(t)
	require.NoError(t, d.Consume(d.made("hot-1")))
	assert.Equal(t, []string{"BatchGetItem", "PutItem", "PutItem"}, d.actions())
	require.NoError(t, d.Consume(d.made("hot-1")))
	assert.Equal(t, []string{"BatchGetItem", "PutItem"}, d.actions(), "only the marker is new")
	require.NoError(t, d.Consume(d.made("chain")))
	assert.Equal(t, []string{"BatchGetItem", "TransactWriteItems"}, d.actions())
	require.NoError(t, d.Consume(d.made("hot-2"), d.made("hot-3")))
	assert.Equal(t, []string{"BatchGetItem", "TransactWriteItems"}, d.actions())
}

func TestAnIdempotentHandlersEventIsDoneOnlyOnceItsRowIsStored(t *testing.T) {
	down := faultproxy.Refuse("AccessDeniedException")
	for name, faults := range map[string][]faultproxy.Fault{"the row fails": {down}, "the marker fails": {faultproxy.Pass, down}} {
		d := newRegister(t)
		envelope := d.made("hot-1")
		settled := func() bool {
			marker, err := store.Read[consumer.Marker](t.Context(), d.Table, consumer.MarkerKey(envelope.ID))
			require.NoError(t, err)
			return marker.Settled()
		}
		d.proxy.Script("PutItem", faults...)
		require.Error(t, d.Consume(envelope), name)
		assert.False(t, settled(), name)
		require.NoError(t, d.Consume(envelope), name)
		assert.True(t, settled(), name)
		assert.Len(t, d.State().Rows, 1, name)
	}
}

func TestAnIdempotentHandlerIsNotGivenADiscardedEvent(t *testing.T) {
	d := newRegister(t)
	envelope := d.made("hot-1")
	d.mark(envelope.ID, consumer.Marker{State: consumer.Discarded})
	require.NoError(t, d.Consume(envelope))
	assert.Empty(t, d.State().Rows)
}
