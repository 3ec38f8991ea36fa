package orders_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/auth"
	"orderflow/flow/servicetest"
	"orderflow/functions/payments/sandbox"
	"orderflow/shop"
)

// support runs a step as the operator sam. A refusal is a result, and never an error.
func (s *fixture) support(step, orderID string, more object) (result object) {
	s.t.Helper()
	input := object{"order_id": orderID, "operator": "sam"}
	maps.Copy(input, more)
	assert.Empty(s.t, s.Step(step, input, &result))
	return result
}

func refusedAs(result object) any {
	refusal, _ := result["refused"].(object)
	return refusal["code"]
}

func TestSupportsRefundIsPricedAndThenMadeOnce(t *testing.T) {
	p := newPaying(t, "pm_card_visa")
	cold := object{"mark": 0, "reason": "cold", "lines": []object{{"line_id": "line-1", "qty": 1}}}
	assert.EqualValues(t, 1150, p.support(shop.StepPriceRefund, p.id, cold)["amount_minor"])
	assert.Empty(t, servicetest.Published[events.RefundRequested](p.Harness), "pricing stores nothing")

	var tabs sync.WaitGroup
	for range 3 {
		tabs.Go(func() { assert.EqualValues(t, 1150, p.support(shop.StepRefund, p.id, cold)["amount_minor"]) })
	}
	tabs.Wait()
	assert.Equal(t, true, p.support(shop.StepRefund, p.id, cold)["repeated"])
	assert.Equal(t, "refunded_meanwhile", refusedAs(p.support(shop.StepRefund, p.id, object{"mark": 0, "reason": "late", "amount_minor": 100})))
	assert.Len(t, servicetest.Published[events.RefundRequested](p.Harness), 1)

	described := p.support(shop.StepDescribe, p.id, nil)
	assert.EqualValues(t, 1300, described["refundable_minor"])
	assert.Equal(t, "CAPTURED", described["payment"].(object)["status"])
	assert.Equal(t, "operator:sam", described["refunds"].([]any)[0].(object)["requested_by"])

	p.request("by the API", object{"reason": "late", "amount_minor": 100})
	cold["mark"] = described["mark"]
	assert.Equal(t, "refunded_meanwhile", refusedAs(p.support(shop.StepRefund, p.id, cold)))
	cold["mark"] = p.support(shop.StepDescribe, p.id, nil)["mark"]
	assert.Nil(t, p.support(shop.StepRefund, p.id, cold)["repeated"])
	assert.Len(t, servicetest.Published[events.RefundRequested](p.Harness), 3)
}

func TestSupportIsHeldToTheRoutesRules(t *testing.T) {
	s := newShop(t)
	id := s.confirmed()
	for _, bad := range []object{
		{"reason": ""},
		{"reason": strings.Repeat("x", 501)},
		{"reason": "x", "amount_minor": 0},
		{"reason": "x", "amount_minor": -5},
		{"reason": "x", "lines": []object{{"line_id": "line-1", "qty": -1}}},
		{"reason": "x", "amount_minor": 5, "lines": []object{{"line_id": "line-1", "qty": 1}}},
		{"reason": "x", "operator": ""},
	} {
		assert.Equal(t, "invalid_request", refusedAs(s.support(shop.StepRefund, id, bad)), bad)
	}
	tooMuch := s.support(shop.StepRefund, id, object{"reason": "x", "amount_minor": 2451})
	assert.Contains(t, tooMuch["refused"].(object)["detail"], "only £24.50 is left")
	assert.Equal(t, "not_paid", refusedAs(s.support(shop.StepRefund, s.place(), object{"reason": "x"})))
	assert.Equal(t, "invalid_request", refusedAs(s.support(shop.StepEndRefund, id, object{"refund_id": "r", "outcome": "lost", "note": "x"})))
	for _, step := range []string{shop.StepDescribe, shop.StepDetails, shop.StepCancel, shop.StepRefund} {
		assert.Equal(t, "not_found", refusedAs(s.support(step, "ord-none", object{"reason": "x"})), step)
	}
	assert.Equal(t, "invalid_cursor", refusedAs(s.support(shop.StepFind, "", object{"cursor": "damaged"})))
	assert.Empty(t, servicetest.Published[events.RefundRequested](s.Harness))
}

