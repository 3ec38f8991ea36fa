package notifications_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/servicetest/sestest"
	"orderflow/functions/notifications"
	"orderflow/shop/shoptest"
)

func TestEachEventHasItsMail(t *testing.T) {
	h, ses := setUp(t, address)
	pickup := order
	pickup.Fulfilment, pickup.TimeZone = events.ByPickup, "Europe/Berlin"
	cooking := shoptest.Confirmed(pickup)
	cooking.ReadyBy = time.Date(2030, 1, 8, 18, 5, 0, 0, time.UTC)
	h.Deliver(
		shoptest.Confirmed(order), delivered, shoptest.Refunded(order, 500, 600),
		events.OrderCancelled{Order: order, Reason: events.ReasonOutOfStock},
		events.OrderCancelled{Order: order, Reason: events.ReasonAdmin, Confirmed: true},
		cooking, events.OrderDelivered{Order: pickup}, events.OrderCancelled{Order: pickup, Reason: events.ReasonDeliveryTimeout, Confirmed: true},
		events.OrderUndelivered{Order: pickup, Reason: events.FailNotCollected}, events.OrderUndelivered{Order: order, Reason: events.FailDamaged},
		events.OrderCancelled{Order: order, Reason: events.ReasonPaymentDeclined, ChallengeFailed: true},
	)
	sent := ses.Sent()
	require.Len(t, sent, 11)
	for i, wanted := range [][]string{
		{"Your order from Trattoria Esempio is confirmed", "1 × Margherita", "£23.00", "£1.50", "£24.50"},
		{"Your order was delivered", "£24.50"},
		{"We have refunded £5.00", "£5.00 is on its way", "£6.00"},
		{"Your order was cancelled", "sold out", "not been charged"},
		{"Your order was cancelled", "support team cancelled", "What you paid will be refunded"},
		{"Your order from Trattoria Esempio is confirmed", "for you to collect by 19:05"},
		{"Your order was collected"},
		{"Your order was cancelled", "did not have the order ready"},
		{"Your order was not collected", "not refunded automatically"},
		{"Your order could not be delivered", "damaged"},
		{"Your order was cancelled", "did not approve", "3-D Secure", "not been charged"},
	} {
		assert.Equal(t, []string{sestest.Sender, address, wanted[0]}, []string{sent[i].From, sent[i].To, sent[i].Subject})
		for _, words := range append(wanted[1:], "Order ord-1") {
			assert.Contains(t, sent[i].Text, words)
			assert.Contains(t, sent[i].HTML, words)
		}
	}
}

func TestFiveHundredYenSaysFiveHundred(t *testing.T) {
	h, ses := setUp(t, address)
	yen := order
	yen.Currency, yen.TotalMinor = "JPY", 500
	h.Deliver(shoptest.Confirmed(yen))
	assert.Contains(t, ses.Sent()[0].Text, "Total paid: ¥500\n")
}

func TestHostileTextStaysText(t *testing.T) {
	h, ses := setUp(t, address)
	e := shoptest.Confirmed(order)
	e.Seller.Name = "Café <b>\r\nBcc: x@example.com\u202e =?utf-8?q?hi?= {{.}}"
	e.Items[0].Name = "<script>alert(1)</script>\nTotal paid: £0.00 100%s"
	h.Deliver(e)

	mail := ses.Sent()[0]
	assert.Equal(t, "Your order from Café <b> Bcc: x@example.com = ?utf-8?q?hi?= {{.}} is confirmed", mail.Subject)
	assert.Contains(t, mail.Text, "\n1 × <script>alert(1)</script> Total paid: £0.00 100%s: £23.00\n")
	assert.Contains(t, mail.HTML, "Café &lt;b&gt;")
	assert.Contains(t, mail.HTML, "&lt;script&gt;alert(1)&lt;/script&gt;")
	assert.NotRegexp(t, "<script>|<b>|\u202e", mail.HTML)
}

func TestTheSenderIsOneBareAddress(t *testing.T) {
	parse := notifications.Service(notifications.Deps{}).Settings[0].Parse
	for typed, wanted := range map[string]string{
		" orders@example.com ": "orders@example.com", "None": "",
		"orders": "", "Shop <orders@example.com>": "", "a@example.com, b@example.com": "",
	} {
		parsed, err := parse(typed)
		assert.Equal(t, wanted, parsed)
		assert.Equal(t, wanted == "", err != nil, typed)
	}
}

func TestAConfirmationShowsOptionsDiscountTipAndTax(t *testing.T) {
	h, ses := setUp(t, address)
	h.Deliver(shoptest.Dinner(order.OrderID, false), shoptest.Dinner(order.OrderID, true))
	const lines = "2 × Pizza (Large, 2 × Cheese): €22.00\n1 × Beer: €4.76\nDiscount: -€2.68\nDelivery: €2.90\n"
	assert.Contains(t, ses.Sent()[0].Text, lines+"Tip: €2.00\nTotal paid: €28.98\nIncludes tax at 7%: €1.49\nIncludes tax at 19%: €0.68\n")
	assert.Contains(t, ses.Sent()[1].Text, lines+"Tax at 7%: €1.59\nTax at 19%: €0.81\nTip: €2.00\nTotal paid: €31.38\n")
}
