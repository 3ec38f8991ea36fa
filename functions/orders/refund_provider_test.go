package orders_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/servicetest"
	"orderflow/functions/payments"
	"orderflow/functions/payments/sandbox"
)

// paying is an order of 2450 with the real payments service, whose events reach orders only when a test passes them on.
type paying struct {
	*fixture
	id string
}

func (s *fixture) callPayments(ctx context.Context, name string, input, result any) error {
	if err := s.payments.Call(ctx, name, input, result); err != nil || !s.loseReplies {
		return err
	}
	return io.ErrUnexpectedEOF
}

func (s *fixture) startPayments() {
	bank := &sandbox.Provider{}
	s.payments = servicetest.New(s.t, payments.Service(payments.Deps{Provider: bank}))
	bank.Table = s.payments.Table
}

// newCaptured is an order whose money has been taken, which it has not yet heard.
func newCaptured(t *testing.T, card string) paying {
	s := newShop(t)
	s.startPayments()
	p := paying{s, s.place()}
	for _, step := range []string{"AuthorisePayment", "CapturePayment"} {
		input := object{"order_id": p.id, "customer_id": customer.Subject, "total_minor": 2450, "currency": "GBP", "payment_method": card}
		require.Empty(t, s.payments.Step(step, input, nil))
	}
	return p
}

func newPaying(t *testing.T, card string) paying {
	p := newCaptured(t, card)
	p.confirm(p.id)
	return p
}

func (p paying) atProvider(action string, body any) {
	p.payments.Request(admin, "POST /payments/"+p.id+"/sandbox/"+action, body).Expect(http.StatusOK)
}

// passOn delivers all of payments' events so far, the newest first.
func (p paying) passOn() {
	news := p.Heard(p.payments.Published())
	for _, envelope := range slices.Backward(news) {
		require.NoError(p.t, p.Consume(envelope))
	}
}

// run plays a refund's execution, and reports whether it succeeded.
func (p paying) run(refund object) bool {
	input := object{"order_id": p.id, "refund_id": refund["refund_id"], "amount_minor": refund["amount_minor"], "currency": "GBP"}
	var result object
	paid := p.payments.Step("RefundPayment", input, &result) == ""
	if input["progress"] = result; paid {
		require.Empty(p.t, p.Step("RecordRefund", input, nil))
	}
	p.passOn()
	return paid
}

func (p paying) request(key string, body object) object {
	return p.refund(p.id, key, body).Expect(http.StatusAccepted).JSON()
}

func (p paying) stuckRefund(body object) object {
	refund := p.request("stuck", body)
	require.False(p.t, p.run(refund))
	return refund
}

func (p paying) listed() (refunds []object) {
	for _, item := range p.Request(admin, "GET /orders/"+p.id+"/refunds", nil).Expect(http.StatusOK).JSON()["items"].([]any) {
		refunds = append(refunds, item.(object))
	}
	return refunds
}

func (p paying) resolve(refund object, outcome string) servicetest.Reply {
	return p.Request(admin, "POST /orders/"+p.id+"/refunds/"+refund["refund_id"].(string)+"/resolve", object{"outcome": outcome, "note": "Rang them"})
}

// credited checks what has been booked, and that the order, the payment and the provider agree.
func (p paying) credited(amounts ...int64) {
	p.t.Helper()
	var booked []int64
	for _, e := range servicetest.Published[events.OrderRefunded](p.Harness) {
		booked = append(booked, e.AmountMinor)
	}
	assert.ElementsMatch(p.t, amounts, booked)
	payment := p.payments.Books(p.id)
	assert.Equal(p.t, p.Books(p.id)["refunded_minor"], payment["refunded_minor"])
	assert.Equal(p.t, payment["returned_minor"], payment["provider_refunded_minor"])
}

func TestARefundFromTheDashboardIsBookedOnceAndIsOwedIfItFails(t *testing.T) {
	for _, heardAtOnce := range []bool{true, false} {
		p := newPaying(t, sandbox.CardVisa)
		p.atProvider("refund", object{"amount_minor": 500})
		if heardAtOnce {
			p.passOn()
			assert.Equal(t, "REFUNDED", p.listed()[0]["status"])
			assert.Regexp(t, "^re_", p.listed()[0]["provider_reference"])
		}
		p.atProvider("fail-refund", nil)
		p.passOn()
		refund := p.listed()[0]
		assert.Equal(t, []any{"PENDING", "stopped"}, []any{refund["status"], refund["provider_status"]})
		assert.Equal(t, "refund_has_credit_note", p.resolve(refund, "withdrawn").Problem(http.StatusConflict).Code)
		p.resolve(refund, "paid_elsewhere").Expect(http.StatusOK)
		p.passOn()
		p.credited(500)
		assert.Len(t, p.Unsettled(), 1, "only the order's own workflow")
	}
}

func TestARefundFromTheDashboardWaitsForTheNewsOfTheCapture(t *testing.T) {
	p := newCaptured(t, sandbox.CardVisa)
	p.atProvider("refund", object{"amount_minor": 500})
	p.passOn()
	p.confirm(p.id)
	p.credited(500)
}

