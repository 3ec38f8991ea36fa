package e2e

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/event"
	"orderflow/functions/settlements"
	"orderflow/internal/runtime/consumer"
	"orderflow/shop/client"
)

func TestAStatementHasASaleLessItsRefundAndCommission(t *testing.T) {
	w := together(t)
	r := w.newRestaurant()
	path := "/settlements/" + r.id
	try(client.Call[any](w.ctx(), w.admin.Client, client.Request{Route: "PUT " + path + "/terms", Body: `{"commission_percent": 10}`})).must(w)
	o := r.place(client.CardVisa).deliver()
	try(w.admin.Refund(w.ctx(), newID("key"), o.id, "cold", 500)).must(w)
	o.awaitRefunded(500)
	o.awaitInvoice(1)
	for _, event := range w.logged("orders", o.id, "OrderConfirmed", "OrderDelivered", "OrderRefunded") {
		w.awaitMarker("settlements", event.ID, consumer.Done)
	}

	closing := client.Request{Route: "POST " + path + "/close", Key: newID("key")}
	for range 2 {
		try(client.Call[any](w.ctx(), w.admin.Client, closing)).must(w)
	}
	statements := try(client.List[settlements.StatementWithOrders](w.ctx(), r.staff.Client, "GET "+path)).must(w)
	require.Len(t, statements, 1)
	s := statements[0]
	assert.Equal(t, events.Takings{SalesMinor: 2300, RefundsMinor: 469, DeliveryFeesMinor: 150}, s.Takings)
	assert.Equal(t, []int64{1, 183, 1648}, []int64{s.Number, s.CommissionMinor, s.PayableMinor})
	assert.Equal(t, []settlements.StatementOrder{{OrderID: o.id, ConfirmedAt: s.Orders[0].ConfirmedAt, CommissionPercent: 10, Takings: s.Takings}},
		try(client.List[settlements.StatementOrder](w.ctx(), r.staff.Client, "GET "+path+"/statements/1/orders")).must(w))

	eventually(w, func(context.Context) ([]event.Envelope, error) {
		return w.logged("settlements", "settlements/"+r.id, "StatementIssued"), nil
	}, func(log []event.Envelope) bool { return len(log) == 1 })
}
