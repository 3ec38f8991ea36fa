package main

import (
	"cmp"
	"fmt"
	"slices"

	"orderflow/shop"
	"orderflow/shop/client"
	"orderflow/statemachines"
)

const mostTripsToKitchen = 12

// benchKitchen counts the round trips that an order waits for, from its placing until the kitchen has its ticket.
func benchKitchen(r *run) {
	l := r.lab()
	t, total := newTable("From POST /orders to the kitchen's ticket", "function\thandler\tround trips"), 0
	legs := newTour(l, alone).reachKitchen()
	for _, leg := range legs {
		calls := l.playSlowly(leg)
		if started := slices.IndexFunc(calls, func(call exchange) bool { return call.Action == "StartExecution" }); started >= 0 {
			calls = calls[:started+1] // the order does not wait for the rest
		}
		// Starting an invocation is not counted, whether a queue, the workflow or a function does it.
		invocations := slices.DeleteFunc(slices.Clone(calls), func(call exchange) bool { return call.Service != "lambda" })
		trips := roundTrips(calls) - roundTrips(invocations)
		total += trips
		t.row("%s\t`%s`\t%d", leg.function, leg.name, trips)
		if r.showCalls {
			l.printCalls(leg)
		}
	}
	t.row("**total**\t%d invocations\t**%d**", len(legs), total)
	t.end()
	r.target(total <= mostTripsToKitchen, "from POST /orders to the kitchen's ticket", fmt.Sprint(mostTripsToKitchen, " round trips"), "%d", total)
}

// reachKitchen takes one order there, through the states that its machine has on the way, and returns the invocations.
func (t *tour) reachKitchen() (legs []*recording) {
	t.openRestaurant()
	carry := func(function string) {
		sent := t.undelivered[len(t.undelivered)-1]
		legs = append(legs, t.invoke("relay", sent.Type, streamBatch(t.log[len(t.log)-1:]), ""))
		t.deliver()
		legs = append(legs, t.find(function, sent.Type))
	}
	o := t.place(newCustomer(), checkout(t.restaurant, t.dishes, client.CardVisa))
	legs = append(legs, t.find("orders", "POST /orders"))
	carry("orders")

	machine := decode[struct {
		StartAt string
		States  map[string]struct{ Next, Default string }
	}]([]byte(statemachines.All()[shop.Fulfilment]))
	for state := machine.StartAt; !t.carries("OrderSubmitted"); state = cmp.Or(machine.States[state].Next, machine.States[state].Default) {
		expect(state != "", "no state asks the kitchen")
		if t.has(state) {
			step := t.step(state, t.states[o.id])
			legs = slices.Concat(legs, step.nested, []*recording{step})
		}
	}
	carry("restaurants")
	t.request(admin, "GET /restaurants/{restaurant_id}/tickets/{order_id}", nil, t.restaurant, o.id) // it is there
	return legs
}