func TestACancellationKeepsWhoAskedThoughItsRequestDies(t *testing.T) {
	p := newPaying(t, "pm_card_visa")
	p.loseReplies = true
	require.NotEmpty(t, p.Step(shop.StepCancel, shop.Act{OrderID: p.id, Operator: "kim"}, nil))
	waiting := p.support(shop.StepDescribe, p.id, nil)
	assert.Nil(t, waiting["cancelled_by"])
	assert.Equal(t, true, waiting["payment_unread"], "the order is shown without its payment")

	p.loseReplies = false
	p.Deliver(servicetest.Published[events.DeliveryWithdrawn](p.jobs)[0])
	assert.Nil(t, refusedAs(p.support(shop.StepCancel, p.id, nil)))
	described := p.support(shop.StepDescribe, p.id, nil)
	assert.Equal(t, []any{"CANCELLED", "operator:kim", false}, []any{described["status"], described["cancelled_by"], described["may_cancel"]})
	assert.Len(t, servicetest.Published[events.OrderCancelled](p.Harness), 1)

	unpaid := p.place()
	p.Request(admin, "POST /orders/"+unpaid+"/cancel", nil).Expect(http.StatusOK)
	described = p.support(shop.StepDescribe, unpaid, nil)
	assert.Equal(t, admin.Subject, described["cancelled_by"])
	assert.Nil(t, described["payment"])
}

func TestSupportResolvesAStuckRefund(t *testing.T) {
	p := newPaying(t, sandbox.CardRefundFails)
	refund := p.support(shop.StepRefund, p.id, object{"reason": "cold", "amount_minor": 500})
	require.False(t, p.run(refund))
	shown := func() object { return p.support(shop.StepDescribe, p.id, nil)["refunds"].([]any)[0].(object) }
	assert.Equal(t, []any{true, true}, []any{shown()["stuck"], shown()["may_withdraw"]})

	resolve := func(operator string, outcome shop.Outcome) any {
		return refusedAs(p.support(shop.StepEndRefund, p.id, object{"operator": operator, "refund_id": refund["refund_id"], "outcome": outcome, "note": "in cash"}))
	}
	assert.Nil(t, resolve("kim", shop.PaidElsewhere))
	assert.Nil(t, resolve("sam", shop.PaidElsewhere))
	assert.Equal(t, "refund_not_stuck", resolve("sam", shop.Withdrawn))
	after := shown()
	assert.Equal(t, []any{"REFUNDED", "operator:kim", nil}, []any{after["status"], after["resolved_by"], after["stuck"]})
}

func TestOnlyOneStepShowsPersonalDetails(t *testing.T) {
	p, ada := newPaying(t, "pm_card_visa"), auth.Identity{Subject: "cus-2", Email: "ada@example.com"}
	p.id = p.Request(ada, "POST /orders", checkout(nil), "Idempotency-Key", "k").Expect(http.StatusCreated).JSON()["order_id"].(string)
	for _, step := range []string{shop.StepFind, shop.StepDescribe, shop.StepDetails} {
		shown := fmt.Sprint(p.support(step, p.id, nil))
		assert.Contains(t, shown, p.id)
		for _, detail := range []string{"Example Street", "020 7946 0000", "Ring twice", ada.Email} {
			assert.Equal(t, step == shop.StepDetails, strings.Contains(shown, detail), "%s: %s", step, detail)
		}
	}
}

func TestAFailedChallengeIsToldApartFromADeclinedCard(t *testing.T) {
	s := newShop(t)
	failed, withdrawn := s.place(), s.place()
	s.Request(customer, "POST /orders/"+withdrawn+"/cancel", nil).Expect(http.StatusOK)
	for _, id := range []string{withdrawn, failed} {
		s.Deliver(events.PaymentChallengeEnded{Payment: events.Payment{OrderRef: events.OrderRef{OrderID: id}, CustomerID: customer.Subject, Currency: "GBP"}})
	}
	assert.True(t, last[events.OrderCancelled](s).ChallengeFailed)
	assert.Equal(t, true, s.order(failed)["challenge_failed"])
	assert.Nil(t, s.order(withdrawn)["challenge_failed"])
}
