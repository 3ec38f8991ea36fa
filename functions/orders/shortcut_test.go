package orders_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/servicetest"
	"orderflow/flow/workflow"
	"orderflow/functions/inventory"
)

func (s *fixture) callInventory(ctx context.Context, name string, input, result any) error {
	return s.stock.Call(ctx, name, input, result)
}

// withCallees is a shop whose shortcuts reach the real inventory and payments.
func withCallees(t *testing.T) *fixture {
	s := newShop(t)
	s.stock = servicetest.New(t, inventory.Service())
	s.startPayments()
	return s
}

func execution(id, card string) object {
	return object{
		"order_id": id, "customer_id": customer.Subject, "restaurant_id": "res-1", "items": []object{line("d-5", 2)},
		"total_minor": 2450, "currency": "GBP", "payment_method": card, "timeouts": object{"restaurant": 600, "delivery": 3600},
	}
}

func (s *fixture) shortcut(name string, state object, enteredAgo time.Duration) (refusal string) {
	return s.Await(name, state, workflow.Task{Token: name, EnteredAt: time.Now().Add(-enteredAgo)}, nil)
}

func TestTheShortcutsPayAndWaitAndLeaveTheKitchenAllItsTime(t *testing.T) {
	s := withCallees(t)
	id := s.place()
	state, before := execution(id, "pm_card_visa"), time.Now().Truncate(time.Millisecond)
	require.Empty(t, s.shortcut("PayAndAwaitRestaurant", state, time.Second))
	assert.WithinRange(t, last[events.OrderSubmitted](s).AcceptBy.Add(-10*time.Minute), before, time.Now())
	assert.Len(t, s.stock.State().Rows, 1, "the reservation")
	assert.Len(t, servicetest.Published[events.PaymentAuthorised](s.payments), 1)

	s.Deliver(accepted(id))
	assert.Equal(t, "NotCaptured", s.Step("ReviewDelay", state, nil))
	require.Empty(t, s.shortcut("CaptureAndAwaitDelivery", state, 0))
	assert.Len(t, servicetest.Published[events.PaymentCaptured](s.payments), 1)
	s.Deliver(events.DeliveryCompleted{Delivery: job(id)})
	assert.Equal(t, []string{"SendTaskSuccess PayAndAwaitRestaurant", "SendTaskSuccess CaptureAndAwaitDelivery"}, s.told())
}

func TestAShortcutThatCannotGoStraightOnLeavesTheOrderAsItWas(t *testing.T) {
	s := withCallees(t)
	for name, c := range map[string]struct {
		field      string
		value      any
		enteredAgo time.Duration
		refusal    string
	}{
		"a declined card":   {"payment_method", "pm_card_chargeDeclined", 0, "NotAuthorised"},
		"a cancelled order": {"cancelled", true, 0, "LongWay"},
		"a short time-out":  {"timeouts", object{"restaurant": 119}, 0, "LongWay"},
		"no time left":      {"attempt", 0, 10 * time.Second, "LongWay"},
		"a scheduled order": {"scheduled", true, 0, "TooEarly"},
	} {
		id := s.place()
		state := execution(id, "pm_card_visa")
		state[c.field] = c.value
		assert.Equal(t, c.refusal, s.shortcut("PayAndAwaitRestaurant", state, c.enteredAgo), name)
		assert.Equal(t, "AWAITING_PAYMENT", s.order(id)["status"], name)
	}

	id := s.place()
	s.ask("AwaitRestaurant", id)
	s.Deliver(accepted(id))
	assert.Equal(t, "LongWay", s.shortcut("CaptureAndAwaitDelivery", execution(id, "pm_card_visa"), 0), "nothing is held")
	assert.Equal(t, "ACCEPTED", s.order(id)["status"])
}
