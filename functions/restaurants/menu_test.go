package restaurants

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
)

const menuURL = " /restaurants/res-1/menu"

// menuOf has one section of n dishes, which come in the reverse of their IDs' order.
func menuOf(prefix string, n, price int, more ...string) string {
	dishes := make([]string, n)
	for i := range dishes {
		dishes[i] = fmt.Sprintf(`{"dish_id": "%s%04d", "name": "Dish", "price_minor": %d%s}`, prefix, n-i, price, strings.Join(more, ""))
	}
	return `{"sections": [{"name": "All", "dishes": [` + strings.Join(dishes, ",") + `]}]}`
}

// outline is the stored menu, as each section's name and then its dishes' IDs.
func outline(h *servicetest.Harness) (lines []string) {
	var m Menu
	h.Request(servicetest.Nobody, "GET"+menuURL, nil).Expect(http.StatusOK).Decode(&m)
	for _, s := range m.Sections {
		lines = append(lines, s.Name+":")
		for _, d := range s.Dishes {
			lines = append(lines, d.DishID)
		}
	}
	return lines
}

// beforeCommit does something just before the nth commit from now.
func beforeCommit(proxy *faultproxy.Proxy, n int64, fault faultproxy.Fault) {
	var commits atomic.Int64
	proxy.Inject(func(call faultproxy.Call) faultproxy.Fault {
		if call.Action == "TransactWriteItems" && commits.Add(1) == n {
			return fault
		}
		return nil
	})
}

func meanwhile(do func()) faultproxy.Fault {
	return func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
		do()
		return forward(call)
	}
}

func TestAMenuKeepsItsOrderAndWritesOnlyWhatChanged(t *testing.T) {
	h := withClasses(t)
	assert.JSONEq(t, `{"restaurant_id": "res-1", "currency": "GBP", "sections": []}`, h.Request(servicetest.Nobody, "GET"+menuURL, nil).Body)
	h.Request(kitchen, "PUT"+menuURL, `{"sections": [
		{"name": "Mains", "dishes": [{"dish_id": "z", "name": "Z", "price_minor": 1, "allergens": [], "available": false},
			{"dish_id": "a", "name": "A", "price_minor": 1, "description": "Old", "allergens": ["milk"]}]},
		{"name": "Soon", "dishes": []},
		{"name": "Drinks", "dishes": [{"dish_id": "m", "name": "M", "price_minor": 1, "tax_class": "alcohol"}]}]}`).Expect(http.StatusOK)
	assert.Equal(t, []string{"Mains:", "z", "a", "Soon:", "Drinks:", "m"}, outline(h))

	before, got := h.Rows(), h.Request(kitchen, "GET"+menuURL, nil).Body
	for _, currency := range []string{"GBP", " gbp"} {
		assert.Equal(t, got, h.Request(kitchen, "PUT"+menuURL, strings.Replace(got, "GBP", currency, 1)).Body)
	}
	assert.Equal(t, before, h.Rows())

	h.Request(kitchen, "PUT"+pizzaURL, pizza(`"available": true`)).Expect(http.StatusOK)
	assert.Equal(t, []string{"Mains:", "z", "a", "Soon:", "Drinks:", "m", ":", "pizza"}, outline(h))
	told := len(h.Published())
	h.Request(kitchen, "PUT"+menuURL, h.Request(kitchen, "GET"+menuURL, nil).Body).Expect(http.StatusOK)

	h.Request(kitchen, "PUT"+menuURL, `{"sections": [{"name": "All", "dishes": [{"dish_id": "a", "name": "A", "price_minor": 2},
		{"dish_id": "z", "name": "Z", "price_minor": 1, "allergens": []}]}]}`).Expect(http.StatusOK)
	assert.JSONEq(t, `{"restaurant_id": "res-1", "currency": "GBP", "sections": [{"name": "All", "dishes": [
		{"dish_id": "a", "name": "A", "price_minor": 2, "available": true},
		{"dish_id": "z", "name": "Z", "price_minor": 1, "available": false, "allergens": []}]}]}`, h.Request(kitchen, "GET"+menuURL, nil).Body)
	var log []string
	for _, e := range h.Published()[told:] {
		log = append(log, e.Type+" "+strings.TrimPrefix(e.Subject, "restaurants/res-1/dishes/"))
	}
	assert.ElementsMatch(t, []string{"DishPriceChanged a", "DishRemoved m", "DishRemoved pizza"}, log)

	h.Request(kitchen, "PUT"+menuURL, `{"sections": []}`).Expect(http.StatusOK)
	assert.Empty(t, outline(h))
}

