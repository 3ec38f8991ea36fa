package pages

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"

	"orderflow/events"
	"orderflow/flow/console"
	"orderflow/shop/client"
	"orderflow/shop/desk"
	"orderflow/shop/money"
	"orderflow/shop/typed"
)

// formPage is a form about an order, with what had been typed into it.
type formPage struct {
	described
	Typed url.Values
}

// refundForm is not live: its mark must stay that of the refunds which its reader has seen.
func refundForm(ctx context.Context, r console.Request) (console.Reply, error) {
	d, err := describe(ctx, r.Stage, trailOf(r))
	return console.Reply{Title: "Refund", Template: "refund.html", Data: formPage{d, r.Typed}}, err
}

func refund(ctx context.Context, r console.Request) (console.Reply, error) {
	d, err := describe(ctx, r.Stage, trailOf(r))
	if err != nil {
		return console.Reply{}, err
	}
	request, err := readRefund(r, d)
	if err != nil {
		return console.Reply{}, err
	}
	send := desk.PriceRefund
	if r.Confirmed {
		send = desk.MakeRefund
	}
	made, err := send(ctx, r.Stage, request)
	amount, done := money.Format(made.AmountMinor, d.Currency), console.Reply{Location: d.Trail.To("")}
	switch {
	case client.HasCode(err, "refunded_meanwhile"):
		done.Notice = console.Refusal(err)
	case err != nil:
		return console.Reply{}, err
	case made.Repeated:
		done.Notice = console.UnderWay("%s has already made this refund of %s. Nothing more was refunded.", who(made.RequestedBy), amount)
	case !r.Confirmed:
		return console.Ask(d.askToRefund(made)), nil
	default:
		done.Notice = console.Succeeded("The refund of %s was accepted. Its row below says when it is paid.", amount)
	}
	return done, nil
}

func (d described) askToRefund(priced desk.Refund) console.Question {
	q := console.Question{
		Title: "Refund " + money.Format(priced.AmountMinor, d.Currency) + "?",
		Text: fmt.Sprintf("It goes back to the card that paid for this order from %s, and cannot be taken back. That leaves %s to refund.",
			d.RestaurantName, money.Format(d.RefundableMinor-priced.AmountMinor, d.Currency)),
		Yes: "Yes, refund", No: "Go back", Danger: true,
	}
	for _, line := range priced.Lines {
		q.Details = append(q.Details, fmt.Sprintf("%d × %s", line.Qty, d.NameOf(line.LineID)))
	}
	q.Details = append(q.Details, "Reason: "+priced.Reason)
	return q
}

func readRefund(r console.Request, d described) (request desk.RefundRequest, err error) {
	request = desk.RefundRequest{Act: actOf(r), Reason: r.Field("reason")}
	if request.Mark, err = strconv.ParseInt(r.Field("mark"), 10, 64); err != nil {
		return request, refuse("this form is incomplete: open it again from the order")
	}
	for _, item := range d.Items {
		qty, err := portions(r, "qty."+item.LineID)
		if err != nil {
			return request, err
		}
		if qty > 0 {
			request.Lines = append(request.Lines, events.Portions{LineID: item.LineID, Qty: qty})
		}
	}
	byLine, byAmount, all := len(request.Lines) > 0, r.Field("amount") != "", r.Field("all") != ""
	switch {
	case !byLine && !byAmount && !all:
		return request, refuse("say what to refund: some portions, an amount, or all that is left")
	case byLine && byAmount, all && (byLine || byAmount):
		return request, refuse("choose only one: some portions, an amount, or all that is left")
	case request.Reason == "":
		return request, refuse("give a reason for the refund")
	case !byAmount:
		return request, nil
	}
	minor, err := typed.Amount(r.Field("amount"), d.Currency)
	if err != nil {
		return request, refuse("%v", err)
	}
	if minor == 0 {
		return request, refuse("the amount must be more than nothing")
	}
	request.AmountMinor = &minor
	return request, nil
}

// portions reads a field that counts them. An empty one means none.
func portions(r console.Request, field string) (int64, error) {
	qty, err := strconv.ParseInt(cmp.Or(r.Field(field), "0"), 10, 64)
	if err != nil || qty < 0 {
		return 0, refuse("“%s” is not a number of portions", r.Field(field))
	}
	return qty, nil
}
