package main

import (
	"orderflow/functions/payments/sandbox"
	"orderflow/shop"
	"orderflow/shop/client"
)

// actAtProvider withdraws refunds that are stuck, and then plays the sandbox's dashboard.
func (t *tour) actAtProvider() {
	orders := t.begin(sandbox.CardRefundFails)
	t.steps(orders, nil, "AwaitRestaurant")
	t.kitchen(orders, "accept")
	t.steps(orders, nil, "CapturePayment", "AwaitDelivery")

	stuckRefund := func(o order) string {
		id := decode[client.Refund](t.request(admin, "POST /orders/{order_id}/refunds", object{"amount_minor": 100, "reason": "cold"}, o.id)).RefundID
		t.deliver()
		t.step("RefundPayment", t.states[id], "RefundRefused")
		t.deliver()
		return id
	}
	first, withdrawal := orders[0], object{"outcome": shop.Withdrawn, "note": "the wrong order"}
	ref := shop.RefundRef{OrderID: first.id, RefundID: stuckRefund(first), AmountMinor: 100, Currency: "GBP"}
	t.step(shop.StepResolve, shop.Resolution{RefundRef: ref, Outcome: shop.Withdrawn})
	t.step(shop.StepEndRefund, object{"order_id": first.id, "operator": "ada", "refund_id": ref.RefundID, "outcome": shop.Withdrawn, "note": withdrawal["note"]})
	t.deliver()

	refunds := map[string]string{}
	for _, o := range orders {
		refunds[o.id] = stuckRefund(o)
	}
	t.each(orders, func(o order) {
		t.request(admin, "POST /orders/{order_id}/refunds/{refund_id}/resolve", withdrawal, o.id, refunds[o.id])
	})

	act := func(action string, body any) {
		t.each(orders, func(o order) { t.request(admin, "POST /payments/{order_id}/sandbox/"+action, body, o.id) })
	}
	act("refund", object{"amount_minor": 100})
	act("fail-refund", nil)
	act("dispute", object{"status": "open"})
	act("charge", object{"amount_minor": 100, "currency": "GBP"})
}
