package notifications

import (
	"cmp"
	"fmt"
	"strings"

	"orderflow/events"
	"orderflow/shop/localdate"
	"orderflow/shop/money"
	"orderflow/shop/wording"
)

func confirmed(e events.OrderConfirmed) letter {
	l := letter{
		Subject:    "Your order from " + e.Seller.Name + " is confirmed",
		Paragraphs: []string{e.Seller.Name + " is preparing your order."},
	}
	if !e.ReadyBy.IsZero() {
		if local, err := localdate.Clock(e.TimeZone, e.ReadyBy); err == nil {
			next := "for its courier"
			if e.Fulfilment == events.ByPickup {
				next = "for you to collect"
			}
			l.Paragraphs = append(l.Paragraphs, "It should be ready "+next+" by "+local.Format("15:04")+".")
		}
	}
	add := func(label string, minor int64) {
		l.Lines = append(l.Lines, line{label, money.Format(minor, e.Currency)})
	}
	addTaxes := func(label string) {
		for _, at := range e.Taxes {
			if at.TaxMinor > 0 {
				add(fmt.Sprintf("%s at %v%%", label, at.Rate), at.TaxMinor)
			}
		}
	}
	for _, item := range e.Items {
		add(describe(item), item.Qty*item.PriceMinor)
	}
	if e.DiscountMinor > 0 {
		add("Discount", -e.DiscountMinor)
	}
	if e.Fulfilment != events.ByPickup {
		add("Delivery", e.DeliveryFeeMinor)
	}
	if e.TaxAdded {
		addTaxes("Tax")
	}
	if e.TipMinor > 0 {
		add("Tip", e.TipMinor)
	}
	add("Total paid", e.TotalMinor)
	if !e.TaxAdded {
		addTaxes("Includes tax")
	}
	return l
}

// describe writes a line as "2 × Pizza (Large, 2 × Cheese)".
func describe(item events.Item) string {
	text := fmt.Sprintf("%d × %s", item.Qty, cmp.Or(item.Name, item.DishID))
	if len(item.Options) == 0 {
		return text
	}
	options := make([]string, len(item.Options))
	for i, option := range item.Options {
		if options[i] = cmp.Or(option.Name, option.OptionID); option.Qty > 1 {
			options[i] = fmt.Sprintf("%d × %s", option.Qty, options[i])
		}
	}
	return text + " (" + strings.Join(options, ", ") + ")"
}

func cancelled(e events.OrderCancelled) letter {
	c := wording.Cancellation{Reason: e.Reason, Fulfilment: e.Fulfilment, ChallengeFailed: e.ChallengeFailed, Code: e.Code}
	return letter{
		Subject:    "Your order was cancelled",
		Paragraphs: []string{c.Why().Sentence, c.Money(e.Confirmed)},
		Lines:      []line{{"Order total", money.Format(e.TotalMinor, e.Currency)}},
	}
}

func delivered(e events.OrderDelivered) letter {
	subject, text := "Your order was delivered", "Your order has arrived."
	if e.Fulfilment == events.ByPickup {
		subject, text = "Your order was collected", "Thank you for collecting your order."
	}
	return letter{
		Subject:    subject,
		Paragraphs: []string{text + " Enjoy your meal."},
		Lines:      []line{{"Order total", money.Format(e.TotalMinor, e.Currency)}},
	}
}

func undelivered(e events.OrderUndelivered) letter {
	subject := "Your order could not be delivered"
	if e.Fulfilment == events.ByPickup {
		subject = "Your order was not collected"
	}
	return letter{
		Subject:    subject,
		Paragraphs: []string{wording.Undelivered(e.Reason).Sentence, "It is not refunded automatically. Contact us to ask for a refund."},
		Lines:      []line{{"Order total", money.Format(e.TotalMinor, e.Currency)}},
	}
}

func refunded(e events.OrderRefunded) letter {
	amount := money.Format(e.AmountMinor, e.Currency)
	return letter{
		Subject:    "We have refunded " + amount,
		Paragraphs: []string{amount + " is on its way back to your card. Your bank may take some days to show it."},
		Lines: []line{
			{"Order total", money.Format(e.TotalMinor, e.Currency)},
			{"Refunded so far", money.Format(e.RefundedMinor, e.Currency)},
		},
	}
}
