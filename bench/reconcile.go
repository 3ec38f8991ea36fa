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

	refunds := map[string]string{}
	t.each(orders, func(o order) {
		body := object{"amount_minor": 100, "reason": "cold"}
		refunds[o.id] = decode[client.Refund](t.request(admin, "POST /orders/{order_id}/refunds", body, o.id)).RefundID
	})
	t.each(orders, func(o order) { t.step("RefundPayment", t.states[refunds[o.id]], "RefundRefused") })
	t.each(orders, func(o order) {
		ref := shop.RefundRef{OrderID: o.id, RefundID: refunds[o.id], AmountMinor: 100, Currency: "GBP"}
		t.step(shop.StepResolve, shop.Resolution{RefundRef: ref, Outcome: shop.Withdrawn})
		body := object{"outcome": shop.Withdrawn, "note": "the wrong order"}
		t.request(admin, "POST /orders/{order_id}/refunds/{refund_id}/resolve", body, o.id, ref.RefundID)
	})

	act := func(action string, body any) {
		t.each(orders, func(o order) { t.request(admin, "POST /payments/{order_id}/sandbox/"+action, body, o.id) })
	}
	act("refund", object{"amount_minor": 100})
	act("fail-refund", nil)
	act("dispute", object{"status": "open"})
	act("charge", object{"amount_minor": 100, "currency": "GBP"})
}
