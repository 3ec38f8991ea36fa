package pages

import (
	"context"

	"orderflow/flow/console"
	"orderflow/shop/client"
	"orderflow/shop/desk"
	"orderflow/shop/money"
)

func cancel(ctx context.Context, r console.Request) (console.Reply, error) {
	d, err := describe(ctx, r.Stage, trailOf(r))
	switch {
	case err != nil:
		return console.Reply{}, err
	case d.Status == client.Cancelled:
		return console.Reply{Notice: console.UnderWay("The order was already cancelled. Nothing was changed.")}, nil
	case !d.MayCancel:
		return console.Reply{}, refuse("the order has ended, so it cannot be cancelled. It can be refunded")
	case !r.Confirmed:
		return console.Ask(d.askToCancel()), nil
	}
	return console.Reply{Notice: console.Succeeded("The order is cancelled.")}, desk.Cancel(ctx, r.Stage, actOf(r))
}

func (d described) askToCancel() console.Question {
	text := "This cannot be undone. "
	switch {
	case d.RefundableMinor > 0:
		text += money.Format(d.RefundableMinor, d.Currency) + " will be refunded to the card."
	case len(d.Refunds) > 0:
		text += "Nothing is left to refund."
	default:
		text += "Any hold on the card will be released. If the card is charged meanwhile, that is refunded."
	}
	if d.Status == client.OutForDelivery {
		text += " The courier already has the food."
	}
	return console.Question{Title: "Cancel this order from " + d.RestaurantName + "?", Text: text, Yes: "Yes, cancel the order", No: "Keep the order", Danger: true}
}
