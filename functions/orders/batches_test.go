package orders_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/event"
	"orderflow/flow/servicetest"
)

func TestTheEventsOfEveryOrderCostFewCalls(t *testing.T) {
	const read, commit, put = "BatchGetItem", "TransactWriteItems", "PutItem"
	for size, want := range map[int]struct{ placed, accepted, delivered []string }{
		1:  {[]string{read, put}, []string{read, put, put}, []string{read, commit, "GetItem", commit}},
		10: {[]string{read, commit}, []string{read, commit, commit}, []string{read, commit, "GetItem", commit}},
	} {
		s := newShop(t)
		proxy := servicetest.Intercept(t, s.Table)
		var ids []string
		for range size {
			ids = append(ids, s.place())
		}
		deliver := func(want []string, eventOf func(i int, id string) event.Event) {
			var batch []event.Envelope
			for i, id := range ids {
				batch = append(batch, s.Envelope(eventOf(i, id)))
			}
			proxy.Take()
			s.told()
			require.NoError(t, s.Consume(batch...))
			assert.Equal(t, want, proxy.Actions(), batch[0].Type)
			assert.Len(t, s.told(), size, batch[0].Type)
		}
		placed := servicetest.Published[events.OrderPlaced](s.Harness)
		deliver(want.placed, func(i int, _ string) event.Event { return placed[i] })
		for _, id := range ids {
			s.ask("AwaitRestaurant", id)
		}
		deliver(want.accepted, func(_ int, id string) event.Event { return accepted(id) })
		for _, id := range ids {
			s.ask("AwaitDelivery", id)
		}
		deliver(want.delivered, func(_ int, id string) event.Event { return events.DeliveryCompleted{Delivery: job(id)} })

		proxy.Take()
		s.post("next", nil).Expect(http.StatusCreated)
		assert.Equal(t, []string{read, commit}, proxy.Actions(), "the customer's places were freed")
	}
}
