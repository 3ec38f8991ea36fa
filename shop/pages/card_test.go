package pages

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"orderflow/events"
	"orderflow/shop/client"
	"orderflow/shop/desk"
)

func TestTheCardIsToldInWords(t *testing.T) {
	card := func(orderStatus string, p *client.Payment, refunds ...desk.Refund) string {
		var d described
		d.Status, d.Currency, d.Payment, d.Refunds = orderStatus, "GBP", p, refunds
		return d.Card().Brief + ": " + d.Card().Text
	}
	tried := func(status string, captured int64, disputes ...events.Dispute) *client.Payment {
		return &client.Payment{Status: status, AmountMinor: 2450, CapturedMinor: captured, Currency: "GBP", ProviderReference: "pi_1", Disputes: disputes}
	}
	paid, withdrawn := desk.Refund{Status: "REFUNDED", AmountMinor: 450}, desk.Refund{Status: "WITHDRAWN", AmountMinor: 99}
	inCash := desk.Refund{Status: "REFUNDED", AmountMinor: 2000, AtProvider: events.RefundSettled}
	const charged = "£24.50 was charged to the card."
	for _, c := range [][2]string{
		{card(client.AwaitingPayment, nil), "Not charged: The card has not been tried yet."},
		{card(client.Cancelled, nil), "never tried"},
		{card(client.Cancelled, &client.Payment{Status: "VOIDED"}), "never tried"},
		{card(client.Cancelled, tried("VOIDED", 0)), "Not charged: Nothing was charged. Any hold has been released"},
		{card(client.Cancelled, tried("DECLINED", 0)), "Nothing was held or charged."},
		{card(client.AwaitingPayment, tried("REQUIRES_ACTION", 0)), "3-D Secure"},
		{card(client.AwaitingRestaurant, tried("AUTHORISED", 0)), "Held: £24.50 is held on the card. It is charged once"},
		{card(client.Cancelled, tried("AUTHORISED", 0)), "is being released"},
		{card(client.Delivered, tried("CAPTURED", 2450), withdrawn), "Charged: " + charged},
		{card(client.Cancelled, tried("VOIDED", 2450), desk.Refund{Status: "PENDING", AmountMinor: 2450}), "Refund under way: " + charged + " £24.50 is being refunded."},
		{card(client.Delivered, tried("CAPTURED", 2450), paid), "Partly refunded: " + charged + " £4.50 has been refunded to it."},
		{card(client.Delivered, tried("REFUNDED", 2450), paid, inCash), "Refunded: " + charged + " £4.50 has been refunded to it. £20.00 was paid back some other way."},
		{card(client.Delivered, tried("REFUNDED", 2450), desk.Refund{Status: "PENDING", AmountMinor: 2450, Stuck: true}), "Refund stuck: " + charged + " £24.50 is still owed"},
		{card(client.Delivered, tried("CAPTURED", 2450, events.Dispute{Status: events.DisputeOpen, AmountMinor: 2450})), "£24.50 is disputed"},
	} {
		assert.Contains(t, c[0], c[1])
	}
}
