package main

import "orderflow/shop/documents"

func (t *tour) useBackOffice(o order) {
	for _, list := range []string{
		"orders?email=someone@example.com", "orders?phone=02079460000", "orders?from=2020-01-01",
		"invoices", "invoices?restaurant_id=" + t.restaurant, "invoices?format=csv",
	} {
		t.request(admin, "GET /"+list, nil)
	}
	t.request(admin, "GET /invoices/{order_id}?format=html", nil, o.id)
	t.step(documents.StepList, documents.Search{Limit: documents.MaxPage})

	t.request(admin, "PUT /settlements/{restaurant_id}/terms", object{"commission_percent": 10}, t.restaurant)
	t.request(admin, "POST /settlements/{restaurant_id}/close", nil, t.restaurant)
	for _, route := range []string{"", "/terms"} {
		t.request(admin, "GET /settlements/{restaurant_id}"+route, nil, t.restaurant)
	}
	t.request(admin, "GET /settlements/{restaurant_id}/statements/{number}/orders", nil, t.restaurant, "1")
	t.deliver()
}
