package main

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/store"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/logs"
	"orderflow/internal/ops/timeline"
	"orderflow/internal/runtime/layout"
	"orderflow/shop/client"
)

// usage is what orders have used. Each message is taken to come alone, which is the dearest way.
type usage struct {
	states, requests, events, messages, calls float64
	nestedSteps, nestedCalls                  float64 // the steps that a function invokes, and their calls
	mails, logLines, logBytes, storedBytes    float64
	plainWrites                               float64                       // the units of tableWrites that are in no transaction
	kindWrites                                map[string]map[string]float64 // tableWrites, by service and kind of row
	tableWrites, indexWrites, reads           map[string]float64            // in units, by service
	deliveries                                map[string]float64            // the invocations that a queue or a stream causes, by function
	lastID                                    string

	rows map[row]item
}

func newUsage() *usage {
	return &usage{
		tableWrites: map[string]float64{}, indexWrites: map[string]float64{}, reads: map[string]float64{},
		deliveries: map[string]float64{}, rows: map[row]item{}, kindWrites: map[string]map[string]float64{},
	}
}

type row struct {
	table string
	store.Key
}

// meterOrders delivers some orders, one after another, and returns what one of them used on average.
func (s *site) meterOrders(proxy *faultproxy.Proxy) *usage {
	const orders = 5
	const share = 1.0 / orders
	s.deliver() // a new process does some things once
	u := newUsage()
	lines, calls := logs.NewReader(s.AWSConfig(), s.ledger.Manifest.Services, time.Now()), watch(proxy, faultproxy.Pass)
	for range orders {
		story := s.deliver()
		u.lastID = story.CorrelationID
		u.states += share * float64(len(story.Workflows[0].Steps)) // the way to delivery has task states only
		for _, event := range story.Events {
			u.events += share
			u.deliveries[ledger.Relay] += share
			for _, subscriber := range event.Subscribers {
				u.messages += share
				u.deliveries[subscriber.Name] += share
			}
		}
	}
	time.Sleep(2 * time.Second) // for the last log lines
	for _, line := range must(lines.Next(s.ctx)) {
		var entry struct{ Msg string }
		if json.Unmarshal([]byte(line.Message), &entry) == nil {
			u.logLines += share
			u.logBytes += share * float64(len(line.Message)+logLineOverhead)
		}
		if entry.Msg == "request" {
			u.requests += share
		}
	}
	for _, call := range calls() {
		if call.isIdleWork() {
			continue
		}
		u.calls += share
		switch {
		case call.Service == "lambda":
			u.nestedSteps += share
		case call.Service == "ses":
			u.mails += share
		case call.service() == "inventory", call.service() == "payments": // which only serve steps here
			u.nestedCalls += share
		}
		u.meter(call, share)
	}
	for _, it := range u.rows {
		u.storedBytes += share * float64(stored(it))
	}
	return u
}

func (e exchange) service() string { return e.Caller[strings.LastIndex(e.Caller, "-")+1:] }

// isIdleWork reports whether a call is the auditor's or a tick's, which come with no order too, and are priced apart.
func (e exchange) isIdleWork() bool {
	return e.service() == ledger.Auditor || e.Action == "Query" && decode[struct{ IndexName string }](e.Body).IndexName == layout.LedgerIndex
}

// deliver takes an order to its end. It watches the ledger, since polling the API would be billed.
func (s *site) deliver() timeline.Timeline {
	id := s.place()
	s.settle(id, "OrderSubmitted")
	must(s.as(admin).ActOnTicket(s.ctx, restaurantID, id, client.Accept))
	s.settle(id, "InvoiceIssued")
	must(s.as(admin).ActOnTicket(s.ctx, restaurantID, id, client.MarkReady))
	s.settle(id, "TicketReady")
	must(s.as(courier).ActOnJob(s.ctx, id, client.Claim))
	s.settle(id, "CourierAssigned")
	must(s.as(courier).ActOnJob(s.ctx, id, client.PickUp))
	s.settle(id, "DeliveryPickedUp")
	must(s.as(courier).ActOnJob(s.ctx, id, client.Complete))
	return s.settle(id, "OrderDelivered")
}

// settle waits until an order has an event, and every subscriber has handled all of its events.
func (s *site) settle(id, eventType string) (story timeline.Timeline) {
	read := func(ctx context.Context) (timeline.Timeline, error) {
		return timeline.Of(ctx, s.ledger, id, ledger.DefaultGrace)
	}
	busy := func(e timeline.Event) bool {
		return slices.ContainsFunc(e.Subscribers, func(s timeline.Subscriber) bool { return s.State != ledger.Done })
	}
	s.patiently(func(ctx context.Context) (err error) {
		story, err = client.Await(ctx, read, func(t timeline.Timeline) bool {
			return slices.ContainsFunc(t.Events, func(e timeline.Event) bool { return e.Type == eventType }) && !slices.ContainsFunc(t.Events, busy)
		})
		return err
	})
	return story
}
