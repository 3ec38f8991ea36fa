package webhooks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/event"
	"orderflow/flow/fault"
	"orderflow/flow/servicetest"
	"orderflow/functions/webhooks"
	"orderflow/shop/shoptest"
)

var delivered = events.OrderDelivered{Order: shoptest.Order("ord-1")}

func local(t *testing.T) *servicetest.Harness {
	return servicetest.New(t, webhooks.Service(webhooks.Deps{Local: true}))
}

func TestTheStandardWebhooksLibraryVerifiesADelivery(t *testing.T) {
	h, receiver := local(t), servicetest.NewReceiver(t, nil)
	// Both are old, as after a redrive: the signature's time must be that of sending.
	h.SetClock(func() time.Time { return time.Now().Add(-time.Hour) })
	endpoint, envelope := add(h, receiver.URL, "OrderDelivered"), h.Envelope(delivered)
	h.SetClock(nil)
	require.NoError(t, h.Consume(envelope))

	require.Len(t, receiver.Received(), 1)
	got := receiver.Received()[0]
	verifier, err := standardwebhooks.NewWebhook(endpoint.Secret)
	require.NoError(t, err)
	assert.NoError(t, verifier.Verify(got.Body, got.Header))
	assert.Error(t, verifier.Verify(append(got.Body, ' '), got.Header))
	assert.Equal(t, envelope.ID, got.Header.Get("Webhook-Id"))
	var sent event.Envelope
	require.NoError(t, json.Unmarshal(got.Body, &sent))
	assert.Equal(t, envelope, sent)
}

func TestAnEndpointGetsOnlyItsTypesAndOnlyWhileItExists(t *testing.T) {
	h, receiver := local(t), servicetest.NewReceiver(t, nil)
	endpoint := add(h, receiver.URL, "OrderDelivered")
	earlier := h.Envelope(delivered)
	earlier.Time = endpoint.CreatedAt.Add(-time.Millisecond)
	require.NoError(t, h.Consume(earlier, h.Envelope(shoptest.Placed(delivered.Order))))
	assert.Empty(t, receiver.Received())

	const enoughForEveryCopy = 30
	for range enoughForEveryCopy {
		h.Deliver(delivered)
	}
	h.Request(servicetest.Admin, "DELETE /webhooks/"+endpoint.ID, nil).Expect(http.StatusOK)
	for range enoughForEveryCopy {
		h.Deliver(delivered)
	}
	assert.Len(t, receiver.Received(), enoughForEveryCopy)
}

func TestAnEventThatNobodyWantsIsOneReadAndOneWrite(t *testing.T) {
	h := local(t)
	assert.Len(t, h.Service.Subscriptions, len(events.All()))
	add(h, "https://example.com/hooks", "OrderCancelled")
	proxy := servicetest.Intercept(t, h.Table)
	h.Deliver(delivered)
	assert.Equal(t, []string{"GetItem", "PutItem"}, proxy.Actions())
}

func TestADeliveryReadsOnceAndWritesOnlyPlainly(t *testing.T) {
	h := local(t)
	add(h, servicetest.NewReceiver(t, nil).URL, "*")
	proxy := servicetest.Intercept(t, h.Table)
	require.NoError(t, h.Consume(h.Envelope(delivered), h.Envelope(delivered)))
	each := []string{"BatchGetItem", "PutItem", "PutItem", "PutItem"}
	assert.ElementsMatch(t, append(each, each...), proxy.Actions())
}

func TestAnOperatorsEditIsHonouredWhenTheOriginalHasNoRecipient(t *testing.T) {
	h, receiver := local(t), servicetest.NewReceiver(t, nil)
	add(h, receiver.URL, "OrderDelivered")
	original := h.Envelope(delivered)
	h.Correct(original)
	original.Time = original.Time.AddDate(-1, 0, 0)
	require.NoError(t, h.Consume(original))
	assert.Len(t, receiver.Received(), 1)
}

func TestADeadEndpointDelaysAndRepeatsNothingForTheOthers(t *testing.T) {
	h := local(t)
	const inBatch = 3
	var dead atomic.Bool
	dead.Store(true)
	served := make(chan struct{})
	var heard atomic.Int64
	// The dead one hangs until the other has had the whole batch, so to wait for it would never end well.
	hanging := servicetest.NewReceiver(t, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-served:
		case <-r.Context().Done():
		}
		if dead.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	healthy := servicetest.NewReceiver(t, func(http.ResponseWriter, *http.Request) {
		if heard.Add(1) == inBatch {
			close(served)
		}
	})
	add(h, hanging.URL, "*")
	add(h, healthy.URL, "*")
	batch := []event.Envelope{h.Envelope(delivered), h.Envelope(delivered), h.Envelope(delivered)}

	for range 2 {
		err := h.Consume(batch...)
		require.ErrorContains(t, err, "answered 502")
		assert.NotErrorIs(t, err, context.DeadlineExceeded)
		assert.False(t, fault.IsPermanent(err))
	}
	dead.Store(false)
	require.NoError(t, h.Consume(batch...))
	require.NoError(t, h.Consume(batch...))
	assert.Len(t, healthy.Received(), inBatch)
	assert.Len(t, hanging.Received(), 3*inBatch)
}

func TestFailuresNameTheEndpointAndNeverItsURL(t *testing.T) {
	elsewhere := servicetest.NewReceiver(t, nil)
	for cause, answer := range map[string]http.HandlerFunc{
		"answered 307": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+r.RequestURI, http.StatusTemporaryRedirect)
		},
		"answered 404": func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.RequestURI, http.StatusNotFound) },
		"no valid HTTP reply": func(w http.ResponseWriter, r *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); assert.NoError(t, err) {
				fmt.Fprintf(conn, "POST %s HTTP/1.1\r\n\r\n", r.RequestURI)
				conn.Close()
			}
		},
	} {
		h := local(t)
		endpoint := add(h, servicetest.NewReceiver(t, answer).URL+"/hush?token=hush", "*")
		err := h.Consume(h.Envelope(delivered))
		require.ErrorContains(t, err, cause)
		assert.ErrorContains(t, err, endpoint.ID)
		assert.NotContains(t, err.Error(), "hush")
	}
	assert.Empty(t, elsewhere.Received(), "a redirect is not followed")
}

func TestARestaurantsEndpointGetsOnlyTheEventsThatNameIt(t *testing.T) {
	h, till, mine := local(t), servicetest.NewReceiver(t, nil), delivered.Order
	request := map[string]any{"url": till.URL, "types": []string{"OrderDelivered", "PaymentCaptured"}, "restaurant_id": mine.RestaurantID}
	assert.Equal(t, "types[1]", h.Request(servicetest.Admin, "POST /webhooks", request).Problem(http.StatusUnprocessableEntity).Errors[0].Field)
	request["types"] = []string{"*"}
	assert.Equal(t, mine.RestaurantID, h.Request(servicetest.Admin, "POST /webhooks", request).Expect(http.StatusCreated).JSON()["restaurant_id"])

	theirs := mine
	theirs.RestaurantID += "0"
	h.Deliver(events.OrderDelivered{Order: theirs}, events.PaymentCaptured{Payment: shoptest.Payment(theirs)}, servicetest.Example[events.CustomerFlagged](t))
	assert.Empty(t, till.Received())
	h.Deliver(delivered, events.CourierAssigned{Delivery: events.Delivery{OrderRef: mine.OrderRef, RestaurantID: mine.RestaurantID}})
	assert.Len(t, till.Received(), 2)
}
