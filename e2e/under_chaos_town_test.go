package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"orderflow/e2e/books"
	"orderflow/shop/client"
)

// The menu of a chaos run. Only the usual dish and the scarce one are counted.
const (
	drink      = "beer"
	scarceDish = "special"
	scarceCode = "FEW"    // it runs out
	commonCode = "PLENTY" // it is counted, and does not
)

var taxClasses = map[int64]string{7: "food", 19: "alcohol"}

func chaosMenu(orders int64, taxAdded bool) books.Menu {
	return books.Menu{
		Dishes:  map[string]books.Price{dishID: {Pence: dishPrice, Rate: 7}, drink: {Pence: 476, Rate: 19}, scarceDish: {Pence: 1999, Rate: 7}},
		Options: map[string]int64{"large": 305, "cheese": 99},
		Fee:     books.Price{Pence: 290, Rate: 7}, TaxAdded: taxAdded,
		Codes: map[string]books.Code{scarceCode: {Percent: 15, MaxUses: max(orders/20, 1)}, commonCode: {Pence: 333, MaxUses: orders}},
	}
}

// town is the restaurants and customers of a run. There are few of each, so that orders contend for their rows.
type town struct {
	books.Books
	w         *world
	kitchens  []restaurant // the second adds tax to its prices, and the third never answers
	customers []person
	transport *http.Transport
}

func (w *world) newTown(orders int64) *town {
	t := &town{w: w, transport: &http.Transport{MaxIdleConnsPerHost: 100}}
	w.t.Cleanup(t.transport.CloseIdleConnections)
	for i, seconds := range []int64{3600, 3600, 2} {
		t.open(chaosMenu(orders, i == 1), seconds, map[string]int64{dishID: 3 * orders, scarceDish: orders / 40})
	}
	for range orders/5 + 1 { // they take turns, so none reaches maxOpenOrders
		t.customers = append(t.customers, w.newCustomer())
	}
	return t
}

func (t *town) open(menu books.Menu, answersWithin int64, stock map[string]int64) {
	w := t.w
	r := w.newRestaurant(acceptWithin(answersWithin), offeringPickup, func(r *client.Restaurant, usual *client.Dish) {
		r.TaxRates, r.PricesIncludeTax, r.PrepMinutes = map[string]float64{}, new(!menu.TaxAdded), 1
		for rate, class := range taxClasses {
			r.TaxRates[class] = float64(rate)
		}
		r.DeliveryFeeMinor, r.DeliveryTaxClass = menu.Fee.Pence, taxClasses[menu.Fee.Rate]
		usual.TaxClass, usual.OptionGroups = taxClasses[menu.Dishes[dishID].Rate], []client.OptionGroup{{ID: "extras", Name: "Extras", Max: 3}}
		for id, price := range menu.Options {
			usual.OptionGroups[0].Options = append(usual.OptionGroups[0].Options, client.DishOption{ID: id, Name: id, PriceMinor: price})
		}
	})
	for _, id := range []string{drink, scarceDish} {
		price := menu.Dishes[id]
		try(r.staff.PutDish(w.ctx(), r.id, client.Dish{DishID: id, Name: id, PriceMinor: price.Pence, TaxClass: taxClasses[price.Rate]})).must(w)
	}
	for dish, portions := range stock {
		require.NoError(w.t, r.staff.SetStock(w.ctx(), r.id, dish, portions))
	}
	for name, code := range menu.Codes {
		promotion := client.Promotion{Code: name, PercentOff: float64(code.Percent), AmountOffMinor: code.Pence, MaxUses: code.MaxUses}
		try(r.staff.PutPromotion(w.ctx(), r.id, promotion)).must(w)
	}
	rest := r.checkout(client.CardVisa)
	rest.Items = []client.Line{{DishID: drink, Qty: 1}, {DishID: scarceDish, Qty: 1}}
	require.NoError(w.t, r.staff.AwaitMenu(w.ctx(), rest))
	t.kitchens, t.Restaurants = append(t.kitchens, r), append(t.Restaurants, &books.Restaurant{ID: r.id, Menu: menu, Opening: stock})
}

