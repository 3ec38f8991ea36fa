package restaurants

import (
	"context"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/store"
	"orderflow/shop"
)

var everyRestaurant = store.Query{Index: listIndex, Partitions: []string{restaurantsPartition}}

func listRestaurants(ctx context.Context, table *store.Table, in *api.Paging) (store.Page[Restaurant], error) {
	now := table.Now()
	return api.List(ctx, table, everyRestaurant, *in, func(r *restaurant) (Restaurant, bool) { return r.viewAt(now), true })
}

func listNames(ctx context.Context, table *store.Table, in shop.NamesAfter) (store.Page[shop.RestaurantName], error) {
	return api.List(ctx, table, everyRestaurant, api.Paging{Limit: 1000, Cursor: in.Cursor}, func(r *restaurant) (shop.RestaurantName, bool) {
		return shop.RestaurantName{RestaurantID: r.RestaurantID, Name: r.Name, Address: r.Address}, true
	})
}

func readRestaurant(ctx context.Context, table *store.Table, id string) (*restaurant, error) {
	r, err := store.Read[restaurant](ctx, table, restaurantKey(id))
	if err == nil && r == nil {
		err = api.NotFound("restaurant")
	}
	return r, err
}

func getRestaurant(ctx context.Context, table *store.Table, in *shop.RestaurantPath) (Restaurant, error) {
	r, err := readRestaurant(ctx, table, string(in.RestaurantID))
	if err != nil {
		return Restaurant{}, err
	}
	return r.viewAt(table.Now()), nil
}

type restaurantInput struct {
	shop.RestaurantPath
	Body RestaurantChange
}

func putRestaurant(ctx context.Context, tx *store.Tx, in *restaurantInput) (Restaurant, error) {
	id := string(in.RestaurantID)
	var rates map[string]float64
	r, err := store.Apply(ctx, tx, restaurantKey(id), func(r *restaurant) ([]events.Event, error) {
		rates = r.TaxRates
		return store.One(r.apply(id, in.Body))
	})
	if err != nil {
		return Restaurant{}, err
	}
	return r.viewAt(tx.Now()), checkDroppedClasses(ctx, tx, rates, r)
}
