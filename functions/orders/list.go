package orders

import (
	"context"
	"fmt"
	"slices"

	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/shop"
	"orderflow/shop/period"
)

type listInput struct {
	api.Paging
	CustomerID   string `query:"customer_id" maxLength:"255" doc:"Only an admin may name another customer."`
	RestaurantID api.ID `query:"restaurant_id" doc:"Its staff and admins get all its orders, and anyone else their own there."`
	api.StatusFilter
	Email string `query:"email" maxLength:"400" doc:"For an admin: the customer's verified mail address, in any letter case."`
	Phone string `query:"phone" maxLength:"100" doc:"For an admin: the order's number, however it is spaced, with or without its country code."`
	From  string `query:"from" maxLength:"40" doc:"Placed at or after this date, month or instant. It is in UTC unless it names an offset." example:"2027-01-08"`
	To    string `query:"to" maxLength:"40" doc:"As from. All of a date or a month is included." example:"2027-01-31"`
}

// list shows an admin every order, staff those of their restaurant if they name it, and anyone else their own.
func list(ctx context.Context, tx *store.Tx, in *listInput) (store.Page[orderView], error) {
	caller, customerID, restaurantID := auth.Caller(ctx), in.CustomerID, string(in.RestaurantID)
	if (in.Email != "" || in.Phone != "") && !caller.IsAdmin() {
		return store.Page[orderView]{}, api.Forbidden("only an admin may search by email or phone")
	}
	if customerID == "" && !shop.Runs(caller, restaurantID) {
		customerID = caller.Subject
	}
	if customerID != "" && !caller.Reads(customerID) {
		return store.Page[orderView]{}, api.Forbidden("only an admin may list another customer's orders").At("customer_id")
	}
	search := shop.Search{
		CustomerID: customerID, RestaurantID: restaurantID, Status: in.Status,
		Email: in.Email, Phone: in.Phone, From: in.From, To: in.To, Limit: in.Limit, Cursor: in.Cursor,
	}
	return find(ctx, tx.Table(), search, func(o *order) orderView { return o.viewFor(caller) })
}

func find[V any](ctx context.Context, table *store.Table, search shop.Search, view func(*order) V) (store.Page[V], error) {
	wanted, err := api.Statuses(search.Status, statuses)
	if err != nil {
		return store.Page[V]{}, err
	}
	typed, err := search.Criteria()
	if err != nil {
		return store.Page[V]{}, err
	}
	paging := api.Paging{Limit: search.Limit, Cursor: search.Cursor}.OfLargeRows()
	filter := store.Join(search.OrderID, search.CustomerID, search.RestaurantID, fmt.Sprint(slices.Sorted(slices.Values(wanted))))
	show := func(o *order) (V, bool) {
		matches := slices.Contains(wanted, o.Status) && typed.Placed.Holds(o.PlacedAt) &&
			(search.OrderID == "" || o.ID == search.OrderID) &&
			(search.CustomerID == "" || o.CustomerID == search.CustomerID) &&
			(search.RestaurantID == "" || o.RestaurantID == search.RestaurantID)
		if !matches {
			return *new(V), false
		}
		return view(o), true
	}
	if typed.Email != "" || typed.Phone != nil {
		return listFound(ctx, table, typed, filter, paging, show)
	}
	query := narrowest(search, wanted, typed.Placed)
	query.Filter = filter
	if search.Status != "" { // the live statuses share their partitions
		query.Sieve = store.Sieve{Attribute: "status"}
		for _, s := range wanted {
			query.Sieve.Values = append(query.Sieve.Values, string(s))
		}
	}
	return api.List(ctx, table, query, paging, show)
}

// narrowest picks the index that leaves the least to filter.
func narrowest(search shop.Search, wanted []status, placed period.Period) store.Query {
	if key := orderKey(search.OrderID); search.OrderID != "" {
		return store.Query{Partitions: []string{key.PK}, From: key.SK, To: key.SK}
	}
	q := store.Query{Index: byPhase, Descending: true}
	q.From, q.To = placed.Bounds("", store.TimeLayout)
	for _, s := range wanted {
		switch {
		case search.CustomerID != "":
			q.Index, q.Partitions = byCustomer, append(q.Partitions, store.Join(search.CustomerID, s.phase()))
		case search.RestaurantID != "":
			q.Index, q.Partitions = byRestaurant, append(q.Partitions, store.Join(search.RestaurantID, s.phase()))
		default:
			q.Partitions = append(q.Partitions, store.FewShards.All(s.phase())...)
		}
	}
	slices.Sort(q.Partitions)
	q.Partitions = slices.Compact(q.Partitions)
	return q
}