func TestARefundFromTheDashboardThatRacesOursIsCreditedOnce(t *testing.T) {
	for _, c := range []struct {
		ours, theirs int64
		credited     []int64
	}{{2450, 2450, []int64{2450}}, {2450, 500, []int64{2450}}, {2000, 1000, []int64{2000, 450}}, {500, 500, []int64{500, 500}}} {
		for _, notify := range []bool{true, false} {
			p := newPaying(t, sandbox.CardVisa)
			ours := p.request("k", object{"amount_minor": c.ours})
			p.atProvider("refund", object{"amount_minor": c.theirs, "notify": notify})
			p.passOn()
			assert.True(t, p.run(ours))
			p.payments.Books(p.id)
			p.passOn()
			p.credited(c.credited...)
			assert.Len(t, p.listed(), len(c.credited))
			assert.Len(t, p.Unsettled(), 1, "only the order's own workflow")
		}
	}
}

func TestARefundFromTheDashboardSettlesAStuckOne(t *testing.T) {
	p := newPaying(t, sandbox.CardRefundFails)
	stuck := p.stuckRefund(object{"amount_minor": 500})
	p.atProvider("refund", object{"amount_minor": 500})
	p.passOn()
	p.credited(500)
	require.Len(t, p.listed(), 1)
	assert.Equal(t, []any{stuck["refund_id"], "REFUNDED"}, []any{p.listed()[0]["refund_id"], p.listed()[0]["status"]})
}

func TestADisputeBlocksRefundsUntilItIsWon(t *testing.T) {
	p := newPaying(t, sandbox.CardVisa)
	onItsWay := p.request("first", object{"amount_minor": 500})
	p.atProvider("dispute", object{"status": "open"})
	assert.False(t, p.run(onItsWay))
	assert.Equal(t, "payment_disputed", p.refund(p.id, "second", object{"amount_minor": 100}).Problem(http.StatusConflict).Code)

	p.told()
	p.atProvider("dispute", object{"status": "won"})
	p.passOn()
	assert.Len(t, p.told(), 1, "the first refund is started again")
	p.request("second", object{"amount_minor": 100})
}

func TestAWithdrawnRefundFreesItsLines(t *testing.T) {
	p := newPaying(t, sandbox.CardRefundFails)
	both := object{"lines": []object{{"line_id": "line-1", "qty": 2}}}
	stuck := p.stuckRefund(both)
	p.Request(kitchen, "POST /orders/"+p.id+"/refunds/"+stuck["refund_id"].(string)+"/resolve", object{"outcome": "withdrawn", "note": "x"}).Problem(http.StatusForbidden)
	p.resolve(object{"refund_id": "ref-none"}, "withdrawn").Problem(http.StatusNotFound)
	for range 2 {
		shown := p.resolve(stuck, "withdrawn").Expect(http.StatusOK).JSON()
		assert.Equal(t, []any{"WITHDRAWN", "Rang them", admin.Subject}, []any{shown["status"], shown["note"], shown["resolved_by"]})
		p.passOn()
	}
	assert.Equal(t, "refund_not_stuck", p.resolve(stuck, "paid_elsewhere").Problem(http.StatusConflict).Code)
	require.Len(t, servicetest.Published[events.RefundCancelled](p.Harness), 1)
	assert.Empty(t, last[events.RefundCancelled](p.fixture).RefundedQty)
	p.credited()
	assert.Len(t, p.Unsettled(), 1, "only the order's own workflow")

	again := p.request("again", both)
	assert.Equal(t, "refund_not_stuck", p.resolve(again, "withdrawn").Problem(http.StatusConflict).Code)
}

func TestAResolutionWhoseReplyIsLostIsFinishedByItsEvent(t *testing.T) {
	p := newPaying(t, sandbox.CardRefundFails)
	stuck := p.stuckRefund(object{"amount_minor": 500})
	p.loseReplies = true
	assert.GreaterOrEqual(t, p.resolve(stuck, "paid_elsewhere").Status, http.StatusInternalServerError)
	p.passOn()
	p.credited(500)
	assert.Equal(t, []any{"REFUNDED", "paid_elsewhere", admin.Subject}, []any{p.listed()[0]["status"], p.listed()[0]["outcome"], p.listed()[0]["resolved_by"]})
}

func TestACancelledOrdersMoneyStaysOwed(t *testing.T) {
	p := newPaying(t, sandbox.CardRefundFails)
	earlier := p.stuckRefund(object{"amount_minor": 500})
	p.Request(admin, "POST /orders/"+p.id+"/cancel", nil).Expect(http.StatusOK)
	p.resolve(earlier, "withdrawn").Expect(http.StatusOK)
	for _, refund := range p.listed() {
		if refund["status"] != "WITHDRAWN" {
			require.False(t, p.run(refund))
			assert.Equal(t, "refund_of_cancellation", p.resolve(refund, "withdrawn").Problem(http.StatusConflict).Code)
			p.resolve(refund, "paid_elsewhere").Expect(http.StatusOK)
		}
	}
	p.credited(1950, 500)
}
