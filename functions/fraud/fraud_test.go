package fraud_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/event"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/functions/fraud"
	"orderflow/shop/shoptest"
)

// start is a minute before two slots meet.
var start = time.Date(2027, 1, 8, 11, 59, 0, 0, time.UTC)

// run makes events a fixed time apart, and returns them with their orders' IDs.
func run(h *servicetest.Harness, event func(events.Order) events.Event, from time.Time, n int, gap time.Duration) (all []event.Envelope, ids []string) {
	for i := range n {
		at := from.Add(time.Duration(i) * gap)
		id := fmt.Sprint("ord-", at.UnixMilli())
		envelope := h.Envelope(event(shoptest.Order(id)))
		envelope.Time = at
		all, ids = append(all, envelope), append(ids, id)
	}
	return all, ids
}

func placed(o events.Order) events.Event { return shoptest.Placed(o) }
func declined(o events.Order) events.Event {
	return events.PaymentDeclined{Payment: shoptest.Payment(o)}
}

func oneByOne(t *testing.T, h *servicetest.Harness, all []event.Envelope) {
	for _, envelope := range all {
		require.NoError(t, h.Consume(envelope))
	}
}

func flags(h *servicetest.Harness) []fraud.FlaggedBurst {
	var page store.Page[fraud.FlaggedBurst]
	h.Request(servicetest.Admin, "GET /fraud/flags", nil).Expect(http.StatusOK).Decode(&page)
	return page.Items
}

func TestABurstAcrossTwoSlotsIsFlaggedThoughOneHadNotBegun(t *testing.T) {
	h := servicetest.New(t, fraud.Service())
	all, ids := run(h, placed, start.Add(-5*time.Minute), 5, 2*time.Minute)
	for _, i := range []int{0, 1, 3, 4, 2} { // the last is from the first slot, and comes late
		now := all[i].Time
		if i == 2 {
			now = all[4].Time
		}
		h.SetClock(func() time.Time { return now })
		require.NoError(t, h.Consume(all[i]))
	}
	require.Len(t, flags(h), 1)
	assert.Equal(t, ids, flags(h)[0].OrderIDs)
}

func TestThresholds(t *testing.T) {
	for name, test := range map[string]struct {
		event    func(events.Order) events.Event
		n        int
		gap      time.Duration
		settings map[string]string
		rule     string
	}{
		"four orders":                 {placed, 4, time.Second, nil, ""},
		"five in just ten minutes":    {placed, 5, 150 * time.Second, nil, "order_burst"},
		"many, a little slower":       {placed, 12, 151 * time.Second, nil, ""},
		"two declines":                {declined, 2, time.Second, nil, ""},
		"three declines":              {declined, 3, time.Minute, nil, "decline_burst"},
		"two orders, as set":          {placed, 2, time.Hour, map[string]string{"fraudOrders": "2", "fraudWindow": "1h"}, "order_burst"},
		"three declines, four as set": {declined, 3, time.Second, map[string]string{"fraudDeclines": "4"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			for setting, value := range test.settings {
				servicetest.Set(t, setting, value)
			}
			h := servicetest.New(t, fraud.Service())
			all, ids := run(h, test.event, start, test.n, test.gap)
			oneByOne(t, h, all)
			published := servicetest.Published[events.CustomerFlagged](h)
			if test.rule == "" {
				assert.Empty(t, published)
				assert.Empty(t, flags(h))
				return
			}
			assert.Equal(t, []events.CustomerFlagged{{CustomerID: "cus-200", Rule: test.rule, OrderIDs: ids}}, published)
			assert.Equal(t, []fraud.FlaggedBurst{
				{CustomerID: "cus-200", Rule: test.rule, OrderIDs: ids, FirstAt: start, LastAt: all[test.n-1].Time},
			}, flags(h))
		})
	}
}

func TestOneBurstIsOneFlagHoweverItArrives(t *testing.T) {
	for seed := range uint64(4) {
		h := servicetest.New(t, fraud.Service())
		all, ids := run(h, placed, start, 14, 10*time.Second)
		all = slices.Repeat(all, 2)
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		var batches sync.WaitGroup
		for batch := range slices.Chunk(all, 7) {
			batches.Go(func() { assert.NoError(t, h.Consume(batch...)) })
		}
		batches.Wait()

		assert.Len(t, h.Published(), 1)
		require.Len(t, flags(h), 1)
		assert.Equal(t, ids, flags(h)[0].OrderIDs)
	}
}

func TestALongBurstIsOneBoundedFlagAndALaterOneIsAnother(t *testing.T) {
	h := servicetest.New(t, fraud.Service())
	long, longIDs := run(h, placed, start, 120, 20*time.Second)
	later, laterIDs := run(h, placed, start.Add(time.Hour), 5, time.Second)
	oneByOne(t, h, slices.Concat(long, later))

	found := flags(h)
	require.Len(t, found, 2)
	assert.Equal(t, laterIDs, found[0].OrderIDs)
	assert.Equal(t, longIDs[:100], found[1].OrderIDs)
	assert.Equal(t, long[119].Time, found[1].LastAt)
	log := h.Published()
	require.Len(t, log, 2)
	assert.Equal(t, []int64{1, 2}, []int64{log[0].Sequence, log[1].Sequence})
}

func TestCustomersAndRepeatsOfAnOrderAreNotAddedUp(t *testing.T) {
	h := servicetest.New(t, fraud.Service())
	var batch []event.Envelope
	for i := range 10 {
		order := shoptest.Order(fmt.Sprint("ord-", i))
		order.CustomerID = fmt.Sprint("cus-", i)
		batch = append(batch, h.Envelope(placed(order)))
	}
	proxy := servicetest.Intercept(t, h.Table)
	require.NoError(t, h.Consume(batch...))
	assert.Equal(t, []string{"TransactWriteItems"}, proxy.Actions())
	h.Deliver(slices.Repeat([]events.Event{declined(shoptest.Order("ord-1"))}, 3)...)
	assert.Empty(t, flags(h))
	h.Request(shoptest.Customer("cus-1"), "GET /fraud/flags", nil).Problem(http.StatusForbidden)
}