func TestAnInvalidMenuChangesNothing(t *testing.T) {
	h := withClasses(t)
	h.Request(kitchen, "PUT"+menuURL, menuOf("old", 2, 100)).Expect(http.StatusOK)
	endingIn := func(n int, fields string) string {
		return strings.TrimSuffix(menuOf("d", n, 100), "]}") + `, {"name": "Last", "dishes": [` + pizza(fields) + `]}]}`
	}
	before := h.Rows()
	for _, c := range [][2]string{
		{`{}`, "sections"},
		{endingIn(100, `"dish_id": "d0007"`), "sections[1].dishes[0].dish_id"},
		{endingIn(100, `"dish_id": "p", "tax_class": "drink"`), "sections[1].dishes[0].tax_class"},
		{endingIn(100, `"dish_id": "p", "currency": "EUR"`), "sections[1].dishes[0].currency"},
		{endingIn(1000, `"dish_id": "p"`), "sections"},
		{menuOf("d", 1000, 100, `, "description": "`+strings.Repeat("&", 900)+`"`), "sections"},
	} {
		assert.Equal(t, c[1], h.Request(kitchen, "PUT"+menuURL, c[0]).Problem(http.StatusUnprocessableEntity).Errors[0].Field)
	}
	h.Request(kitchen, "PUT"+menuURL, menuOf("d", 1000, 100, `, "description": "`+strings.Repeat("x", 1000)+`"`)).Problem(http.StatusRequestEntityTooLarge)
	h.Request(servicetest.Admin, "PUT /restaurants/res-2/menu", menuOf("d", 1, 100)).Problem(http.StatusNotFound)
	h.Request(servicetest.Nobody, "GET /restaurants/res-2/menu", nil).Problem(http.StatusNotFound)
	assert.Equal(t, before, h.Rows())
}

func TestAMenuThatIsCutShortIsFinishedByRepeatingIt(t *testing.T) {
	h := withClasses(t)
	h.Request(kitchen, "PUT"+menuURL, menuOf("old", 2, 100)).Expect(http.StatusOK)
	menu := strings.Replace(menuOf("new", 60, 100), `"new0001"`, `"new0001", "tax_class": "food"`, 1)
	beforeCommit(servicetest.Intercept(t, h.Table), 3, faultproxy.Refuse("AccessDeniedException"))
	h.Request(kitchen, "PUT"+menuURL, menu).Problem(http.StatusServiceUnavailable)
	require.Len(t, h.Published(), 1+2+batchDishes)

	refusal := h.Request(kitchen, "PUT /restaurants/res-1", with(`"tax_rates": {}`)).Problem(http.StatusUnprocessableEntity)
	assert.Equal(t, "tax_class_in_use", refusal.Code, "no dish has the class yet, but one is about to")

	assert.Equal(t, h.Request(kitchen, "PUT"+menuURL, menu).Expect(http.StatusOK).Body, h.Request(kitchen, "GET"+menuURL, nil).Body)
	assert.Len(t, outline(h), 1+60)
	assert.Len(t, h.Published(), 1+2+60+2, "each change is told once")
}

func TestRacingMenusEndAsOneOfThem(t *testing.T) {
	first := menuOf("d", 52, 100)
	for name, c := range map[string]struct {
		commit int64
		second string
		status int
	}{
		"before the first takes its turn": {1, menuOf("e", 3, 200), http.StatusOK},
		"before its first batch":          {2, menuOf("d", 3, 200), http.StatusConflict},
		"before its last batch":           {3, menuOf("d", 51, 200), http.StatusConflict},
		"the same menu":                   {3, first, http.StatusOK},
	} {
		t.Run(name, func(t *testing.T) {
			h := withClasses(t)
			var winner servicetest.Reply
			done := make(chan struct{})
			beforeCommit(servicetest.Intercept(t, h.Table), c.commit, meanwhile(func() {
				winner = h.Request(kitchen, "PUT"+menuURL, c.second)
				close(done)
			}))
			reply := h.Request(kitchen, "PUT"+menuURL, first).Expect(c.status)
			<-done
			if winner.Expect(http.StatusOK); c.status == http.StatusOK {
				winner = reply
			}
			assert.Equal(t, winner.Body, h.Request(kitchen, "GET"+menuURL, nil).Body)
		})
	}
}

func TestATaxClassIsNeverBothUsedAndDropped(t *testing.T) {
	type request struct{ route, body string }
	drop := request{"PUT /restaurants/res-1", with(`"tax_rates": {"alcohol": 19}`)}
	for _, use := range []request{{"PUT" + pizzaURL, pizza(`"tax_class": "food"`)}, {"PUT" + menuURL, menuOf("d", 1, 100, `, "tax_class": "food"`)}} {
		for _, order := range [][2]request{{use, drop}, {drop, use}} {
			h, status := withClasses(t), make(chan int, 1)
			beforeCommit(servicetest.Intercept(t, h.Table), 1, meanwhile(func() { status <- h.Request(kitchen, order[1].route, order[1].body).Status }))
			assert.Contains(t, h.Request(kitchen, order[0].route, order[0].body).Problem(http.StatusUnprocessableEntity).Code, "tax_class")
			assert.Equal(t, http.StatusOK, <-status)
		}
	}
}
