package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"orderflow/localstack"
	"orderflow/shop/client"
)

func (b tab) placeOrder() (id string) {
	b.w.t.Helper()
	b.press("main", "Place the order")
	return b.eval(`() => new URLSearchParams(location.search).get("order")`)
}

func TestThePlaygroundTakesAnOrderToDelivered(t *testing.T) {
	w := together(t)
	b := w.openConsole(localstack.Stage)
	r := w.newRestaurant(func(r *client.Restaurant, d *client.Dish) { r.Name, d.Name = scriptName, scriptName })
	showsAsText := func(selectors ...string) {
		t.Helper()
		for _, selector := range selectors {
			b.sees(selector, scriptName)
		}
		assert.Equal(t, "0", b.eval(`() => document.querySelectorAll("main script, main img").length`))
	}

	b.visit("/playground?restaurant=" + r.id)
	showsAsText(".dish")
	b.fill(".dish input", "0")
	b.press("main", "Place the order")
	b.sees("#notice", "Choose at least one dish.")
	b.fill(".dish input", "2")
	id := b.placeOrder()

	b.press("#kitchen", "Accept")
	b.press("#kitchen", "Mark it ready")
	b.clickTwice("#courier", "Claim")
	b.sees("#courier", "The job is yours")
	assert.Equal(t, "CLAIMED", r.follow(w.admin, id).awaitJob().Status)
	assert.Equal(t, "0", b.eval(`() => document.querySelectorAll(".notice.bad").length`))
	b.press("#courier", "Pick up")
	b.press("#courier", "Hand it over")
	b.sees("#customer", "Delivered")
	b.sees("#mail", "Your order was delivered")
	showsAsText("#customer", "#kitchen", "#courier", "#mail")
	assert.Equal(t, paidOnce, r.follow(w.admin, id).money())

	b.press("main", id)
	showsAsText("#summary")
	for _, shown := range []string{"Succeeded", "CaptureAndAwaitDelivery", "OrderDelivered", "loyalty"} {
		b.sees("#timeline", shown)
	}
	b.press("#documents", "Invoice 1")
	showsAsText(".sheets")
}

func TestThePlaygroundOffersOptionsTipsPromotionsAndPickup(t *testing.T) {
	w := together(t)
	b := w.openConsole(localstack.Stage)
	r := w.newRestaurant(offeringPickup, func(r *client.Restaurant, d *client.Dish) {
		r.Name, r.Currency, d.Name = longName, "EUR", longName
		d.OptionGroups = []client.OptionGroup{
			{ID: "size", Name: "Size", Max: 1, Options: []client.DishOption{{ID: "large", Name: "Large", PriceMinor: 300}}},
			{ID: "extras", Name: "Extras", Max: 2, Options: []client.DishOption{{ID: "olives", Name: "Olives", PriceMinor: 50}, {ID: "long", Name: longName[:60]}}},
		}
	})
	try(r.staff.PutPromotion(w.ctx(), r.id, client.Promotion{Code: "TEN", PercentOff: 10})).must(w)

	b.visit("/playground?restaurant=" + r.id)
	b.fill(".groups select", "large")
	b.tick("[value=olives]")
	b.fill("[name=fulfilment]", "pickup")
	b.fill("[name=tip]", "1,50 €")
	b.fill("[name=promotion]", "eleven")
	b.press("main", "Place the order")
	b.sees("#notice", "code")
	b.holdsAtEveryWidth("playground-long")
	b.fill("[name=promotion]", "ten") // all else is as it was
	b.placeOrder()
	for _, shown := range []string{"Large, Olives", "Discount (TEN)\t−€3.00", "Tip\t€1.50", "Total\t€28.50"} {
		b.sees("#customer", shown)
	}
	b.press("#kitchen", "Accept")
	b.sees("#kitchen", "Large, Olives")
	b.press("#kitchen", "Mark it ready")
	b.press("#kitchen", "Hand it over")
	b.sees("#mail", "Your order was collected")
	b.holdsAtEveryWidth("follow-full")
}

func TestAPageAndAMailSayPlainlyWhyAnOrderWasCancelled(t *testing.T) {
	w := together(t)
	b, r := w.openConsole(localstack.Stage), w.newRestaurant()
	for _, c := range []struct{ card, press, why, money string }{
		{"declined", "", "The bank declined the card.", "Nothing was held or charged."},
		{"challenged", "Fail it", "did not approve the payment at its security check (3-D Secure).", "Nothing was held or charged."},
		{"visa", "Cancel", "cancelled from the account that placed it.", "Any hold has been released"},
	} {
		b.visit("/playground?restaurant=" + r.id)
		b.fill("[name=card]", c.card)
		id := b.placeOrder()
		if c.card == "visa" {
			b.sees("#customer", "is held on the card")
		}
		if c.press != "" {
			b.press("#customer", c.press)
		}
		b.sees("#customer", c.why)
		b.sees("#customer", c.money)
		b.sees("#mail", "Your order was cancelled")
		mail := b.eval(`() => document.querySelector("#mail pre").textContent`)
		assert.Contains(t, mail, c.why)
		assert.Contains(t, mail, "You have not been charged.")
		assert.NotContains(t, mail, "refund")

		b.press("main", id)
		b.sees("#why", c.why)
		b.sees("#money", c.money)
	}
}
