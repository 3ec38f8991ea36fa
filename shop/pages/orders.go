package pages

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"orderflow/flow/console"
	"orderflow/flow/stage"
	"orderflow/shop"
	"orderflow/shop/client"
	"orderflow/shop/desk"
	"orderflow/shop/typed"
)

const (
	ordersPerPage    = 25
	restaurantsShown = 20
)

var statuses = []string{
	client.AwaitingPayment, client.Scheduled, client.AwaitingRestaurant, client.Accepted, client.Confirmed, client.OutForDelivery,
	client.Delivered, client.Undelivered, client.Cancelled,
}

type ordersPage struct {
	Query    url.Values
	Statuses []string
	Local    bool

	Orders orderList
	Older  string // the address of the next page

	// One of these stands in place of the orders.
	Refusal     string
	Restaurants []shop.RestaurantName // the first of those that a name matches
	Matches     int
}

// orderList is what the table of orders shows. Its links keep Search, so that an order's page can lead back to it.
type orderList struct {
	Items  []desk.Order
	Search string
}

// Address is that of an order's page.
func (l orderList) Address(orderID string) string { return trail{orderID, l.Search}.To("") }

// With is the address of this search with one parameter changed, or without it if the value is empty.
func (p *ordersPage) With(name, value string) string {
	query := url.Values{name: {value}}
	for other, values := range p.Query {
		if other != name && other != "cursor" {
			query[other] = values
		}
	}
	if value == "" {
		query.Del(name)
	}
	return "/orders?" + query.Encode()
}

func orders(ctx context.Context, r console.Request) (console.Reply, error) {
	page := &ordersPage{Query: url.Values{}, Statuses: statuses, Local: r.Stage.Local()}
	for _, name := range []string{"id", "phone", "email", "restaurant", "restaurant_id", "customer", "status", "from", "to", "cursor"} {
		if value := r.Field(name); value != "" {
			page.Query.Set(name, value)
		}
	}
	reply := console.Reply{Title: "Orders", Template: "orders.html", Data: page}
	var err error
	if page.Query.Has("restaurant") && !page.Query.Has("restaurant_id") {
		reply.Location, err = page.findRestaurant(ctx, r.Stage)
	} else if err = page.findOrders(ctx, r.Stage); err == nil {
		reply.Refresh = r.Pace()
	}
	if refusal := console.Refusal(err); refusal != nil && client.Status(err) < http.StatusInternalServerError {
		page.Refusal, reply.Status = refusal.Text, http.StatusBadRequest
		return reply, nil
	}
	return reply, err
}

// findRestaurant returns the address of the search by ID, if the name is of one restaurant. A live page then lists them no more.
func (p *ordersPage) findRestaurant(ctx context.Context, on *stage.Stage) (address string, err error) {
	name := p.Query.Get("restaurant")
	all, err := desk.Restaurants(ctx, on)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(all, func(one shop.RestaurantName) bool { return one.RestaurantID == name }) {
		return p.With("restaurant_id", name), nil
	}
	found := slices.DeleteFunc(all, func(one shop.RestaurantName) bool {
		return !typed.NameMatches(one.Name, name) && !strings.EqualFold(one.RestaurantID, name)
	})
	switch len(found) {
	case 0:
		return "", refuse("no restaurant has “%s” in its name, or as its ID", name)
	case 1:
		return p.With("restaurant_id", found[0].RestaurantID), nil
	}
	slices.SortStableFunc(found, func(a, b shop.RestaurantName) int { return len(a.Name) - len(b.Name) }) // the nearest first
	p.Restaurants, p.Matches = found[:min(len(found), restaurantsShown)], len(found)
	return "", nil
}

func (p *ordersPage) findOrders(ctx context.Context, on *stage.Stage) (err error) {
	q := p.Query
	search := shop.Search{
		OrderID: q.Get("id"), CustomerID: q.Get("customer"), RestaurantID: q.Get("restaurant_id"), Email: q.Get("email"), Phone: q.Get("phone"),
		From: q.Get("from"), To: q.Get("to"), Status: q.Get("status"), Cursor: q.Get("cursor"), Limit: ordersPerPage,
	}
	if err := console.CheckIDs(search.OrderID, search.CustomerID, search.RestaurantID); err != nil {
		return err
	}
	if uuid.Validate(search.OrderID) == nil {
		if search.OrderID, err = orderOfEvent(ctx, on, search.OrderID); err != nil {
			return err
		}
	}
	found, err := desk.FindOrders(ctx, on, search)
	p.Orders = orderList{found.Items, q.Encode()}
	if found.NextCursor != "" {
		p.Older = p.With("cursor", found.NextCursor)
	}
	return err
}

func orderOfEvent(ctx context.Context, on *stage.Stage, id string) (string, error) {
	e, err := on.Event(ctx, id)
	switch {
	case errors.Is(err, stage.ErrUnknownID):
		return "", refuse("no event has that ID")
	case err == nil && e.CorrelationID == "":
		return "", refuse("that event is a %s of %s, and belongs to no order", e.Type, e.Subject)
	}
	return e.CorrelationID, err
}
