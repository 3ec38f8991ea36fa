package main

import (
	"slices"
	"time"

	"orderflow/flow/auth"
	"orderflow/flow/books"
	"orderflow/internal/runtime/names"
	"orderflow/internal/runtime/statement"
	"orderflow/internal/runtime/steps"
	"orderflow/shop"
)

// eraseCustomers erases a batch of customers, each with a delivered order and a saved card.
func (t *tour) eraseCustomers() {
	orders := t.confirmOrders()
	t.courier(orders, "claim", "pickup", "complete")
	t.each(orders, func(o order) {
		t.request(o.customer, "POST /payments/setup", nil)
		t.request(o.customer, "DELETE /customers/{customer_id}", nil, o.customer.Subject)
	})
	customer := shop.CustomerRef{CustomerID: orders[0].customer.Subject}
	t.step(shop.StepErasure, customer)
	t.step(shop.StepErase, customer)
	t.undelivered = nil // that erasure has nothing left to do
}

// askEveryService plays the calls of an audit about the newest orders, and of an export of a customer.
func (t *tour) askEveryService(customer auth.Identity) {
	newest := statement.Request{IDs: t.placed[max(len(t.placed)-t.asked, 0):]}
	inputs := map[string]any{
		statement.StepState: newest, statement.StepStrays: books.Window{Since: time.Now().Add(-time.Hour), Until: time.Now()},
		names.StepExport: object{"person": customer.Subject}, names.StepExportRelated: newest,
	}
	for _, d := range t.services {
		for step, input := range inputs {
			if slices.Contains(handlers(d), step) {
				t.invoke(d.Name, step, steps.Request{Step: step, Input: encode(input)}, "")
			}
		}
	}
}
