package wording_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/shop/wording"
)

func TestEveryCancellationHasWordsOfItsOwnAndOnlyAPaidOnePromisesARefund(t *testing.T) {
	all := []wording.Cancellation{
		{Reason: "of_a_later_release"},
		{Reason: events.ReasonPaymentDeclined, ChallengeFailed: true},
		{Reason: events.ReasonAdmin, Code: "over_limit"},
		{Reason: events.ReasonDeliveryTimeout, Fulfilment: events.ByPickup},
	}
	field, found := reflect.TypeFor[events.OrderCancelled]().FieldByName("Reason")
	require.True(t, found)
	for reason := range strings.SplitSeq(field.Tag.Get("enum"), ",") {
		all = append(all, wording.Cancellation{Reason: events.CancelReason(reason)})
	}
	said := map[string]bool{}
	for _, c := range all {
		why := c.Why()
		assert.False(t, said[why.Brief] || said[why.Sentence], "%+v shares its words", c)
		said[why.Brief], said[why.Sentence] = true, true
		assert.NotContains(t, c.Money(false), "refund", c)
		assert.Contains(t, c.Money(true), "will be refunded", c)
	}
}

func TestNobodyIsToldThatTheyWereNotChargedWhileACaptureMayBeUnderWay(t *testing.T) {
	for _, reason := range []events.CancelReason{events.ReasonAdmin, events.ReasonRestaurant, events.ReasonSystem, events.ReasonPaymentFailed} {
		assert.NotContains(t, wording.Cancellation{Reason: reason}.Money(false), "charged", reason)
	}
}
