package e2e

import (
	"context"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/service"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/functions/orders"
	"orderflow/internal/runtime/names"
	"orderflow/shop/client"
)

// withTimeout changes a setting of orders until the test ends.
func (w *world) withTimeout(setting service.Setting, limit time.Duration) {
	w.t.Helper()
	w.setEnv(names.EnvSetting(setting.Name), limit.String())
}

func onAction(action string, fault faultproxy.Fault) func(faultproxy.Call) faultproxy.Fault {
	return func(call faultproxy.Call) faultproxy.Fault {
		if call.Action == action {
			return fault
		}
		return nil
	}
}

// beforeTheTimer tries with ever longer time-outs until its players are quick enough, so that a slow machine fails nothing.
func (w *world) beforeTheTimer(attempt func(limit time.Duration) (inTime bool)) {
	w.t.Helper()
	for limit := 5 * time.Second; !attempt(limit); limit *= 3 {
		require.Less(w.t, limit, patience/3, "the timer always won")
	}
}

func TestA3DSecureThatIsFinishedAfterItsTimeOutChargesNothing(t *testing.T) {
	w := alone(t)
	w.withTimeout(orders.PaymentTimeout, time.Second)
	r := w.newRestaurant().withStock(10)
	o := r.place(client.CardChallenged)
	o.endsCancelled(events.ReasonPaymentTimeout)
	for range 2 {
		try(o.customer.Authenticate(w.ctx(), o.id, true)).refused(w, http.StatusConflict)
	}
	assert.Zero(t, o.endsCancelled(events.ReasonPaymentTimeout))
	assert.Equal(t, "VOIDED", o.awaitPayment().Status)
	assert.Len(t, w.logged("payments", o.id, "PaymentVoided", "PaymentAuthorised"), 1)
	assert.EqualValues(t, 10, r.stock())
}

func TestTheDeliveryTimerRefundsOnlyFoodThatWasNotPickedUp(t *testing.T) {
	w := alone(t)
	var r restaurant
	var left, carried order
	w.beforeTheTimer(func(limit time.Duration) bool {
		w.withTimeout(orders.DeliveryTimeout, limit)
		r = w.newRestaurant().withStock(10)
		left, carried = r.place(client.CardVisa).cook(client.Accept), r.place(client.CardVisa).cook(client.Accept)
		if left.await(client.Confirmed, client.Cancelled).Final() || carried.await(client.Confirmed, client.Cancelled).Final() {
			return false
		}
		carried.awaitJob()
		_, err := carried.courier.ActOnJob(w.ctx(), carried.id, client.Claim)
		if err == nil {
			_, err = carried.courier.ActOnJob(w.ctx(), carried.id, client.PickUp)
		}
		require.True(t, err == nil || client.HasCode(err, "job_cancelled"), err)
		return err == nil
	})

	assert.Equal(t, refundedInFull, left.endsCancelled(events.ReasonDeliveryTimeout))
	assert.Equal(t, []int64{usualTotal}, left.credited(1))
	try(left.courier.ActOnJob(w.ctx(), left.id, client.Claim)).refused(w, http.StatusConflict)

	eventually(w, func(context.Context) (int, error) { return len(w.logged("orders", carried.id, "OrderOverdue")), nil },
		func(overdue int) bool { return overdue > 0 })
	carried.await(client.OutForDelivery)
	carried.ride(client.Complete).await(client.Delivered)
	carried.awaitWorkflow()
	assert.Equal(t, paidOnce, carried.money())
	assert.EqualValues(t, 8, r.stock())
}

// The order takes the kitchen's answer, but the workflow never hears of it, so its timer fires and loses.
func TestATimeOutThatLosesTheRaceCompensatesNothing(t *testing.T) {
	w := alone(t)
	w.inject(onAction("SendTaskSuccess", faultproxy.Answer(http.StatusOK, struct{}{})))
	var o order
	w.beforeTheTimer(func(limit time.Duration) bool {
		r := w.newRestaurant(acceptWithin(int64(limit.Seconds()))).withStock(10)
		o = r.place(client.CardVisa)
		if o.await(client.AwaitingRestaurant, client.Cancelled).Final() {
			return false
		}
		o.awaitTicket()
		_, err := r.staff.ActOnTicket(w.ctx(), r.id, o.id, client.Accept)
		require.True(t, err == nil || client.HasCode(err, "ticket_cancelled"), err)
		return o.await(client.Accepted, client.Confirmed, client.Cancelled).Status != client.Cancelled
	})
	try(o.customer.CancelOrder(w.ctx(), o.id)).refused(w, http.StatusConflict)
	o.await(client.Confirmed)

	steps := o.steps()
	require.Contains(t, steps, "CancelOrder", "the timer fired")
	assert.Equal(t, []string{"CancelOrder", "CapturePayment", "AwaitDelivery"}, steps[slices.Index(steps, "CancelOrder"):])
	assert.Equal(t, paidOnce, o.money())
	assert.EqualValues(t, 8, o.restaurant.stock())
}