// basket is the usual dish with any options, and then a drink or the script's dish. Some have a tip, and some a code.
func (r restaurant) basket(random *rand.Rand, s script) client.Checkout {
	c := r.checkout(cmp.Or(s.card, client.CardVisa))
	if s.pickup {
		c = r.pickup()
	}
	extras := [][]client.Choice{nil, {{OptionID: "large"}}, {{OptionID: "large"}, {OptionID: "cheese", Qty: 2}}}
	c.Items = []client.Line{{DishID: dishID, Qty: 1 + random.Int64N(3), Options: extras[random.IntN(3)]}, {DishID: drink, Qty: 1 + random.Int64N(2)}}
	if s.extra != "" {
		c.Items[1] = client.Line{DishID: s.extra, Qty: 1}
	}
	c.TipMinor, c.PromoCode = random.Int64N(2)*(50+random.Int64N(400)), cmp.Or(s.code, []string{"", commonCode}[random.IntN(2)])
	if s.lavish {
		c.Items[0].Options, c.TipMinor, c.PromoCode = extras[2], 275, commonCode
	}
	return c
}

// prepare makes all of an order's random choices, and returns what places and plays it.
func (t *town) prepare(random *rand.Rand, s script, storm *storm) func() error {
	at, customer := random.IntN(2), t.customers[len(t.Orders)%len(t.customers)]
	if s.asleep {
		at = 2
	} else if s.extra != "" || s.code != "" { // all who want what is scarce compete for it
		at = 0
	}
	r, menu := t.kitchens[at], t.Restaurants[at].Menu
	checkout := r.basket(random, s)
	o := &books.Order{Customer: customer.Subject, Restaurant: r.id, Lines: checkout.Items, Endings: s.endings}
	t.Orders = append(t.Orders, o)

	patient := &http.Client{Transport: &reader{news: &storm.news, next: t.transport}, Timeout: time.Minute}
	paced := func(p person) client.Client {
		p.HTTP = patient
		return p.Client
	}
	c := &cast{
		Order: o, customer: paced(customer), staff: paced(r.staff), admin: paced(t.w.admin),
		courier: paced(t.w.newCourier()), idler: paced(t.w.newCourier()),
		storm: storm, hesitation: time.Duration(random.Int64N(int64(4 * time.Second))),
	}
	submits := 1 + random.IntN(2)
	return func() error {
		if s.ahead > 0 {
			checkout.ScheduledFor = time.Now().Add(s.ahead).UTC().Truncate(time.Second)
		}
		err := c.place(t.w.t.Context(), checkout, submits)
		if checkout.PromoCode == scarceCode && client.HasCode(err, "invalid_promo_code") {
			o.Refused, checkout.PromoCode = scarceCode, ""
			err = c.place(t.w.t.Context(), checkout, submits)
		}
		if o.Bill = menu.Bill(checkout, checkout.PromoCode); err == nil {
			o.Total = o.Bill.Total()
			err = c.play(t.w.t.Context(), s.acts)
		}
		if err != nil {
			return fmt.Errorf("order %s, of which %v is expected: %w", o.ID, o.Endings, err)
		}
		return nil
	}
}

// place submits a checkout some times at once, with one key. Each must get the same answer.
func (c *cast) place(ctx context.Context, checkout client.Checkout, submits int) error {
	key := newID("key")
	checkout.PromoCode = strings.ToLower(checkout.PromoCode)
	replies := atOnce(submits, func(int) (client.Order, error) { return c.customer.PlaceOrder(ctx, key, checkout) })
	first, last := replies[0], replies[submits-1]
	if c.placed, c.ID = first.value, cmp.Or(first.value.OrderID, last.value.OrderID); first.value.OrderID != last.value.OrderID {
		return fmt.Errorf("one key got the orders %q and %q: %s", first.value.OrderID, last.value.OrderID, fmt.Sprint(errors.Join(first.err, last.err)))
	}
	return first.err
}
