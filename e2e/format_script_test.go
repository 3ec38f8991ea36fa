package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/stretchr/testify/require"

	"orderflow/e2e/recording"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/retry"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/runs"
	"orderflow/shop"
	"orderflow/shop/client"
	"orderflow/shop/desk"
)

// The script of a recording. An order's name is its Idempotency-Key, and says where it was left.

// recordedStock is what each restaurant had of its dish at first.
const recordedStock = 100

// regular orders often enough to be flagged. Every other customer has one order, and its name.
const regular = "regular"

func (r *recorder) openRestaurants() (pounds, yen, dinars restaurant) {
	open := func(id, details, dish string) restaurant {
		place := restaurant{r.world, id, r.named("staff-"+id, shop.RoleRestaurant(id))}
		r.request(place.staff, "PUT /restaurants/"+id, "", details)
		r.request(place.staff, "PUT /restaurants/"+id+"/dishes/"+dishID, "", dish)
		r.request(place.staff, "PUT /stock/"+id+"/"+dishID, "", fmt.Sprintf(`{"available":%d}`, recordedStock))
		require.NoError(r.t, place.staff.AwaitMenu(r.ctx(), place.checkout(client.CardVisa)))
		r.restaurants = append(r.restaurants, place)
		return place
	}
	pounds = open("trattoria", `{"name":"Trattoria Esempio","address":"31 Sample Road, London","currency":"GBP","delivery_fee_minor":150,`+
		`"time_zone":"Europe/London","accept_within_seconds":3600,"legal_name":"Esempio Ltd","tax_id":"GB000000000","tax_rate_bps":2000}`,
		`{"name":"Margherita","price_minor":1150}`)
	yen = open("Sushi.Ya", `{"name":"寿司屋 «Ωμέγα»","currency":"jpy","delivery_fee_minor":0,"time_zone":"asia/tokyo",`+
		`"accept_within_seconds":3600,"tax_rate_bps":800}`, `{"name":"Bánh mì 🥖 <b>&amp;</b>","price_minor":900}`)
	dinars = open("hurried", `{"name":"مطعم","currency":"KWD","delivery_fee_minor":500,"accept_within_seconds":5,"tax_rate_bps":550}`,
		`{"name":"Machboos","price_minor":2250}`)
	r.request(pounds.staff, "PUT /restaurants/trattoria/dishes/water", "", `{"name":"Water","price_minor":100}`)
	r.request(pounds.staff, "PUT /restaurants/trattoria/dishes/truffle", "", `{"name":"Truffle","price_minor":9000,"available":false}`)
	r.request(pounds.staff, "PUT /stock/trattoria/water", "", `{"available":0}`)
	r.request(pounds.staff, "DELETE /stock/trattoria/water", "", "")
	return pounds, yen, dinars
}

func (r *recorder) placeNamed(at restaurant, name, card string, changes ...func(*client.Checkout)) order {
	checkout, customer := at.checkout(card), name
	for _, change := range changes {
		change(&checkout)
	}
	if slices.Contains([]string{"delivered", "declined", "rejected", "cancelled-by-customer", "confirmed"}, name) {
		customer = regular
	}
	o := order{restaurant: at, w: r.world, customer: r.named(customer), courier: r.named("courier", shop.RoleCourier)}
	var placed client.Order
	require.NoError(r.t, json.Unmarshal(r.request(o.customer, "POST /orders", name, string(try(json.Marshal(checkout)).must(r.world))), &placed))
	o.id = placed.OrderID
	r.orders = append(r.orders, o)
	return o
}

func (r *recorder) refund(o order, key string, minor int64) string {
	var asked client.Refund
	body := fmt.Sprintf(`{"reason":"It was cold","amount_minor":%d}`, minor)
	require.NoError(r.t, json.Unmarshal(r.request(r.admin, "POST /orders/"+o.id+"/refunds", key, body), &asked))
	return asked.RefundID
}

func (r *recorder) cancel(o order, by person) { r.request(by, "POST /orders/"+o.id+"/cancel", "", "") }

func tooMany(c *client.Checkout) { c.Items[0].Qty = recordedStock + 1 }

func withEveryField(c *client.Checkout) {
	c.Items = []client.Line{{DishID: "water", Qty: 1}, {DishID: dishID, Qty: 1}, {DishID: dishID, Qty: 1}}
	c.DeliveryAddress, c.Phone, c.Note = "ul. Żółta 5,  東京都", "+44 20 7946 0000", "Cafe\u0301, \"sans\" noix\nすみません"
	c.ExpectedTotalMinor = new(int64(usualTotal + 100))
}

