package orders_test

import (
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
)

// lag has the indexes of orders list nothing, as they do of an order that has just been placed or has just ended.
func (s *fixture) lag() {
	servicetest.Intercept(s.t, s.Table).Inject(func(call faultproxy.Call) faultproxy.Fault {
		if call.Action == "Query" && ordersIndex.Match(call.Body) {
			return faultproxy.Answer(http.StatusOK, object{"Items": []any{}})
		}
		return nil
	})
}

var ordersIndex = regexp.MustCompile(`"IndexName":\s*"(customer|phase)"`)

func (s *fixture) close(id string) {
	s.cancel(admin, id).Expect(http.StatusOK)
	require.Empty(s.t, s.Step("CloseOrder", object{"order_id": id}, nil))
}

func TestAnErasureReachesOrdersThatTheIndexLacks(t *testing.T) {
	s := newShop(t)
	ended, open := s.delivered("first"), s.place()
	s.lag()
	s.Request(customer, "DELETE /customers/cus-1", nil).Expect(http.StatusAccepted)
	s.Advance(5 * time.Second)
	assert.Equal(t, true, s.order(ended)["erased"])
	assert.Empty(t, servicetest.Published[events.CustomerErased](s.Harness), "an order is open")

	s.close(open)
	s.Advance(0)
	assert.Len(t, servicetest.Published[events.CustomerErased](s.Harness), 1)
	assert.NotRegexp(t, details, s.stored())
}

func TestAnErasureKeepsWaitingForAnOrderThatTheIndexLoses(t *testing.T) {
	s := newShop(t)
	old := s.delivered("first")
	s.Advance(time.Hour)
	s.delivered("second")
	refund := s.Request(admin, "POST /orders/"+old+"/refunds", object{"reason": "Ada was cross", "amount_minor": 100}, "Idempotency-Key", "refund")
	s.Request(customer, "DELETE /customers/cus-1", nil).Expect(http.StatusAccepted)
	s.Advance(0)
	s.lag()
	require.Empty(t, s.Step("RecordRefund", object{"order_id": old, "refund_id": refund.JSON()["refund_id"]}, nil))
	s.Advance(0)
	assert.Len(t, servicetest.Published[events.CustomerErased](s.Harness), 1)
	assert.NotRegexp(t, details, s.stored())
}

func TestAnExportHasEachOrderOnceWhetherOrNotTheIndexHasIt(t *testing.T) {
	s := newShop(t)
	exported := func() (ids []string) {
		for cursor, more := "", true; more; more = cursor != "" {
			page, err := s.Service.Personal.Export(t.Context(), s.Table, customer.Subject, cursor)
			require.NoError(t, err)
			for _, item := range page.Items {
				ids = append(ids, item.CorrelationID)
			}
			cursor = page.NextCursor
		}
		return ids
	}
	ended := func() (ids []string) {
		for range 18 { // more than a page
			ids = append(ids, s.place())
			s.close(ids[len(ids)-1])
		}
		return ids
	}
	old := ended()
	s.Advance(time.Hour)
	recent := append(ended(), s.place())
	assert.ElementsMatch(t, slices.Concat(old, recent), exported())
	s.lag()
	assert.ElementsMatch(t, recent, exported())
}

func TestRetentionReachesAnOrderThatEndsAsTheSweepPasses(t *testing.T) {
	const day = 24 * time.Hour
	servicetest.Set(t, "personalDataDays", "1")
	s := newShop(t)
	id := s.place()
	s.lag()
	s.Advance(day)
	s.close(id)
	s.Advance(day - time.Hour)
	assert.Equal(t, "Ring twice", s.order(id)["note"])
	s.Advance(2 * time.Hour)
	assert.NotRegexp(t, details, s.stored())
}
