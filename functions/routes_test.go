package functions_test

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"testing"

	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/e2e/recording"
	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/event"
	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/functions"
	"orderflow/functions/payments"
	"orderflow/functions/payments/sandbox"
	"orderflow/internal/runtime/private"
	"orderflow/shop"
	"orderflow/shop/shoptest"
)

func TestEveryRouteRefusesWhatItWouldMisread(t *testing.T) {
	for _, definition := range functions.Services() {
		t.Run(definition.Name, servicetest.Routes{Harness: serving(t, definition), Caller: withEveryRole}.CheckInput)
	}
}

func TestEveryValueOfAStatusFilterIsRead(t *testing.T) {
	checked := 0
	for _, definition := range functions.Services() {
		for path, at := range api.Inside(private.Key{}).Describe(definition.Routes).Paths {
			if at.Get == nil || !slices.ContainsFunc(at.Get.Parameters, func(p *huma.Param) bool { return p.Name == "status" }) {
				continue
			}
			checked++
			h, list := serving(t, definition), "GET "+strings.NewReplacer("{", "", "}", "").Replace(path)
			h.Request(withEveryRole(nil), list+"?status=cancelled&STATUS=cancelled", nil).Expect(http.StatusOK)
			h.Request(withEveryRole(nil), list+"?status=", nil).Expect(http.StatusOK)
			refusal := h.Request(withEveryRole(nil), list+"?status=lost&status=cancelled", nil).Problem(http.StatusUnprocessableEntity)
			assert.Equal(t, "status", refusal.Errors[0].Field, list)
		}
	}
	assert.Positive(t, checked)
}

// Each service gets the rows of a busy stage, among which is something that each route's example works on.
func TestEveryRouteThatWritesHonoursAKey(t *testing.T) {
	stage, err := recording.Read("../e2e/testdata/format-1", func(text string) string { return text })
	require.NoError(t, err)
	for _, definition := range functions.Services() {
		if !slices.ContainsFunc(definition.Routes, func(r api.Route) bool { return r.Method() != http.MethodGet }) {
			continue
		}
		t.Run(definition.Name, func(t *testing.T) {
			servicetest.Routes{Harness: busy(t, definition, stage.Rows[definition.Name]), Caller: withEveryRole, PutBack: true}.CheckRepeats(t)
		})
	}
}

func busy(t *testing.T, definition service.Definition, rows []recording.Row) *servicetest.Harness {
	h := serving(t, definition)
	for _, row := range rows {
		if kind := store.Split(row.Text("pk"))[0]; kind != "event" && kind != "marker" {
			h.Load(row)
		}
	}
	menu := []event.Envelope{h.Envelope(restaurant), h.Envelope(events.DishUpdated{Dish: pizza})} // which the examples name
	require.NoError(t, h.Consume(h.Heard(menu)...))
	if definition.Name == "restaurants" { // the stage has no pickups, and one is needed for each way to end
		for _, id := range []string{"ord-pickup-1", "ord-pickup-2"} {
			pickup := shoptest.Confirmed(shoptest.Order(id))
			pickup.Fulfilment = events.ByPickup
			h.Deliver(pickup)
		}
	}
	if definition.Name == "orders" { // with no payments to ask, only a refund that already has its outcome can be resolved
		require.NoError(t, h.Table.Run(t.Context(), func(_ context.Context, tx *store.Tx) error {
			tx.Put(store.NewKey("order", "ord-resolved").Child("refund", "ref-1"), map[string]any{
				"id": "ref-1", "order_id": "ord-resolved", "progress": map[string]any{"provider_status": events.RefundSettled},
				"resolutions": map[string]any{"paid_elsewhere": map[string]any{"outcome": shop.PaidElsewhere}},
			})
			return nil
		}))
	}
	return h
}

// withEveryRole is the courier or the customer that a thing belongs to.
func withEveryRole(thing map[string]any) auth.Identity {
	courier, _ := thing["courier_id"].(string)
	customer, _ := thing["customer_id"].(string)
	return servicetest.User(cmp.Or(courier, customer, "someone"), auth.RoleAdmin, shop.RoleCourier)
}

// serving runs all of a service's routes. Those of payments get the sandbox, if it has them.
func serving(t *testing.T, definition service.Definition) *servicetest.Harness {
	bank := &sandbox.Provider{}
	for _, route := range payments.Service(payments.Deps{Provider: bank}).Routes {
		if at := slices.IndexFunc(definition.Routes, func(r api.Route) bool { return r.Op == route.Op }); at >= 0 {
			definition.Routes[at] = route
		}
	}
	h := servicetest.New(t, definition)
	bank.Table = h.Table
	return h
}
