package pages

import (
	"cmp"
	"context"

	"orderflow/flow/console"
	"orderflow/flow/stage"

	"orderflow/events"
	"orderflow/flow/auth"
	"orderflow/shop"
	"orderflow/shop/client"
)

// makeMove does what a button of the playground says, as the person whose button it is.
func makeMove(ctx context.Context, r console.Request) (console.Reply, error) {
	o, err := describe(ctx, r.Stage, trailOf(r))
	if err != nil {
		return console.Reply{}, err
	}
	customer, err1 := as(r, auth.Identity{Subject: o.CustomerID})
	kitchen, err2 := as(r, auth.Identity{Subject: "chef", Groups: []string{shop.RoleRestaurant(o.RestaurantID)}})
	courier, err3 := as(r, auth.Identity{Subject: cmp.Or(o.CourierID, "cou-playground"), Groups: []string{shop.RoleCourier}})
	if err := cmp.Or(err1, err2, err3); err != nil {
		return console.Reply{}, err
	}
	part := "customer"
	switch move := r.PathValue("move"); move {
	case "cancel":
		_, err = customer.CancelOrder(ctx, o.OrderID)
	case "approve", "deny":
		_, err = customer.Authenticate(ctx, o.OrderID, move == "approve")
	case string(client.Accept), string(client.Reject), string(client.MarkReady), string(client.Collect), string(client.NoShow):
		part = "kitchen"
		_, err = kitchen.ActOnTicket(ctx, o.RestaurantID, o.OrderID, client.TicketAction(move))
	case string(client.Claim), string(client.Release), string(client.PickUp), string(client.Complete):
		part = "courier"
		_, err = courier.ActOnJob(ctx, o.OrderID, client.JobAction(move))
	case "absent":
		part = "courier"
		_, err = courier.FailJob(ctx, o.OrderID, events.FailCustomerAbsent)
	default:
		err = stage.Misuse("the playground has no move %q", move)
	}
	// The fragment puts the keyboard back where it was.
	answer := console.Reply{Location: followAddress(o.OrderID) + "#" + part, Notice: console.Refusal(err)}
	if answer.Notice != nil {
		return answer, nil
	}
	return answer, err
}
