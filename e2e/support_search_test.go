package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"orderflow/shop/client"
)

// onAStage is support's console, which has AWS credentials and no API token.
func (w *world) onAStage() tab { return w.openConsole("staging") }

// longName has no place to break in its second half.
const longName = "Ye Olde Gasthaus zur Goldenen Gans am Alten Marktplatz, Donaudampfschifffahrtsgesellschaftskapitänskajütenküche"

func (b tab) search(field, text string) {
	b.w.t.Helper()
	b.visit("/orders")
	b.fill("[name="+field+"]", text)
	b.press("main", "Search")
}

// lists waits for the list to hold these orders and no other.
func (b tab) lists(ids ...string) {
	b.w.t.Helper()
	b.until("["+strings.Join(ids, ",")+"]", `() => "[" + [...document.querySelectorAll("#orders .id")].map(link => link.innerText) + "]"`)
}

// holdsAtEveryWidth checks that nothing is cut off on a phone or a desk.
func (b tab) holdsAtEveryWidth(shot string) {
	b.w.t.Helper()
	for _, width := range []int{narrow, wide} {
		b.resize(width)
		b.fits()
	}
	b.shoot(shot)
}

func TestSupportFindsAnOrderByWhatItsCustomerCanTell(t *testing.T) {
	w := together(t)
	b, street := w.onAStage(), newID("street")
	named := func(name, currency string) restaurant {
		return w.newRestaurant(func(r *client.Restaurant, _ *client.Dish) { r.Name, r.Currency = name+" "+street, currency })
	}
	cafe, inn := named("Café Zoë’s", "NZD"), named(longName, "GBP")
	checkout, digits := cafe.checkout(client.CardVisa), fmt.Sprintf("%07d", rand.IntN(10_000_000))
	checkout.Phone, checkout.Name = "+44 113 "+digits, "Ada Lovelace"
	paid := cafe.placeAs(w.newCustomer(), checkout).confirm()
	declined, other := cafe.place(client.CardDeclined), inn.place(client.CardVisa)
	declined.await(client.Cancelled)

	for field, text := range map[string]string{
		"phone": "(0113) " + digits, "email": strings.ToUpper(paid.customer.Email), "customer": " " + paid.customer.Subject, "id": strings.ToUpper(paid.id),
	} {
		b.search(field, text)
		b.lists(paid.id)
	}
	paid.awaitInvoice(0)
	b.search("id", strings.ToUpper(w.logged("invoicing", paid.id, "InvoiceIssued")[0].ID))
	b.lists(paid.id)
	for _, text := range []string{"CAFE zoes " + street, cafe.id} {
		b.search("restaurant", text)
		b.lists(declined.id, paid.id)
	}
	b.sees("#orders", "Card declined")
	b.fill("[name=status]", client.Confirmed)
	b.press("main", "Search")
	b.lists(paid.id)

	b.search("restaurant", street)
	b.sees("#orders", "2 restaurants match")
	b.holdsAtEveryWidth("orders-several")
	b.visit(b.eval(`id => document.querySelector("#orders a[href*=" + id + "]").getAttribute("href")`, inn.id))
	b.lists(other.id)
	b.resize(narrow)
	b.fits()
	for _, shown := range []string{other.id, other.customer.Subject, longName, "£24.50"} {
		b.sees("#orders", shown)
	}
	assert.Equal(t, "true", b.eval(`() => document.querySelector("#orders time").checkVisibility()`))

	for _, c := range [][3]string{
		{"id", "ord-none", "No order matches"},
		{"id", "01a2d4de-8d86-78f7-9838-22ab27e22f13", "No event has that ID."},
		{"restaurant", street + " sushi", "No restaurant has"},
		{"phone", "12", "whole number"},
		{"from", "08/01/2027", "Check the search"},
	} {
		b.search(c[0], c[1])
		b.sees("#orders", c[2])
		assert.Equal(t, c[1], b.eval(`name => document.querySelector("[name=" + name + "]").value`, c[0]))
	}
	b.visit("/orders?restaurant_id=" + cafe.id + "&cursor=damaged")
	b.sees("#orders", "damaged")
	assert.Equal(t, fmt.Sprint(http.StatusBadRequest), b.eval(`async () => (await fetch(location.href)).status`))
	b.press("main", "Start from the newest")
	b.lists(declined.id, paid.id)

	b.search("phone", checkout.Phone)
	b.press("#orders", paid.id)
	b.sees("#money", "NZ$24.50 was charged")
	personal := []string{"Example Street", checkout.Name, paid.customer.Email}
	for _, detail := range personal {
		assert.NotContains(t, b.eval(`() => document.body.innerHTML`), detail)
	}
	b.press("main", "Show personal details")
	for _, detail := range append(personal, checkout.Phone) {
		b.sees("main", detail)
	}
	b.holdsAtEveryWidth("details-full")
	b.press("main", "Order "+paid.id)
	b.press("main", "Back to the search")
	b.lists(paid.id)
	assert.Equal(t, checkout.Phone, b.eval(`() => document.querySelector("[name=phone]").value`))
}
