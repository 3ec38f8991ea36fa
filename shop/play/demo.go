package play

import (
	"cmp"
	"context"

	"orderflow/events"
	"orderflow/flow/stage"
	"orderflow/shop"
	"orderflow/shop/client"
)

var (
	sampleRestaurant = client.Restaurant{
		RestaurantID: "res-31", Name: "Trattoria Esempio", Address: "31 Sample Road, London", Open: new(true),
		Currency: "GBP", DeliveryFeeMinor: 150, TimeZone: "Europe/London", AcceptWithinSeconds: 600,
		LegalName: "Esempio Ltd", TaxID: "GB000000000", TaxRateBps: 2000,
		Pickup: new(true), PricesIncludeTax: new(true), Hours: []events.Span{}, ClosedOn: []string{}, Zones: []events.Zone{},
	}
	sampleDishes = []client.Dish{
		{DishID: "d-5", Name: "Margherita", PriceMinor: 1150, Available: new(true), OptionGroups: []client.OptionGroup{
			{ID: "size", Name: "Size", Max: 1, Options: []client.DishOption{{ID: "large", Name: "Large", PriceMinor: 300}}},
			{ID: "extras", Name: "Extras", Max: 3, Options: []client.DishOption{
				{ID: "buffalo", Name: "Buffalo mozzarella", PriceMinor: 200}, {ID: "olives", Name: "Olives", PriceMinor: 100}, {ID: "chilli", Name: "Chilli oil"},
			}},
		}},
		{DishID: "d-6", Name: "Risotto ai funghi", PriceMinor: 1400, Available: new(true)},
		{DishID: "d-7", Name: "Tiramisù", PriceMinor: 650, Available: new(true)},
	}
	samplePromotion = client.Promotion{Code: "WELCOME10", PercentOff: 10}
	scenes          = []struct {
		name, summary, customerID, card string
		plot                            plot
	}{
		{"delivered", "The card is held, the kitchen accepts, the money is taken and a courier delivers.", "cus-200", client.CardVisa, cast.delivered},
		{"declined", "The card is declined, so the kitchen never hears of the order.", "cus-201", client.CardDeclined, cast.declined},
		{"rejected", "The kitchen says no, so the hold on the card is released.", "cus-202", client.CardVisa, cast.rejected},
	}
)

// Demo loads the sample menu, or puts it back as it was, and plays a delivered, a declined and a rejected order.
func Demo(ctx context.Context, s *stage.Stage, step Step) ([]Story, error) {
	kitchen, err1 := s.As("chef", shop.RoleRestaurant(sampleRestaurant.RestaurantID))
	courier, err2 := s.As("cou-7", shop.RoleCourier)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	c := cast{kitchen: client.Client(kitchen), courier: client.Client(courier), stage: s}
	if err := step("Loading the sample menu", func() error { return c.loadSample(ctx) }); err != nil {
		return nil, err
	}
	stories := make([]Story, len(scenes))
	for i, scene := range scenes {
		customer, err := s.As(scene.customerID)
		if err != nil {
			return nil, err
		}
		c.customer, stories[i] = client.Client(customer), Story{Name: scene.name, Summary: scene.summary}
		checkout := checkoutOf(sampleRestaurant, sampleDishes[0], 2, scene.card)
		if err := step("Playing a "+scene.name+" order", func() error { return c.play(ctx, &stories[i], checkout, scene.plot) }); err != nil {
			return nil, err
		}
	}
	return stories, nil
}

// LoadSample loads the sample menu as an admin, and returns its restaurant's ID once orders can be placed.
func LoadSample(ctx context.Context, admin client.Client) (string, error) {
	if err := (cast{kitchen: admin}).loadSample(ctx); err != nil {
		return "", err
	}
	checkout := checkoutOf(sampleRestaurant, sampleDishes[0], 1, client.CardVisa)
	for _, dish := range sampleDishes[1:] {
		checkout.Items = append(checkout.Items, client.Line{DishID: dish.DishID, Qty: 1})
	}
	return sampleRestaurant.RestaurantID, admin.AwaitMenu(ctx, checkout)
}

func (c cast) loadSample(ctx context.Context) error {
	if err := c.kitchen.DeleteStock(ctx, sampleRestaurant.RestaurantID, sampleDishes[0].DishID); err != nil {
		return err
	}
	if _, err := c.kitchen.PutPromotion(ctx, sampleRestaurant.RestaurantID, samplePromotion); err != nil {
		return err
	}
	return c.putMenu(ctx, sampleRestaurant, sampleDishes...)
}

func (c cast) putMenu(ctx context.Context, restaurant client.Restaurant, dishes ...client.Dish) error {
	_, err := c.kitchen.PutRestaurant(ctx, restaurant)
	for _, dish := range dishes {
		if err == nil {
			_, err = c.kitchen.PutDish(ctx, restaurant.RestaurantID, dish)
		}
	}
	return err
}

func checkoutOf(restaurant client.Restaurant, dish client.Dish, qty int64, card string) client.Checkout {
	return client.Checkout{
		RestaurantID: restaurant.RestaurantID, Items: []client.Line{{DishID: dish.DishID, Qty: qty}}, PaymentMethod: card,
		DeliveryAddress: "1 Example Street, London", ExpectedTotalMinor: new(qty*dish.PriceMinor + restaurant.DeliveryFeeMinor),
	}
}