func (r *recorder) play() {
	r.request(r.admin, "POST /webhooks", "", fmt.Sprintf(`{"url":%q,"types":["OrderDelivered","OrderCancelled"]}`, r.endpoint.URL))
	var removed struct{ ID string }
	added := r.request(r.admin, "POST /webhooks", "", fmt.Sprintf(`{"url":%q,"types":["*"]}`, r.endpoint.URL+"/removed"))
	require.NoError(r.t, json.Unmarshal(added, &removed))
	r.request(r.admin, "DELETE /webhooks/"+removed.ID, "", "")
	r.request(r.named(regular), "POST /payments/setup", "", "")
	for _, paused := range []bool{true, false} {
		try(desk.SetIntake(r.ctx(), r.deployed(), paused)).must(r.world)
	}
	pounds, yen, dinars := r.openRestaurants()
	r.endOrders(pounds, yen, dinars)
	r.leaveOrdersWaiting(pounds, yen)
	r.parkMessages(pounds)
	try(audit.Scheduled(r.ctx(), r.ledger())).must(r.world)
	r.leaveWorkUndone(pounds, yen)
}

func (r *recorder) endOrders(pounds, yen, dinars restaurant) {
	r.placeNamed(dinars, "restaurant-timed-out", client.CardVisa).awaitWorkflow()
	r.request(dinars.staff, "PUT /restaurants/hurried", "", `{"name":"مطعم","currency":"KWD","delivery_fee_minor":500,"accept_within_seconds":3600}`)
	r.placeNamed(pounds, "delivered", client.CardVisa, withEveryField).deliver()
	r.placeNamed(pounds, "declined", client.CardDeclined).awaitWorkflow()
	r.placeNamed(pounds, "out-of-stock", client.CardVisa, tooMany).awaitWorkflow()
	r.placeNamed(yen, "rejected", client.CardVisa).cook(client.Reject).awaitWorkflow()

	o := r.placeNamed(pounds, "cancelled-by-customer", client.CardVisa)
	o.awaitTicket()
	r.cancel(o, o.customer)
	o.awaitWorkflow()

	o = r.placeNamed(pounds, "cancelled-by-restaurant", client.CardVisa).confirm()
	r.cancel(o, pounds.staff)
	o.awaitWorkflow()
	o.awaitInvoice(1)

	o = r.placeNamed(dinars, "partly-refunded", client.CardVisa).deliver()
	r.refund(o, "first", 1500)
	o.awaitInvoice(1)
}

func (r *recorder) leaveOrdersWaiting(pounds, yen restaurant) {
	r.placeNamed(pounds, "challenged", client.CardChallenged).awaitToken("payment")
	r.placeNamed(pounds, "challenged-too-long", client.CardChallenged).awaitToken("payment")
	r.placeNamed(yen, "ticket", client.CardVisa).awaitTicket()
	r.placeNamed(pounds, "ticket-to-reject", client.CardVisa).awaitTicket()
	r.placeNamed(pounds, "ticket-too-long", client.CardVisa).awaitTicket()
	r.placeNamed(pounds, "ticket-with-lapsed-hold", client.CardCaptureFails).awaitTicket()
	r.placeNamed(pounds, "confirmed", client.CardVisa).confirm().cook(client.MarkReady).ride(client.Claim)
	r.placeNamed(yen, "confirmed-too-long", client.CardVisa).confirm().ride(client.Claim, client.Release)
	r.placeNamed(pounds, "out-too-long", client.CardVisa).confirm().ride(client.Claim, client.PickUp).await(client.OutForDelivery)
	r.placeNamed(pounds, "out-to-cancel", client.CardVisa).confirm().ride(client.Claim, client.PickUp).await(client.OutForDelivery)

	stuck, retried := r.placeNamed(pounds, "stuck", client.CardVisa).confirm(), r.placeNamed(pounds, "retried", client.CardVisa)
	retried.awaitTicket()
	r.stop(shop.Fulfilment, stuck.id)
	r.stop(shop.Fulfilment, retried.id)
	eventually(r.world, func(ctx context.Context) ([]string, error) {
		return retry.Run(ctx, r.ledger(), retried.id)[0].Started, nil
	}, func(started []string) bool { return len(started) > 0 })
	r.awaitState(shop.Fulfilment, runs.Name(retried.id, 1), "PayAndAwaitRestaurant")
}

