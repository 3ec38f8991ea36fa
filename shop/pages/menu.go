package pages

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"orderflow/events"
	"orderflow/flow/console"
	"orderflow/shop/client"
	"orderflow/shop/play"
	"orderflow/shop/typed"
)

var cards = []console.Choice[string]{
	{Key: "visa", Label: "A card that works", Value: client.CardVisa},
	{Key: "declined", Label: "A card that is declined", Value: client.CardDeclined},
	{Key: "challenged", Label: "A card that asks for 3-D Secure", Value: client.CardChallenged},
	{Key: "closed", Label: "A card whose refunds get stuck", Value: client.CardRefundFails},
}

// menuPage is the playground's checkout.
type menuPage struct {
	Restaurants []client.Restaurant
	Restaurant  client.Restaurant
	Dishes      []client.Dish
	Promotions  []client.Promotion
	Cards       []console.Choice[string]
	Typed       url.Values
}

// Chose reports whether an option of a dish was chosen when the form was last sent.
func (p *menuPage) Chose(dishID, optionID string) bool {
	return slices.Contains(p.Typed["options."+dishID], optionID)
}

// OffersPickup reports whether the restaurant's customers may collect.
func (p *menuPage) OffersPickup() bool { return p.Restaurant.Pickup != nil && *p.Restaurant.Pickup }

func isOff(flag *bool) bool { return flag != nil && !*flag }

func menu(ctx context.Context, r console.Request) (console.Reply, error) {
	page := &menuPage{Cards: cards, Typed: r.Typed}
	answer := console.Reply{Title: "Playground", Template: "menu.html", Data: page}
	admin, err := as(r, playAdmin)
	if err != nil {
		return answer, err
	}
	restaurants, err := admin.Restaurants(ctx)
	page.Restaurants = slices.DeleteFunc(restaurants, func(one client.Restaurant) bool { return isOff(one.Open) })
	if err != nil || len(page.Restaurants) == 0 {
		return answer, err
	}
	page.Restaurant = page.Restaurants[0]
	// One that was only just made may not be listed yet.
	if id := r.Field("restaurant"); id != "" {
		if page.Restaurant, err = admin.Restaurant(ctx, id); err != nil {
			return answer, err
		}
	}
	dishes, err1 := admin.Dishes(ctx, page.Restaurant.RestaurantID)
	promotions, err2 := admin.Promotions(ctx, page.Restaurant.RestaurantID)
	page.Dishes, page.Promotions = slices.DeleteFunc(dishes, func(dish client.Dish) bool { return isOff(dish.Available) }), promotions
	if len(page.Dishes) > 0 && page.Typed == nil {
		page.Typed = url.Values{"qty." + page.Dishes[0].DishID: {"2"}}
	}
	return answer, cmp.Or(err1, err2)
}

func loadSample(ctx context.Context, r console.Request) (console.Reply, error) {
	admin, err := as(r, playAdmin)
	if err != nil {
		return console.Reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	id, err := play.LoadSample(ctx, admin)
	return console.Reply{Location: "/playground?restaurant=" + url.QueryEscape(id)}, err
}

func placeOrder(ctx context.Context, r console.Request) (console.Reply, error) {
	checkout, err := readCheckout(r)
	if err != nil {
		return console.Reply{}, err
	}
	customer, err := as(r, playCustomer)
	if err != nil {
		return console.Reply{}, err
	}
	placed, err := customer.PlaceOrder(ctx, r.Key, checkout)
	return console.Reply{Location: followAddress(placed.OrderID)}, err
}

func readCheckout(r console.Request) (checkout client.Checkout, err error) {
	checkout = client.Checkout{
		RestaurantID: r.Field("restaurant"), PaymentMethod: console.Choose(cards, r.Field("card")).Value, PromoCode: r.Field("promotion"),
		Fulfilment: events.Fulfilment(r.Field("fulfilment")), Name: "Ada Example", Phone: "020 7946 0000",
	}
	if checkout.Fulfilment != events.ByPickup {
		checkout.DeliveryAddress = "1 Example Street, London"
	}
	if tip := r.Field("tip"); tip != "" {
		if checkout.TipMinor, err = typed.Amount(tip, r.Field("currency")); err != nil {
			return checkout, refuse("the tip %v", err)
		}
	}
	for _, dishID := range r.PostForm["dish"] {
		line := client.Line{DishID: dishID}
		if line.Qty, err = portions(r, "qty."+dishID); err != nil {
			return checkout, err
		}
		for _, optionID := range r.PostForm["options."+dishID] {
			if optionID != "" {
				line.Options = append(line.Options, client.Choice{OptionID: optionID})
			}
		}
		if line.Qty > 0 {
			checkout.Items = append(checkout.Items, line)
		} else if len(line.Options) > 0 {
			return checkout, refuse("a dish has options chosen, but no portions")
		}
	}
	if len(checkout.Items) == 0 {
		return checkout, refuse("choose at least one dish")
	}
	return checkout, nil
}
