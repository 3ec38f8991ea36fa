package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/auth"
	"orderflow/flow/stage"
	"orderflow/flow/store"
	"orderflow/internal/ops/logs"
	"orderflow/internal/ops/migrations"
	"orderflow/internal/runtime/clock"
	"orderflow/internal/runtime/private"
	"orderflow/shop"
	"orderflow/shop/client"
	"orderflow/shop/desk"
	"orderflow/shop/documents"
)

func TestASearchFindsAnOrderAndLeavesNoTraceOfWhatWasSearchedFor(t *testing.T) {
	w := alone(t)
	began := time.Now()
	var mu sync.Mutex
	var traces []byte
	collector := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		sent, _ := io.ReadAll(request.Body)
		mu.Lock()
		defer mu.Unlock()
		traces = append(traces, sent...)
	}))
	t.Cleanup(collector.Close)
	w.setEnv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)

	name := newID("lovelace")
	caller := w.signIn(auth.Identity{Subject: newID("cus"), Email: name + "+food@example.com"})
	placed := try(caller.PlaceOrder(w.ctx(), newID("key"), client.Checkout{
		RestaurantID: w.newRestaurant().id, Items: []client.Line{{DishID: dishID, Qty: 1}}, PaymentMethod: client.CardVisa,
		DeliveryAddress: "1 Example Street", Phone: "+44 7700 900417",
	})).must(w)
	for _, query := range []string{
		"email=" + strings.ToUpper(name) + "%2Bfood@example.com", "email=" + name + "+food@example.com", "phone=07700900417", "phone=+447700900417",
	} {
		found := try(client.List[client.Order](w.ctx(), w.admin.Client, "GET /orders?"+query)).must(w)
		require.Len(t, found, 1, query)
		assert.Equal(t, placed.OrderID, found[0].OrderID)
	}
	secrets := `(?i)` + name + `|7700 ?900417`
	_, err := caller.Orders(w.ctx(), url.Values{"phone": {"07700900417"}})
	require.Equal(t, http.StatusForbidden, client.Status(err))
	assert.NotRegexp(t, secrets, err.Error())
	assert.Contains(t, string(try(w.admin.Send(w.ctx(), client.Request{Route: "GET /orders?email=" + name})).must(w).Body), "whole mail address")
	var page struct{ Items []client.Order }
	require.NoError(t, stage.Over(private.Key{}, w.ledger(), w.stack).Invoke(w.ctx(), desk.Orders, shop.StepFind, shop.Search{Phone: "07700900417"}, &page))
	assert.Len(t, page.Items, 1)

	reader, logged := logs.NewReader(w.stack.AWSConfig(), w.manifest.Services, began), ""
	eventually(w, func(ctx context.Context) (bool, error) {
		lines, err := reader.Next(ctx)
		logged += string(try(json.Marshal(lines)).must(w))
		mu.Lock()
		defer mu.Unlock()
		return strings.Contains(logged, shop.StepFind) && bytes.Contains(traces, []byte(shop.StepFind)), err
	}, func(done bool) bool { return done })
	mu.Lock()
	defer mu.Unlock()
	for where, text := range map[string]string{"logs": logged, "traces": string(traces), "gateway": string(try(os.ReadFile(w.stack.LogFile())).must(w))} {
		assert.Empty(t, regexp.MustCompile(`.{0,200}(`+secrets+`)`).FindString(text), where)
	}
}

func TestAMonthIsExportedAsTheAPIGivesItAndAnInvoiceIsPrinted(t *testing.T) {
	w := together(t)
	r := w.newRestaurant(func(r *client.Restaurant, _ *client.Dish) { r.Name, r.LegalName = "=1+1", "Crêpes Zoé" })
	o := r.place(client.CardVisa).confirm()
	o.awaitInvoice(0)
	own := url.Values{"restaurant_id": {r.id}}
	listed := try(r.staff.Invoices(w.ctx(), own)).must(w)
	require.Len(t, listed, 1)
	sheet := string(try(r.staff.InvoicesCSV(w.ctx(), own)).must(w))
	assert.Regexp(t, "^\uFEFFtype,.*\r\ninvoice,1,.*,'=1\\+1,Crêpes Zoé,.*,24.50\r\n$", sheet)
	assert.Contains(t, string(try(o.customer.InvoicePage(w.ctx(), o.id)).must(w)), "Crêpes Zoé")

	export := []string{"export", "invoices", "--month", listed[0].IssuedOn[:len("2027-01")]}
	assert.Equal(t, sheet, w.orderflow(0, append(export, "--restaurant", r.id)...).stdout)
	file := filepath.Join(t.TempDir(), "month.csv")
	w.orderflow(0, append(export, "--output", file)...)
	assert.Contains(t, string(try(os.ReadFile(file)).must(w)), strings.SplitAfter(sheet, "\n")[1])
	w.orderflow(2, "export", "invoices", "--month", "2027-13")
	w.orderflow(2, append(export, "--json")...)
}

// checkBackOffice migrates the recorded rows, which came after the empty stack's own migrations.
func (u *upgrade) checkBackOffice() {
	l := u.ledger()
	require.NoError(u.t, migrations.Start(u.ctx(), l, true))
	for _, p := range try(migrations.Wait(u.ctx(), l, patience, func(int) {})).must(u.world) {
		require.Equal(u.t, clock.Done, p.State, "%+v", p)
	}
	finds := func(field, value, orderID string) {
		found := try(u.admin.Orders(u.ctx(), url.Values{field: {value}})).must(u.world)
		assert.True(u.t, slices.ContainsFunc(found, func(o client.Order) bool { return o.OrderID == orderID }), "%s of %s", field, orderID)
	}
	for _, row := range u.old.Rows["orders"] {
		switch key := store.Split(row.Text("pk")); {
		case key[0] == "contact":
			finds("email", strings.ToUpper(row.Text("email")), key[1])
		case key[0] == "order" && row.Text("phone") != "":
			finds("phone", strings.Replace(row.Text("phone"), "+44 ", "0", 1), key[1])
		}
	}

	var want, got []string
	for _, o := range u.orders {
		invoice, err := u.admin.Invoice(u.ctx(), o.id)
		if client.Status(err) == http.StatusNotFound {
			continue
		}
		require.NoError(u.t, err)
		want = append(want, fmt.Sprint(o.id, documents.Invoice, invoice.Number, invoice.Taxes))
		for _, note := range invoice.CreditNotes {
			want = append(want, fmt.Sprint(o.id, documents.CreditNote, note.Number, note.Taxes))
		}
	}
	for _, d := range try(u.admin.Invoices(u.ctx(), nil)).must(u.world) {
		got = append(got, fmt.Sprint(d.OrderID, d.Type, d.Number, d.Taxes))
	}
	assert.NotEmpty(u.t, want)
	assert.ElementsMatch(u.t, want, got)
}
