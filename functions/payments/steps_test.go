package payments_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/servicetest"
	"orderflow/flow/workflow"
	"orderflow/functions/payments"
	"orderflow/functions/payments/sandbox"
)

func TestEveryStepCanBeRepeatedInAnyLaterState(t *testing.T) {
	onEachProvider(t, func(t *testing.T, f fixture) {
		for range 2 {
			require.Empty(t, f.authorise("o", sandbox.CardVisa))
			assert.Equal(t, sandbox.Totals{HeldMinor: total}, f.totals("o"))
		}
		for range 2 {
			f.pay("o")
			captured, failure := f.void("o")
			require.Empty(t, failure)
			assert.EqualValues(t, total, captured, "gross, also after refunds")
			require.Empty(t, f.refund("o", "r1", 450))
			require.Empty(t, f.refund("o", "r2", 2000))
		}
		assert.Equal(t, paid(total), f.totals("o"))
		assert.Equal(t, payments.PaymentReply{
			OrderID: "o", Status: payments.Refunded, AmountMinor: total, CapturedMinor: total, RefundedMinor: total, Currency: "GBP",
		}, f.payment("o"))
		assert.Equal(t, []string{"PaymentAuthorised", "PaymentCaptured"}, f.story("o"))
	})
}

func TestADeclinedPaymentStaysDeclined(t *testing.T) {
	onEachProvider(t, func(t *testing.T, f fixture) {
		for _, card := range []string{sandbox.CardDeclined, "pm_unknown"} {
			assert.Equal(t, "PaymentDeclined", f.authorise(card, card))
			f.voidsWithNothingTaken(card)
			assert.Equal(t, "PaymentDeclined", f.authorise(card, sandbox.CardVisa))
			assert.Equal(t, "CaptureFailed", f.capture(card))
			assert.Equal(t, payments.Declined, f.payment(card).Status)
			assert.Equal(t, []string{"PaymentDeclined"}, f.story(card))
		}
	})
}

func TestAVoidReleasesTheHold(t *testing.T) {
	onEachProvider(t, func(t *testing.T, f fixture) {
		require.Empty(t, f.authorise("o", sandbox.CardVisa))
		f.voidsWithNothingTaken("o")
		f.voidsWithNothingTaken("o")
		assert.Equal(t, "CaptureFailed", f.capture("o"))
		assert.Equal(t, "AlreadyVoided", f.authorise("o", sandbox.CardVisa))
		assert.Equal(t, "RefundRefused", f.refund("o", "r", 1))
		assert.Equal(t, []string{"PaymentAuthorised", "PaymentVoided"}, f.story("o"))
	})
}

func TestAVoidThatComesFirstBlocksThePayment(t *testing.T) {
	onEachProvider(t, func(t *testing.T, f fixture) {
		f.voidsWithNothingTaken("o")
		assert.Equal(t, "AlreadyVoided", f.authorise("o", sandbox.CardVisa))
		assert.Zero(t, f.totals("o"))
		assert.Equal(t, payments.Voided, f.payment("o").Status)
		assert.Empty(t, f.story("o"), "no hold was released")
	})
}

func TestALapsedHoldFailsTheCaptureAndStillVoids(t *testing.T) {
	onEachProvider(t, func(t *testing.T, f fixture) {
		require.Empty(t, f.authorise("o", sandbox.CardCaptureFails))
		assert.Equal(t, "CaptureFailed", f.capture("o"))
		f.voidsWithNothingTaken("o")
		assert.Equal(t, []string{"PaymentAuthorised", "PaymentVoided"}, f.story("o"))
	})
}

func TestARefundNeverPassesWhatWasCaptured(t *testing.T) {
	onEachProvider(t, func(t *testing.T, f fixture) {
		f.pay("o")
		require.Empty(t, f.refund("o", "r1", 2000))
		assert.Equal(t, "RefundRefused", f.refund("o", "r2", 451))
		assert.Equal(t, "RefundRefused", f.refund("o", "r1", 450), "the same ID with another amount")
		assert.Equal(t, "RefundRefused", f.refund("o", "r3", 0))
		assert.Equal(t, "RefundRefused", f.refund("o", "r4", -1))
		assert.Equal(t, paid(2000), f.totals("o"))
		assert.Equal(t, payments.Captured, f.payment("o").Status)
	})
}

func TestTheLargestAmountIsExactAndACardThatCannotCarryItDeclines(t *testing.T) {
	onEachProvider(t, func(t *testing.T, f fixture) {
		const most = 999_999_999_999
		in := order("visa", sandbox.CardVisa)
		in["currency"], in["total_minor"], in["refund_id"], in["amount_minor"] = "IDR", most, "r", most-1
		for _, name := range []string{"AuthorisePayment", "CapturePayment", "RefundPayment"} {
			require.Empty(t, f.Step(name, in, nil), name)
		}
		assert.Equal(t, sandbox.Totals{Captures: 1, CapturedMinor: most, RefundedMinor: most - 1}, f.totals("visa"))

		in["order_id"], in["payment_method"], in["total_minor"] = "nine-digits", sandbox.CardAmex, 999_999_999
		assert.Empty(t, f.Step("AuthorisePayment", in, nil))
		in["order_id"], in["total_minor"] = "ten-digits", 1_000_000_000
		assert.Equal(t, "PaymentDeclined", f.Step("AuthorisePayment", in, nil))
		f.voidsWithNothingTaken("ten-digits")
		assert.Equal(t, []string{"PaymentDeclined"}, f.story("ten-digits"))
	})
}

func TestStepsForAnUnknownOrderStoreNothing(t *testing.T) {
	f := withSandbox(t)
	assert.Equal(t, "CaptureFailed", f.capture("o"))
	assert.Equal(t, "RefundRefused", f.refund("o", "r", 1))
	assert.Equal(t, workflow.PermanentFault, f.Step("AuthorisePayment", map[string]any{"order_id": "o"}, nil))
	assert.Empty(t, f.Rows())
}

func TestAPaidOrderCostsFewRoundTrips(t *testing.T) {
	f, _ := withStripe(t)
	proxy := servicetest.Intercept(t, f.Table)
	f.pay("o")
	assert.Equal(t, []string{
		"BatchGetItem", "PutItem", "TransactWriteItems", // authorise
		"GetItem", "TransactWriteItems", // capture
	}, proxy.Actions())
}
