package main

import (
	"crypto/rand"
	"fmt"
	"maps"

	"orderflow/events"
	"orderflow/flow/auth"
	"orderflow/flow/event"
	"orderflow/flow/workflow"
	"orderflow/internal/ops/auditor"
	"orderflow/shop"
	"orderflow/shop/client"
)

// scale is the size of a tour's inputs.
type scale struct {
	restaurant string
	dishes     int // in an order
	batch      int // messages for a consumer
	menu       int
	history    int // orders of one customer
	stream     int // rows for the relay
	asked      int // orders that an audit or an export asks a service about
}

var (
	small = scale{restaurant: "res-small", dishes: 1, batch: 1, menu: 1, history: 1, stream: 1, asked: 1}
	large = scale{restaurant: "res-large", dishes: 50, batch: 10, menu: 1000, history: 1000, stream: 100, asked: 100}
	// These two go only along an order's usual way.
	usual = scale{restaurant: "res-usual", dishes: usualDishes, batch: 10, menu: usualDishes}
	alone = scale{restaurant: "res-alone", dishes: usualDishes, batch: 1, menu: usualDishes}

	admin   = auth.Identity{Subject: "admin", Groups: []string{auth.RoleAdmin}}
	courier = auth.Identity{Subject: "courier", Groups: []string{shop.RoleCourier}}
)

type object = map[string]any

type order struct {
	id       string
	customer auth.Identity
}

// newCustomer has an ID as long as Cognito's.
func newCustomer() auth.Identity {
	return auth.Identity{Subject: "customer-" + rand.Text() + "0", Email: "someone@example.com"}
}

func dishID(i int) string { return fmt.Sprintf("dish-%d", i) }

func dish(i int) client.Dish {
	return client.Dish{Name: fmt.Sprintf("Pizza margherita %d", i), PriceMinor: 1150}
}

var restaurant = client.Restaurant{
	Name: "Trattoria Esempio", Address: "12 Example Street, London", Currency: "GBP", DeliveryFeeMinor: 150, TimeZone: "Europe/London", TaxRateBps: 2000,
}

func checkout(restaurantID string, dishes int, card string) client.Checkout {
	c := client.Checkout{RestaurantID: restaurantID, PaymentMethod: card, DeliveryAddress: "34 Sample Road, London N1 1AA", Phone: "+442079460000"}
	for i := range dishes {
		c.Items = append(c.Items, client.Line{DishID: dishID(i), Qty: 1})
	}
	return c
}

// run plays the rare cases first, since the last recording of each handler is kept.
func (t *tour) run() *tour {
	if t.scale == small { // while the log is empty: a benchmark of its package times the auditor on long ones
		t.invoke("auditor", "a run of the healer", auditor.Request{Heal: &auditor.Healing{}}, "")
		t.invoke("auditor", "a scheduled audit", auditor.Request{}, "")
	}
	t.openRestaurant()
	if t.scale == usual {
		t.courier(t.takeShortcuts(), "claim", "pickup", "complete")
		return t
	}
	hook := t.request(admin, "POST /webhooks", object{"url": t.proxy.URL, "types": []string{"OrderConfirmed"}})
	t.withdrawJobs()
	t.migrate() // while the tables are short enough for one invocation
	regular := t.buildHistory()
	t.playEvening()
	t.passTime()
	t.askEveryService(regular)
	t.eraseCustomers()
	t.passChallengeAtStripe()
	t.actAtProvider()
	t.actAsSupport()
	t.cancelOrders()
	t.takeShortcuts()
	delivered := t.deliverOrders()[0]
	t.lookAround(delivered, regular)
	t.useBackOffice(delivered)
	t.promote()
	t.refundLines()
	t.request(admin, "DELETE /webhooks/{webhook_id}", nil, decode[object](hook)["id"].(string))
	t.replaceMenu()
	t.request(admin, "DELETE /stock/{restaurant_id}/{dish_id}", nil, t.restaurant, dishID(0))
	t.invoke("relay", "stream", streamBatch(t.log[len(t.log)-t.stream:]), "")
	return t
}