// parkMessages spoils three deliveries on their way to loyalty, and lets webhooks run out of attempts on them.
func (r *recorder) parkMessages(pounds restaurant) {
	r.settle()
	r.switchQueues(false, "loyalty", "webhooks")
	ids := map[string]string{}
	for _, name := range []string{"points-parked", "points-edited", "points-discarded"} {
		ids[name] = r.logged("orders", r.placeNamed(pounds, name, client.CardVisa).deliver().id, "OrderDelivered")[0].ID
	}
	r.settle("loyalty", "webhooks")
	for _, m := range r.take(r.service("loyalty").QueueURL) {
		r.enqueue("loyalty", strings.Replace(m.Body, "GBP", "pounds", 1))
	}
	r.receiveAgain("webhooks", consumer.MaxAttempts-1)
	r.Sent = r.hooked(r.endpoint)
	r.endpointDown.Store(true)
	r.switchQueues(true, "loyalty", "webhooks")
	for _, id := range ids {
		r.awaitMarker("loyalty", id, consumer.Parked)
		r.awaitMarker("webhooks", id, consumer.Parked)
	}

	loyalty := try(dlq.Of(r.ledger(), "loyalty")).must(r.world)
	on := func(name string) dlq.Action {
		return dlq.Action{Selection: dlq.Selection{IDs: []string{ids[name]}}, By: "operator"}
	}
	try(loyalty.Edit(r.ctx(), on("points-edited"), try(dlq.Assign("data.currency=GBP")).must(r.world))).must(r.world)
	try(loyalty.Discard(r.ctx(), on("points-discarded"))).must(r.world)
}

// leaveWorkUndone stops the subscribers and then the functions, one after another, with work on its way to each.
func (r *recorder) leaveWorkUndone(pounds, yen restaurant) {
	ticket := func(at restaurant, name string) order {
		o := r.placeNamed(at, name, client.CardVisa)
		o.awaitTicket()
		return o
	}
	confirmed, accepted, answered := ticket(pounds, "confirmed-unheard"), ticket(pounds, "accepted"), ticket(yen, "answer-queued")
	cancelling := ticket(pounds, "cancelling")
	owed := r.placeNamed(yen, "refunds-owed", client.CardVisa).confirm().ride(client.Claim, client.PickUp)
	r.settle()

	r.switchQueues(false, "restaurants", "delivery", "invoicing", "loyalty", "notifications", "analytics", "fraud")
	owed.ride(client.Complete).await(client.Delivered)
	delivered := r.logged("orders", owed.id, "OrderDelivered")[0].ID
	eventually(r.world, func(context.Context) ([]recording.Row, error) { return r.rowsOf("webhooks"), nil }, func(rows []recording.Row) bool {
		return slices.ContainsFunc(rows, func(row recording.Row) bool {
			return strings.Contains(row.Text("pk"), delivered) && row.Text("state") == string(consumer.Pending) && row.Text("error") != ""
		})
	})
	r.switchQueues(false, "webhooks")
	confirmed.confirm()
	r.awaitDepth(r.service("invoicing").QueueURL, 1)
	r.receiveAgain("invoicing", consumer.MaxReceiveCount+1) // so the queue itself moves it to the DLQ
	r.refund(owed, "unheard", 400)
	owed.awaitRefunded(400)

	r.throttle("payments")
	accepted.cook(client.Accept)
	r.cancel(cancelling, cancelling.customer)
	r.awaitState(shop.Fulfilment, accepted.id, "CapturePayment")
	r.awaitState(shop.Fulfilment, cancelling.id, "VoidPayment")
	r.awaitState(shop.Refund, r.refund(owed, "running", 300), "RefundPayment")
	r.awaitState(shop.Fulfilment, r.placeNamed(pounds, "authorising-to-decline", client.CardDeclined).id, "AuthorisePayment")
	r.throttle("inventory")
	r.awaitState(shop.Fulfilment, r.placeNamed(pounds, "reserving", client.CardChallenged).id, "ReserveStock")
	r.awaitState(shop.Fulfilment, r.placeNamed(pounds, "reserving-too-many", client.CardVisa, tooMany).id, "ReserveStock")

	r.awaitIdle("orders")
	r.switchQueues(false, "orders")
	r.placeNamed(pounds, "unstarted", client.CardVisa)
	answered.cook(client.Accept)
	r.refund(owed, "queued", 200)
	r.request(pounds.staff, "PUT /restaurants/trattoria/dishes/water", "", `{"name":"Water","price_minor":120}`)
}

func (r *recorder) throttle(service string) {
	function := new(r.service(service).Function)
	try(r.lambda().PutFunctionConcurrency(r.ctx(), &lambda.PutFunctionConcurrencyInput{
		FunctionName: function, ReservedConcurrentExecutions: new(int32(0)),
	})).must(r.world)
	r.throttled = append(r.throttled, function)
}
