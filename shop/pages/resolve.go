package pages

import (
	"context"
	"slices"

	"orderflow/flow/api"
	"orderflow/flow/console"
	"orderflow/shop"
	"orderflow/shop/desk"
	"orderflow/shop/money"
)

type resolvePage struct {
	formPage
	Refund desk.Refund
	Stage  string
}

func readResolvePage(ctx context.Context, r console.Request) (resolvePage, error) {
	d, err := describe(ctx, r.Stage, trailOf(r))
	if err != nil {
		return resolvePage{}, err
	}
	at := slices.IndexFunc(d.Refunds, func(one desk.Refund) bool { return one.RefundID == shop.ID(r.PathValue("refund_id")) })
	if at < 0 {
		return resolvePage{}, api.NotFound("refund")
	}
	return resolvePage{formPage{d, r.Typed}, d.Refunds[at], r.Stage.Name}, nil
}

func resolveForm(ctx context.Context, r console.Request) (console.Reply, error) {
	page, err := readResolvePage(ctx, r)
	return console.Reply{Title: "Resolve a refund", Template: "resolve.html", Data: page}, err
}

func resolve(ctx context.Context, r console.Request) (console.Reply, error) {
	page, err := readResolvePage(ctx, r)
	if err != nil {
		return console.Reply{}, err
	}
	resolution := desk.Resolution{Act: actOf(r), RefundID: page.Refund.RefundID, Outcome: shop.Outcome(r.Field("outcome")), Note: r.Field("note")}
	amount, done := money.Format(page.Refund.AmountMinor, page.Currency), console.Reply{Location: page.Trail.To("")}
	question := console.Question{Details: []string{"Note: " + resolution.Note}, No: "Go back", Danger: true}
	switch resolution.Outcome {
	case shop.PaidElsewhere:
		question.Title, question.Yes = "Record that "+amount+" was paid another way?", "Yes, it was paid"
		question.Text = "This moves no money. The refund is booked as paid, and the card is never tried again."
		done.Notice = console.Succeeded("The refund of %s is recorded as paid another way.", amount)
	case shop.Withdrawn:
		question.Title, question.Yes = "Withdraw the refund of "+amount+"?", "Yes, withdraw it"
		question.Text = "The customer does not get this refund. Its amount can be refunded again."
		done.Notice = console.Succeeded("The refund of %s is withdrawn.", amount)
	default:
		return console.Reply{}, refuse("choose how the refund ended")
	}
	switch {
	case page.Refund.ResolvedBy != "":
		done.Notice = console.UnderWay("%s has already resolved this refund. Nothing was changed.", who(page.Refund.ResolvedBy))
		return done, nil
	case resolution.Note == "":
		return console.Reply{}, refuse("write a note of what happened")
	case !r.Confirmed:
		return console.Ask(question), nil
	}
	_, err = desk.ResolveRefund(ctx, r.Stage, resolution)
	return done, err
}