func (t *tour) openRestaurant() {
	t.request(admin, "PUT /restaurants/{restaurant_id}", restaurant, t.restaurant)
	for i := range t.menu {
		t.request(admin, "PUT /restaurants/{restaurant_id}/dishes/{dish_id}", dish(i), t.restaurant, dishID(i))
	}
	t.undelivered = t.undelivered[:1+t.dishes] // nobody orders the rest
	for i := range t.dishes {
		t.request(admin, "PUT /stock/{restaurant_id}/{dish_id}", object{"available": 1000}, t.restaurant, dishID(i))
		t.request(admin, "PUT /restaurants/{restaurant_id}/dishes/{dish_id}", client.Dish{Name: dish(i).Name, PriceMinor: 1200}, t.restaurant, dishID(i))
	}
	t.deliver()
}

func (t *tour) place(customer auth.Identity, c client.Checkout) order {
	id := decode[client.Order](t.request(customer, "POST /orders", c)).OrderID
	t.placed = append(t.placed, id)
	t.executions = append(t.executions, object{"executionArn": engine.ExecutionARN(shop.Fulfilment, id)})
	return order{id, customer}
}

// buildHistory also makes a burst, for fraud to flag.
func (t *tour) buildHistory() auth.Identity {
	const burst = 10
	regular := newCustomer()
	for range max(t.history, burst) {
		t.place(regular, checkout(t.restaurant, 1, client.CardVisa))
	}
	t.undelivered = t.undelivered[:burst]
	t.deliver()
	return regular
}

// begin takes a batch of orders, each of a new customer, through their payment step.
func (t *tour) begin(card string, refusal ...string) []order {
	return t.beginWith(checkout(t.restaurant, t.dishes, card), refusal...)
}

func (t *tour) placeBatch(c client.Checkout) (orders []order) {
	for range t.batch {
		orders = append(orders, t.place(newCustomer(), c))
	}
	t.deliver()
	return orders
}

func (t *tour) beginWith(c client.Checkout, refusal ...string) []order {
	orders := t.placeBatch(c)
	t.steps(orders, nil, "ReserveStock")
	t.each(orders, func(o order) { t.step("AuthorisePayment", t.states[o.id], refusal...) })
	return orders
}

// each moves all the orders on, so that their events are delivered together.
func (t *tour) each(orders []order, move func(order)) {
	for _, o := range orders {
		move(o)
	}
	t.deliver()
}

// steps runs steps on each order's state, after adding to that.
func (t *tour) steps(orders []order, more object, names ...string) {
	for _, name := range names {
		t.each(orders, func(o order) {
			maps.Copy(t.states[o.id], more)
			t.step(name, t.states[o.id])
		})
	}
}

func (t *tour) kitchen(orders []order, action string) {
	t.each(orders, func(o order) {
		t.request(admin, "POST /restaurants/{restaurant_id}/tickets/{order_id}/"+action, nil, t.restaurant, o.id)
	})
}

func (t *tour) courier(orders []order, actions ...string) {
	for _, action := range actions {
		t.each(orders, func(o order) { t.request(courier, "POST /deliveries/{order_id}/"+action, nil, o.id) })
	}
}

func (t *tour) cancelOrders() {
	declined := t.begin(client.CardDeclined, "PaymentDeclined")
	t.each(declined, func(o order) { t.request(o.customer, "POST /orders/{order_id}/cancel", nil, o.id) })

	rejected := t.begin(client.CardChallenged, "PaymentNeedsAction")
	t.steps(rejected, nil, "SuspendStock", "AwaitPayment")
	t.each(rejected, func(o order) {
		t.request(o.customer, "POST /payments/{order_id}/authenticate", object{"approve": true}, o.id)
	})
	t.steps(rejected, nil, "ResumeStock", "AwaitRestaurant")
	t.kitchen(rejected, "reject")
	t.steps(rejected, object{"reason": events.ReasonRestaurantRejected}, "CancelOrder", "VoidPayment", "WithdrawJob", "RuleOutPickup", "ReleaseStock", "CloseOrder")
}

// withdrawJobs plays the call that orders makes to cancel a confirmed order.
func (t *tour) withdrawJobs() {
	t.steps(t.confirmOrders(), object{"cancel_reason": events.ReasonRestaurant}, "WithdrawJob")
}

