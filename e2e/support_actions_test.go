package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"orderflow/events"
	"orderflow/localstack"
	"orderflow/shop/client"
)

func (b tab) tick(selector string) {
	b.w.t.Helper()
	b.eval(`selector => document.querySelector(selector).click()`, selector)
}

// reloadsFor is quicker than sees on a stage, whose live pages are read only every ten seconds.
func (b tab) reloadsFor(selector, text string) {
	b.w.t.Helper()
	b.until(text, `async selector => new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html").querySelector(selector).textContent`, selector)
	b.visit(b.eval(`() => location.pathname + location.search`))
	b.sees(selector, text)
}

// review fills in one field of an order's refund form, and sends it.
func (b tab) review(o order, field, text string) {
	b.w.t.Helper()
	b.visit("/orders/" + o.id + "/refund")
	b.fill(`[name="`+field+`"]`, text)
	b.fill("[name=reason]", "It was <b>cold</b>")
	b.press("main", "Review the refund…")
}

func TestSupportsRefundHappensOnceAndReachesTheMailAndTheFigures(t *testing.T) {
	w := together(t)
	b := w.onAStage()
	// No other test sells in this currency, so its figures are this order's.
	o := w.newRestaurant(func(r *client.Restaurant, d *client.Dish) { r.Currency, r.Name, d.Name = "JOD", longName, longName }).place(client.CardVisa).deliver()
	for amount, refusal := range map[string]string{"1,250": "could mean thousands or decimals", "£1": "not in JOD", "3": "2.450 is left", "0.005": "multiple of"} {
		b.review(o, "amount", amount)
		b.sees("#notice", refusal)
		assert.Equal(t, amount, b.eval(`() => document.querySelector("[name=amount]").value`))
	}

	twin, rival := b.newTab(), b.newTab()
	b.review(o, "qty.line-1", "1")
	twin.review(o, "qty.line-1", "1")
	rival.review(o, "amount", "0,5")
	b.sees("h1", "Refund JOD\u00a01.150?")
	b.holdsAtEveryWidth("refund-question")
	assert.Empty(t, try(w.admin.Refunds(w.ctx(), o.id)).must(w), "it asks first")
	b.clickTwice("main", "Yes, refund")
	twin.press("main", "Yes, refund")
	twin.sees("#notice", "already made this refund")
	rival.press("main", "Yes, refund")
	rival.sees("#notice", "this one was not made")
	b.sees("#notice", "was accepted")
	b.back()
	b.sees("main", "answered this question already")
	twin.reloadsFor("#money", "JOD\u00a01.150 has been refunded")
	twin.sees("#money", "Asked for by tester")
	twin.sees("#money", "It was <b>cold</b>")
	assert.Len(t, try(w.admin.Refunds(w.ctx(), o.id)).must(w), 1)

	b.review(o, "amount", "0,5")
	b.press("main", "Go back")
	b.holdsAtEveryWidth("refund-full")
	b.press("main", "Review the refund…")
	b.press("main", "Yes, refund")
	b.reloadsFor("#documents", "Credit note 2")
	b.reloadsFor("#money", "JOD\u00a01.650 has been refunded")
	b.holdsAtEveryWidth("order-full")
	b.press("#documents", "Credit note 2")
	b.sees(".sheets", "Invoice 1")
	b.sees(":target", "JOD\u00a00.500")
	b.holdsAtEveryWidth("invoice-full")
	assert.EqualValues(t, 1650, o.money().RefundedMinor)

	b.visit("/")
	b.sees("#figures", "before JOD\u00a01.650 refunded")
	b.holdsAtEveryWidth("sales-full")
	local := w.openConsole(localstack.Stage)
	local.visit("/playground?order=" + o.id)
	local.sees("#mail", "We have refunded JOD\u00a01.150")
	local.sees("#mail", "We have refunded JOD\u00a00.500")
}

func TestSupportCancelsAnOrderAndResolvesStuckRefunds(t *testing.T) {
	w := together(t)
	b := w.onAStage()
	o := w.newRestaurant(func(r *client.Restaurant, _ *client.Dish) { r.Currency = "JPY" }).place(client.CardRefundFails)
	b.visit("/orders/" + o.id)
	b.reloadsFor("#money", "¥2,450 is held on the card")
	b.lacks("#money", "Refund…")
	b.holdsAtEveryWidth("order-empty")
	o.confirm()
	b.reloadsFor("#money", "¥2,450 was charged")

	b.press("#money", "Refund…")
	b.tick("[name=all]")
	b.fill("[name=reason]", "The wrong order")
	b.press("main", "Review the refund…")
	b.sees("h1", "Refund ¥2,450?")
	b.press("main", "Yes, refund")
	b.reloadsFor("#money", "Resolve…")
	b.press("#money", "Resolve…")
	b.tick("[value=withdrawn]")
	b.fill("[name=note]", "A mistake")
	b.press("main", "Review…")
	b.press("main", "Yes, withdraw it")
	b.sees("#money", "It was not owed")

	twin := b.newTab()
	twin.visit("/orders/" + o.id)
	for _, tab := range []tab{b, twin} {
		tab.press("main", "Cancel the order…")
		tab.sees("main", "¥2,450 will be refunded")
	}
	b.holdsAtEveryWidth("cancel-question")
	assert.Equal(t, client.Confirmed, try(o.customer.Order(w.ctx(), o.id)).must(w).Status, "it asks first")
	b.press("main", "Yes, cancel the order")
	b.sees("#why", "Our support team cancelled the order. Cancelled by tester.")
	twin.press("main", "Yes, cancel the order")
	twin.sees("#notice", "already cancelled")

	b.reloadsFor("#money", "¥2,450 is still owed")
	b.sees("#money", "expired_or_canceled_card")
	b.holdsAtEveryWidth("order-stuck")
	for _, tab := range []tab{b, twin} {
		tab.press("#money", "Resolve…")
		tab.sees("main", "cannot be withdrawn")
		tab.tick("[value=paid_elsewhere]")
		tab.fill("[name=note]", "By bank transfer")
	}
	b.holdsAtEveryWidth("resolve-full")
	b.press("main", "Review…")
	b.press("main", "Yes, it was paid")
	b.sees("#money", "¥2,450 was paid back some other way")
	b.sees("#money", "Resolved by tester")
	twin.press("main", "Review…")
	twin.sees("#notice", "already resolved")
	o.awaitRefund("REFUNDED", events.RefundSettled)
	assert.Equal(t, []int64{usualTotal}, o.credited(1))
}
