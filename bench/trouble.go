package main

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"orderflow/events"
	"orderflow/flow/event"
	"orderflow/flow/store"
	"orderflow/functions/payments/sandbox"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/message"
	"orderflow/internal/runtime/private"
	"orderflow/shop"
	"orderflow/shop/client"
	"orderflow/shop/shoptest"
)

// These make the trouble that the commands are for.

func (t *terminal) findCustomer() {
	t.words["CUSTOMER"] = must(t.as(admin).Order(t.ctx, t.words["ORDER"])).CustomerID
}

// chargeTwice gives an order's books a mismatch.
func (t *terminal) chargeTwice() {
	t.settle(t.words["ORDER"], "OrderErased")
	must(t.as(admin).Sandbox(true).Charge(t.ctx, t.words["ORDER"], 100, "GBP"))
}

// stopRefund refunds a new order to a card that was closed, and waits for the refund's execution to end.
func (t *terminal) stopRefund() {
	id := t.placeWith(newCustomer(), sandbox.CardRefundFails)
	t.settle(id, "OrderSubmitted")
	must(t.as(admin).ActOnTicket(t.ctx, restaurantID, id, client.Accept))
	t.settle(id, "InvoiceIssued")
	t.words["ORDER"], t.words["REFUND"] = id, must(t.as(admin).Refund(t.ctx, rand.Text(), id, "cold", 100)).RefundID
	t.patiently(func(ctx context.Context) error {
		_, err := client.Await(ctx, func(ctx context.Context) (store.Page[events.RefundOutcome], error) {
			return client.Call[store.Page[events.RefundOutcome]](ctx, t.as(admin), client.Request{Route: "GET /orders/" + id + "/refunds"})
		}, func(refunds store.Page[events.RefundOutcome]) bool {
			return len(refunds.Items) > 0 && refunds.Items[0].Status == events.RefundStopped
		})
		return err
	})
	t.patiently(func(ctx context.Context) error {
		_, err := client.Await(ctx, func(ctx context.Context) (string, error) {
			status, err := t.ledger.Engine.Status(ctx, shop.Refund, t.words["REFUND"])
			return string(status), err
		}, func(status string) bool { return status != "" && status != "RUNNING" })
		return err
	})
}

// withdrawRefund settles the refund that was stopped, once its second try has ended, so that no audit finds it stuck.
func (t *terminal) withdrawRefund() {
	t.patiently(func(ctx context.Context) error {
		_, err := client.Await(ctx, func(ctx context.Context) (bool, error) {
			_, refused := t.as(admin).ResolveRefund(ctx, t.words["ORDER"], t.words["REFUND"], shop.Withdrawn, "the wrong order")
			return refused == nil, nil
		}, func(withdrawn bool) bool { return withdrawn })
		return err
	})
}

// log stores an event of each of some new orders. It uses loyalty's table, which has no stream, so that no subscriber gets them.
func (t *terminal) log(orders int, of func(orderID string) events.Event) []event.Envelope {
	envelopes := make([]event.Envelope, orders)
	for i := range envelopes {
		envelopes[i] = envelopeOf(of(rand.Text()))
	}
	for chunk := range slices.Chunk(envelopes, 100) {
		check(t.ledger.Table(t.loyalty()).Run(t.ctx, func(_ context.Context, tx *store.Tx) error {
			for _, envelope := range chunk {
				store.Inside(private.Key{}, tx.Table()).Log(tx, envelope)
			}
			return nil
		}))
	}
	return envelopes
}

func (t *terminal) loyalty() manifest.Service { return must(t.ledger.Manifest.Service("loyalty")) }

// park logs events, and puts them in loyalty's DLQ.
func (t *terminal) park(count int) {
	var bodies []string
	t.parked = nil
	for _, e := range t.log(count, func(id string) events.Event { return events.OrderDelivered{Order: shoptest.Order(id)} }) {
		bodies, t.parked = append(bodies, message.Body(encode(e))), append(t.parked, e.ID)
	}
	dlq := t.loyalty()
	t.words["EVENT"], dlq.QueueURL = t.parked[0], dlq.DLQURL
	check(t.ledger.Send(t.ctx, dlq, bodies))
}

// logSettledOrders gives an audit as many orders as were parked, with an event that no service's books wait for. So it checks them all.
func (t *terminal) logSettledOrders() {
	t.words["THEN"] = time.Now().UTC().Format(time.RFC3339Nano)
	t.log(len(t.parked), func(id string) events.Event {
		return events.PaymentAuthorised{Payment: events.Payment{OrderRef: events.OrderRef{OrderID: id}, CustomerID: "someone", AmountMinor: 100, Currency: "GBP"}}
	})
}

// awaitLoyalty waits until loyalty has handled what was parked last.
func (t *terminal) awaitLoyalty() {
	for some := range slices.Chunk(t.parked, 100) {
		t.patiently(func(ctx context.Context) error {
			_, err := client.Await(ctx, func(ctx context.Context) ([]*consumer.Marker, error) { return t.ledger.Markers(ctx, t.loyalty(), some) },
				func(all []*consumer.Marker) bool {
					return !slices.ContainsFunc(all, func(m *consumer.Marker) bool { return !m.Settled() })
				})
			return err
		})
	}
}