func (t *tour) confirmOrders() []order { return t.confirm(t.begin(client.CardVisa)) }

func (t *tour) confirm(orders []order) []order {
	t.steps(orders, nil, "AwaitRestaurant")
	t.kitchen(orders, "accept")
	t.steps(orders, nil, "CapturePayment", "AwaitDelivery")
	return orders
}

// takeShortcuts plays the two states of an order that meets no trouble. The other orders take each step by itself.
func (t *tour) takeShortcuts() []order {
	orders := t.placeBatch(checkout(t.restaurant, t.dishes, client.CardVisa))
	t.steps(orders, nil, "PayAndAwaitRestaurant")
	t.kitchen(orders, "accept")
	t.steps(orders, nil, "CaptureAndAwaitDelivery")
	return orders
}

func (t *tour) deliverOrders() []order {
	orders := t.confirmOrders()
	t.kitchen(orders, "ready")
	t.courier(orders, "claim", "release", "claim", "pickup")
	t.steps(orders, object{"reason": "delivery_timeout", "job": object{"picked_up": true}}, "CancelOrder") // they are only overdue
	t.courier(orders, "complete")

	var refunds []order
	var failures []event.Envelope // which only Stripe would send
	t.each(orders, func(o order) {
		refund := decode[client.Refund](t.request(admin, "POST /orders/{order_id}/refunds", object{"amount_minor": 100, "reason": "cold"}, o.id))
		payment := events.Payment{OrderRef: events.OrderRef{OrderID: o.id}, CustomerID: o.customer.Subject, AmountMinor: 100, Currency: "GBP"}
		failure := envelopeOf(events.RefundFailed{Payment: payment, RefundID: refund.RefundID, Failures: 1})
		stopped := events.RefundProgress{RefundOutcome: events.RefundOutcome{Status: events.RefundStopped}, Revision: 2}
		update := envelopeOf(events.RefundUpdated{Payment: payment, RefundID: refund.RefundID, Progress: stopped})
		refunds, failures = append(refunds, order{id: refund.RefundID}), append(failures, failure, update)
	})
	t.steps(refunds, nil, "RefundPayment", "RecordRefund")
	t.undelivered = failures
	t.deliver()
	t.step(shop.StepResend, shop.RefundRef{OrderID: orders[0].id, RefundID: refunds[0].id})
	return orders
}

// lookAround gives each caller of a list a query of their own, since recordings go by name.
func (t *tour) lookAround(o order, regular auth.Identity) {
	for _, route := range []string{"orders/{order_id}", "orders/{order_id}/refunds", "payments/{order_id}", "invoices/{order_id}", "deliveries/{order_id}"} {
		t.request(admin, "GET /"+route, nil, o.id)
	}
	for _, route := range []string{"", "/dishes", "/dishes?limit=1000", "/tickets"} {
		t.request(admin, "GET /restaurants/{restaurant_id}"+route, nil, t.restaurant)
	}
	for _, route := range []string{"restaurants", "deliveries", "fraud/flags", "webhooks", "orders", "orders?status=OUT_FOR_DELIVERY"} {
		t.request(admin, "GET /"+route, nil)
	}
	for _, query := range []string{"?limit=100", "?limit=1000", "?status=DELIVERED"} {
		t.request(regular, "GET /orders"+query, nil)
	}
	t.request(courier, "GET /deliveries?limit=100", nil)
	t.request(admin, "GET /analytics/{restaurant_id}", nil, t.restaurant)
	t.request(admin, "GET /restaurants/{restaurant_id}/tickets/{order_id}", nil, t.restaurant, o.id)
	t.request(admin, "GET /restaurants/{restaurant_id}/dishes/{dish_id}", nil, t.restaurant, dishID(0))
	t.request(admin, "GET /stock/{restaurant_id}/{dish_id}", nil, t.restaurant, dishID(0))
	t.request(o.customer, "GET /loyalty/{customer_id}", nil, o.customer.Subject)
	t.request(o.customer, "POST /payments/setup", nil)
	t.step(shop.StepFind, shop.Search{CustomerID: regular.Subject, Limit: 100})
	t.step(shop.StepIntake, object{})
	t.step(workflow.StepRetry, object{"order_id": o.id})
}
