package main

import (
	"orderflow/shop"
	"orderflow/shop/documents"
)

// actAsSupport plays what the console invokes for an operator, on a confirmed order.
func (t *tour) actAsSupport() {
	act := shop.Act{OrderID: t.confirmOrders()[0].id, Operator: "ada"}
	for _, step := range []string{shop.StepPriceRefund, shop.StepRefund} {
		t.step(step, object{"order_id": act.OrderID, "operator": act.Operator, "amount_minor": 100, "reason": "cold"})
	}
	for _, step := range []string{shop.StepDescribe, shop.StepDetails, shop.StepPayment, documents.StepRead, shop.StepCancel} {
		t.step(step, act)
	}
	t.step(shop.StepNames, shop.NamesAfter{})
	t.deliver()
}
