package restaurants

import (
	"flag"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"orderflow/events"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/shop"
	"orderflow/shop/shoptest"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var (
	items    = []events.Item{{DishID: "d-5", Name: "Margherita", Qty: 2, PriceMinor: 1150}}
	acceptBy = time.Date(2030, 1, 8, 18, 52, 7, 0, time.UTC)
)

func orderOf(id string) events.Order {
	return events.Order{OrderRef: events.OrderRef{OrderID: id}, CustomerID: "cus-1", RestaurantID: "res-1", TimeZone: "UTC", Currency: "GBP"}
}

func submission(id string) events.OrderSubmitted {
	return events.OrderSubmitted{Order: orderOf(id), Items: items, AcceptBy: acceptBy}
}

func confirmation(id string) events.OrderConfirmed {
	return events.OrderConfirmed{Order: orderOf(id), Items: items}
}

func cancellation(id string) events.OrderCancelled {
	return events.OrderCancelled{Order: orderOf(id), Reason: events.ReasonCustomer}
}

func press(h *servicetest.Harness, id, action string) servicetest.Reply {
	return h.Request(kitchen, "POST /restaurants/res-1/tickets/"+id+"/"+action, nil)
}

func statusOf(reply servicetest.Reply) status {
	return status(reply.Expect(http.StatusOK).JSON()["status"].(string))
}

func listed(h *servicetest.Harness, filter string) []KitchenTicket {
	var page store.Page[KitchenTicket]
	h.Request(kitchen, "GET /restaurants/res-1/tickets?status="+filter, nil).Expect(http.StatusOK).Decode(&page)
	return page.Items
}

func TestAKitchenMayRepeatEachActionAtAnyLaterStage(t *testing.T) {
	h := servicetest.New(t, Service())
	press(h, "o", "accept").Problem(http.StatusNotFound)
	h.Deliver(submission("o"))
	assert.Equal(t, "ticket_pending", press(h, "o", "ready").Problem(http.StatusConflict).Code)
	assert.Equal(t, accepted, statusOf(press(h, "o", "accept")))
	assert.Equal(t, accepted, statusOf(press(h, "o", "accept")))
	assert.Equal(t, "ticket_accepted", press(h, "o", "reject").Problem(http.StatusConflict).Code)
	h.Deliver(confirmation("o"))
	assert.Equal(t, confirmed, statusOf(press(h, "o", "accept")))
	first := press(h, "o", "ready")
	assert.Equal(t, ready, statusOf(first))
	assert.Equal(t, first.Body, press(h, "o", "ready").Body)
	assert.Equal(t, first.Body, press(h, "o", "accept").Body)

	assert.Len(t, servicetest.Published[events.TicketAccepted](h), 1)
	assert.Len(t, servicetest.Published[events.TicketReady](h), 1)
}

func TestReadyAMomentEarlyTakesEffectWithTheConfirmation(t *testing.T) {
	h := servicetest.New(t, Service())
	for _, id := range []string{"paid", "unpaid"} {
		h.Deliver(submission(id))
		press(h, id, "accept").Expect(http.StatusOK)
		assert.Equal(t, accepted, statusOf(press(h, id, "ready")))
	}
	assert.Empty(t, servicetest.Published[events.TicketReady](h))

	h.Deliver(confirmation("paid"), cancellation("unpaid"))
	told, tickets := servicetest.Published[events.TicketReady](h), listed(h, "ready")
	require.Len(t, told, 1)
	require.Len(t, tickets, 1)
	assert.Equal(t, "paid", told[0].OrderID)
	assert.Equal(t, tickets[0].ReadyAt, told[0].ReadyAt)
}

func TestARejectionOutlastsTheCancellationThatItCauses(t *testing.T) {
	h := servicetest.New(t, Service())
	h.Deliver(submission("o"))
	assert.Equal(t, rejected, statusOf(press(h, "o", "reject")))
	h.Deliver(cancellation("o"))
	assert.Equal(t, rejected, statusOf(press(h, "o", "reject")))
	assert.Equal(t, "ticket_rejected", press(h, "o", "accept").Problem(http.StatusConflict).Code)
	assert.Len(t, h.Published(), 1)
}

func TestWhatOvertakesTheSubmissionStillWins(t *testing.T) {
	h := servicetest.New(t, Service())
	h.Deliver(cancellation("gone"))
	assert.Empty(t, listed(h, ""), "the kitchen was never asked")
	press(h, "gone", "accept").Problem(http.StatusNotFound)

	h.Deliver(confirmation("paid"), submission("paid"), submission("gone"), confirmation("gone"))
	assert.Equal(t, "ticket_cancelled", press(h, "gone", "accept").Problem(http.StatusConflict).Code)
	assert.Empty(t, listed(h, "pending"))
	for filter, id := range map[string]string{"confirmed": "paid", "Cancelled": "gone"} {
		tickets := listed(h, filter)
		require.Len(t, tickets, 1)
		assert.Equal(t, id, tickets[0].OrderID)
		assert.Equal(t, shop.Lines(items, nil), tickets[0].Items)
		assert.Equal(t, acceptBy, tickets[0].AcceptBy)
	}
}

func TestATicketThatIsAcceptedIsListedAsSuchWhereverItsReleasePutIt(t *testing.T) {
	h := servicetest.New(t, Service())
	h.Deliver(submission("accepted"), confirmation("confirmed"))
	press(h, "accepted", "accept")
	h.Load(`{"pk": {"S": "ticket#old"}, "sk": {"S": "ticket"}, "order_id": {"S": "old"}, "restaurant_id": {"S": "res-1"}, "status": {"S": "ACCEPTED"},
		"_` + listIndex + `_pk": {"S": "tickets#res-1#ACCEPTED"}, "_` + listIndex + `_sk": {"S": "2020"}}`)
	for filter, want := range map[string][]string{"accepted": {"accepted", "old"}, "confirmed": {"confirmed"}} {
		var ids []string
		for _, shown := range listed(h, filter) {
			ids = append(ids, shown.OrderID)
		}
		assert.Equal(t, want, ids, filter)
	}
}

func TestFoodThatHasGoneLeavesTheListToCook(t *testing.T) {
	h := servicetest.New(t, Service())
	pickup := func(id string) events.Event {
		return events.DeliveryPickedUp{Delivery: events.Delivery{OrderRef: orderOf(id).OrderRef}}
	}
	h.Deliver(submission("picked-up"), confirmation("picked-up"), pickup("picked-up"))
	h.Deliver(pickup("overtaken"), confirmation("overtaken"), submission("overtaken"))
	h.Deliver(confirmation("cancelled"), cancellation("cancelled"), pickup("cancelled"))

	assert.Empty(t, listed(h, "pending,accepted,confirmed"))
	assert.Len(t, listed(h, "ready"), 2)
	assert.Equal(t, ready, statusOf(press(h, "picked-up", "ready")))
	assert.Empty(t, h.Published(), "no courier is told of food that has gone")
}

func TestAKitchenSeesOnlyItsOwnTicketsNewestFirst(t *testing.T) {
	h := servicetest.New(t, Service())
	h.Deliver(submission("a"), submission("b"), confirmation("a"))
	tickets := listed(h, "")
	require.Len(t, tickets, 2)
	assert.Equal(t, []string{"b", "a"}, []string{tickets[0].OrderID, tickets[1].OrderID})

	rival := shoptest.Kitchen("res-2")
	h.Request(rival, "POST /restaurants/res-2/tickets/b/accept", nil).Problem(http.StatusNotFound)
	h.Request(rival, "GET /restaurants/res-2/tickets/b", nil).Problem(http.StatusNotFound)
	assert.Empty(t, h.Request(rival, "GET /restaurants/res-2/tickets", nil).Expect(http.StatusOK).JSON()["items"])
	h.Request(kitchen, "GET /restaurants/res-1/tickets?status=cooking", nil).Problem(http.StatusUnprocessableEntity)
}

func TestATicketKeepsItsInvariantsInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var k ticket
		var final status
		var paid, called bool
		told := map[string]int{}
		note := func(event events.Event) {
			if event != nil {
				told[event.Kind().Type]++
			}
		}
		try := func(do action) func(*rapid.T) {
			return func(t *rapid.T) {
				if before := k; k.belongsTo("res-1") {
					event, err := do(&k, acceptBy)
					if note(event); err != nil {
						require.Equal(t, before, k)
					}
				}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"submit":  func(*rapid.T) { k.submit(submission("o"), acceptBy) },
			"confirm": func(*rapid.T) { note(k.confirm(confirmation("o"), acceptBy)); paid = true },
			"cancel":  func(*rapid.T) { k.cancel(cancellation("o")); called = true },
			"leave":   func(*rapid.T) { k.leave() },
			"accept":  try(func(k *ticket, now time.Time) (events.Event, error) { return k.accept(now, 0) }),
			"reject":  try((*ticket).reject),
			"ready":   try((*ticket).markReady),
			"": func(t *rapid.T) {
				if final == "" && (k.Status == rejected || k.Status == cancelled) {
					final = k.Status
				}
				if final != "" || called {
					require.Equal(t, final, k.Status)
				}
				require.LessOrEqual(t, told["TicketAccepted"]+told["TicketRejected"], 1)
				require.LessOrEqual(t, told["TicketReady"], 1)
				require.True(t, paid || told["TicketReady"] == 0, "ready, but not confirmed")
			},
		})
	})
}

func TestATicketShowsOptionsAndTheNewestRefundedPortions(t *testing.T) {
	h, e := servicetest.New(t, Service()), submission("o")
	e.Items = shoptest.Dinner("o", false).Items
	refund := func(qty int64) events.RefundRequested {
		return events.RefundRequested{Order: e.Order, RefundID: "ref", AmountMinor: 1, RefundedQty: []events.Portions{{LineID: "line-1", Qty: qty}}}
	}
	older, newer := h.Envelope(refund(1)), h.Envelope(refund(2))
	require.NoError(t, h.Consume(newer))
	require.NoError(t, h.Consume(older))
	h.Deliver(e)
	lines := listed(h, "")[0].Items
	assert.Equal(t, []any{"line-1", e.Items[0].Options, int64(2), int64(0)}, []any{lines[0].LineID, lines[0].Options, lines[0].RefundedQty, lines[1].RefundedQty})

	h.Deliver(events.RefundCancelled{Order: e.Order, RefundID: "ref", AmountMinor: 1})
	assert.Zero(t, listed(h, "")[0].Items[0].RefundedQty)
}
