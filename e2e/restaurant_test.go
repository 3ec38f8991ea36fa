package e2e

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/functions/payments/sandbox"
	"orderflow/shop"
	"orderflow/shop/client"
)

// The usual order is two of one dish, and the fee.
const (
	dishID     = "d-5"
	dishPrice  = 1150
	usualQty   = 2
	usualTotal = 2450
)

// restaurant is one of a test's own, with one unlimited dish.
type restaurant struct {
	w     *world
	id    string
	staff person
}

// newRestaurant returns once orders can be placed.
func (w *world) newRestaurant(changes ...func(*client.Restaurant, *client.Dish)) restaurant {
	w.t.Helper()
	details := client.Restaurant{
		RestaurantID: newID("res"), Name: "Trattoria Esempio", Address: "31 Sample Road, London", Currency: "GBP", DeliveryFeeMinor: 150,
		TimeZone: "Europe/London", AcceptWithinSeconds: 3600, LegalName: "Esempio Ltd", TaxID: "GB000000000", TaxRateBps: 2000,
	}
	dish := client.Dish{DishID: dishID, Name: "Margherita", PriceMinor: dishPrice}
	for _, change := range changes {
		change(&details, &dish)
	}
	r := restaurant{w, details.RestaurantID, w.newPerson("staff", shop.RoleRestaurant(details.RestaurantID))}
	try(r.staff.PutRestaurant(w.ctx(), details)).must(w)
	try(r.staff.PutDish(w.ctx(), r.id, dish)).must(w)
	require.NoError(w.t, r.staff.AwaitMenu(w.ctx(), r.checkout(client.CardVisa)))
	return r
}

func acceptWithin(seconds int64) func(*client.Restaurant, *client.Dish) {
	return func(r *client.Restaurant, _ *client.Dish) { r.AcceptWithinSeconds = seconds }
}

func offeringPickup(r *client.Restaurant, _ *client.Dish) { r.Pickup = new(true) }

func (r restaurant) withStock(portions int64) restaurant {
	r.w.t.Helper()
	require.NoError(r.w.t, r.staff.SetStock(r.w.ctx(), r.id, dishID, portions))
	return r
}

func (r restaurant) stock() int64 {
	r.w.t.Helper()
	return try(r.staff.Stock(r.w.ctx(), r.id, dishID)).must(r.w)
}

// checkout asks for the usual order.
func (r restaurant) checkout(card string) client.Checkout {
	return client.Checkout{
		RestaurantID: r.id, Items: []client.Line{{DishID: dishID, Qty: usualQty}},
		PaymentMethod: card, DeliveryAddress: "1 Example Street, London",
	}
}

// pickup asks for the usual order, to be collected.
func (r restaurant) pickup() client.Checkout {
	c := r.checkout(client.CardVisa)
	c.Fulfilment, c.DeliveryAddress = events.ByPickup, ""
	return c
}

// order is a placed order, with the people who move it on. Its steps return it, so that they can be chained.
type order struct {
	restaurant        restaurant
	w                 *world
	id                string
	customer, courier person
}

// place places the usual order for a new customer.
func (r restaurant) place(card string) order {
	r.w.t.Helper()
	return r.placeAs(r.w.newCustomer(), r.checkout(card))
}

func (r restaurant) placeAs(customer person, checkout client.Checkout) order {
	r.w.t.Helper()
	return r.follow(customer, try(customer.PlaceOrder(r.w.ctx(), newID("key"), checkout)).must(r.w).OrderID)
}

// follow is for an order that the test placed in its own way.
func (r restaurant) follow(customer person, id string) order {
	return order{restaurant: r, w: r.w, id: id, customer: customer, courier: r.w.newCourier()}
}

// await fails at once if the order ends in another status.
func (o order) await(statuses ...string) client.Order {
	o.w.t.Helper()
	return try(o.customer.AwaitOrder(o.w.ctx(), o.id, statuses...)).must(o.w)
}

func (o order) awaitTicket(statuses ...string) client.Ticket {
	o.w.t.Helper()
	return try(o.restaurant.staff.AwaitTicket(o.w.ctx(), o.restaurant.id, o.id, statuses...)).must(o.w)
}

func (o order) awaitJob(statuses ...string) client.Job {
	o.w.t.Helper()
	return try(o.w.admin.AwaitJob(o.w.ctx(), o.id, statuses...)).must(o.w)
}

func (o order) awaitPayment(statuses ...string) client.Payment {
	o.w.t.Helper()
	return try(o.customer.AwaitPayment(o.w.ctx(), o.id, statuses...)).must(o.w)
}

func (o order) awaitInvoice(creditNotes int) client.Invoice {
	o.w.t.Helper()
	return try(o.customer.AwaitInvoice(o.w.ctx(), o.id, creditNotes)).must(o.w)
}

// cook waits for the ticket, and acts on it as the kitchen.
func (o order) cook(actions ...client.TicketAction) order {
	o.w.t.Helper()
	o.awaitTicket()
	for _, action := range actions {
		if action == client.Collect || action == client.NoShow { // the kitchen hears of the payment after the order does
			o.awaitTicket("CONFIRMED", "READY")
		}
		try(o.restaurant.staff.ActOnTicket(o.w.ctx(), o.restaurant.id, o.id, action)).must(o.w)
	}
	return o
}

// ride waits for the job, and acts on it as the order's courier.
func (o order) ride(actions ...client.JobAction) order {
	o.w.t.Helper()
	o.awaitJob()
	for _, action := range actions {
		try(o.courier.ActOnJob(o.w.ctx(), o.id, action)).must(o.w)
	}
	return o
}

// confirm takes a placed order to CONFIRMED.
func (o order) confirm() order {
	o.w.t.Helper()
	o.cook(client.Accept).await(client.Confirmed)
	return o
}

// deliver takes a placed or confirmed order to DELIVERED.
func (o order) deliver() order {
	o.w.t.Helper()
	o.cook(client.Accept).ride(client.Claim, client.PickUp, client.Complete).await(client.Delivered)
	return o
}

// endsCancelled waits for the whole compensation, refunds too, and checks that the provider holds and keeps nothing.
func (o order) endsCancelled(reasons ...events.CancelReason) sandbox.Totals {
	o.w.t.Helper()
	assert.Contains(o.w.t, reasons, o.await(client.Cancelled).CancelReason)
	o.awaitWorkflow()
	money := o.money()
	assert.Zero(o.w.t, money.HeldMinor, "still held")
	if money.CapturedMinor > 0 {
		o.awaitRefunded(money.CapturedMinor)
		money = o.money()
	}
	assert.Equal(o.w.t, money.CapturedMinor, money.RefundedMinor, "captured, but not refunded")
	return money
}
