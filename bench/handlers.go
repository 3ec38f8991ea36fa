package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// figures describe a warm invocation.
type figures struct {
	trips, calls int
	time, cpu    time.Duration
}

func (f *figures) String() string {
	if f == nil { // only the other size of input reaches the handler
		return "-\t-\t-\t-"
	}
	return fmt.Sprintf("%d\t%d\t%.1f\t%.1f", f.trips, f.calls, ms(f.time), ms(f.cpu))
}

// timing is one handler on both sizes of input.
type timing struct {
	*recording   // the large one, if there is one
	small, large *figures
}

func (t timing) slowest() time.Duration { return cmp.Or(t.large, t.small).time }

// benchHandlers times every handler, and stops if the tours have missed one that a service declares.
func benchHandlers(r *run) {
	l, one, many := r.lab(), r.tour(small), r.tour(large)
	recordings := slices.Clone(many.recordings)
	for _, recorded := range one.recordings {
		if many.find(recorded.function, recorded.name) == nil {
			recordings = append(recordings, recorded)
		}
	}
	missed := unrecorded(recordings)
	expect(len(missed) == 0, "the tour never reaches %s", strings.Join(missed, "; "))

	take := func(recorded *recording) *figures {
		if recorded == nil {
			return nil
		}
		f := &figures{trips: l.trips(recorded), calls: len(recorded.calls)}
		f.time, f.cpu = l.measure(l.process(recorded.function), recorded, callTime, r.rounds)
		return f
	}
	var all []timing
	for _, recorded := range r.chosen(recordings) {
		all = append(all, timing{recorded, take(one.find(recorded.function, recorded.name)), take(many.find(recorded.function, recorded.name))})
		if r.showCalls {
			l.printCalls(recorded)
		}
	}
	printHandlers(all)
	r.judgeHandlers(slices.DeleteFunc(all, func(t timing) bool { return t.large == nil }))
}

// usualWay is what most orders pass through, or are read by.
var usualWay = []string{
	"orders: POST /quotes", "orders: POST /orders", "orders: GET /orders/{order_id}", "orders: OrderPlaced", "orders: PayAndAwaitRestaurant",
	"inventory: ReserveStock", "payments: AuthorisePayment", "orders: TicketAccepted", "orders: CaptureAndAwaitDelivery", "payments: CapturePayment",
	"invoicing: OrderConfirmed", "notifications: OrderConfirmed",
	"webhooks: OrderConfirmed", "orders: DeliveryCompleted", "relay: stream",
}

// printHandlers prints each handler once. The first two tables are those of the docs.
func printHandlers(all []timing) {
	const slowest = 8
	show := func(title string, some []timing) {
		t := newTable(title+", at 5 ms a call", "function\thandler\tsmall: round trips\tcalls\tms\tCPU ms\tlarge: round trips\tcalls\tms\tCPU ms")
		for _, timed := range some {
			t.row("%s\t`%s`\t%v\t%v", timed.function, timed.name, timed.small, timed.large)
		}
		t.end()
	}
	place := func(t timing) int { return slices.Index(usualWay, t.title()) }
	onTheWay := slices.DeleteFunc(slices.Clone(all), func(t timing) bool { return place(t) < 0 })
	others := slices.DeleteFunc(slices.Clone(all), func(t timing) bool { return place(t) >= 0 })
	slices.SortFunc(onTheWay, func(a, b timing) int { return place(a) - place(b) })
	slices.SortFunc(others, func(a, b timing) int { return cmp.Compare(b.slowest(), a.slowest()) })
	show("An order's usual way", onTheWay)
	show("The slowest of the others", others[:min(len(others), slowest)])
	show("All the rest", others[min(len(others), slowest):])
}

func (r *run) judgeHandlers(all []timing) {
	type limit struct{ trips, calls int }
	limits := map[string]limit{
		"orders: TicketAccepted": {4, 14}, "orders: DeliveryCompleted": {4, 14}, "orders: OrderPlaced": {3, 14},
	}
	const otherBatchTrips = 4
	var others []timing
	for _, t := range all {
		switch most, limited := limits[t.title()]; {
		case limited:
			r.target(t.large.trips <= most.trips && t.large.calls <= most.calls, "orders on ten "+t.name, fmt.Sprintf("%d round trips, %d calls", most.trips, most.calls),
				"%d round trips, %d calls; %.0f ms", t.large.trips, t.large.calls, ms(t.large.time))
		case t.messages > 0 && !t.overManyRows():
			others = append(others, t)
		case t.title() == "orders: POST /orders":
			r.target(t.large.trips <= 2, t.name+", for 50 dishes", "2 round trips", "%d", t.large.trips)
		case t.function == "relay":
			r.target(t.large.time <= 2*callTime, "the relay on 100 rows", "10 ms", "%.1f ms", ms(t.large.time))
		}
	}
	if len(others) == 0 {
		return
	}
	worst := slices.MaxFunc(others, func(a, b timing) int { return cmp.Or(a.large.trips-b.large.trips, a.large.calls-b.large.calls) })
	within := slices.DeleteFunc(slices.Clone(others), func(t timing) bool { return t.large.trips > otherBatchTrips })
	r.target(len(within) == len(others), "any other batch of ten, except work over many rows", fmt.Sprint(otherBatchTrips, " round trips"),
		"%d of %d are within it; the worst is %s, with %d round trips and %d calls", len(within), len(others), worst.title(), worst.large.trips, worst.large.calls)
}

// printCalls counts the calls of each action that begin in each round trip.
func (l *lab) printCalls(r *recording) {
	calls := l.playSlowly(r)
	trips := map[int]map[string]int{}
	for _, call := range calls {
		earlier := slices.DeleteFunc(slices.Clone(calls), func(other exchange) bool { return !other.ended.Before(call.began) })
		trip := roundTrips(earlier)
		if trips[trip] == nil {
			trips[trip] = map[string]int{}
		}
		trips[trip][cmp.Or(call.Action, call.Service, "HTTP")]++
	}
	fmt.Println(r.title())
	for _, trip := range slices.Sorted(maps.Keys(trips)) {
		fmt.Printf("  %d. %s\n", trip+1, strings.TrimPrefix(fmt.Sprint(trips[trip]), "map"))
	}
}
