package e2e

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	sfntypes "github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/event"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/store"
	"orderflow/internal/runtime/consumer"
	"orderflow/shop"
	"orderflow/shop/client"
)

func (o order) history() []sfntypes.HistoryEvent {
	o.w.t.Helper()
	input := &sfn.GetExecutionHistoryInput{ExecutionArn: o.w.executionARN(shop.Fulfilment, o.id), MaxResults: 1000}
	return try(o.w.sfn().GetExecutionHistory(o.w.ctx(), input)).must(o.w).Events
}

// awaitToken waits for the order to hold the token of its workflow's question.
func (o order) awaitToken(question string) {
	o.w.t.Helper()
	type row struct {
		Wait struct {
			Question string `json:"question"`
		} `json:"wait"`
	}
	eventually(o.w, func(ctx context.Context) (*row, error) {
		return store.Read[row](ctx, o.w.table("orders"), store.NewKey("order", o.id))
	}, func(r *row) bool { return r.Wait.Question == question })
}

// awaitStep waits for the order's workflow to have entered one of some tasks.
func (o order) awaitStep(names ...string) {
	o.w.t.Helper()
	eventually(o.w, func(context.Context) ([]string, error) { return o.steps(), nil }, func(entered []string) bool {
		return slices.ContainsFunc(entered, func(step string) bool { return slices.Contains(names, step) })
	})
}

// 3-D Secure is the one question that can be answered before it is asked. Its time-out is longer than any wait here.
func TestAWorkflowResumesOnceWhicheverOfTokenAndAnswerComesFirst(t *testing.T) {
	r := alone(t).newRestaurant()
	answerTaken := func(o order) event.Envelope {
		o.awaitStep("SuspendStock") // a workflow that finds the payment authorised never asks
		o.answerChallenge(true)
		answer := o.w.logged("payments", o.id, "PaymentChallengeEnded")[0]
		o.w.awaitMarker("orders", answer.ID, consumer.Done)
		return answer
	}
	for name, play := range map[string]func(restaurant) order{
		"the answer first": func(r restaurant) order {
			r.w.inject(func(call faultproxy.Call) faultproxy.Fault {
				if body := string(call.Body); len(call.Rows()) > 0 && strings.Contains(body, r.id) && strings.Contains(body, `"token"`) {
					return faultproxy.Refuse("ThrottlingException")
				}
				return nil
			})
			o := r.place(client.CardChallenged)
			answerTaken(o)
			assert.Equal(r.w.t, client.AwaitingPayment, try(o.customer.Order(r.w.ctx(), o.id)).must(r.w).Status, "the token is not stored yet")
			r.w.inject(nil)
			return o
		},
		"both at once": func(r restaurant) order {
			o := r.place(client.CardChallenged)
			answerTaken(o)
			return o
		},
		"the token first, and the answer twice": func(r restaurant) order {
			o := r.place(client.CardChallenged)
			o.awaitToken("payment")
			again := answerTaken(o)
			again.ID = newID("evt")
			r.w.enqueue("orders", r.w.message(again))
			r.w.awaitMarker("orders", again.ID, consumer.Done)
			return o
		},
	} {
		t.Run(name, func(t *testing.T) {
			r.w = alone(t)
			o := play(r)
			o.awaitTicket()
			assert.Equal(t, []string{"ReserveStock", "AuthorisePayment", "SuspendStock", "AwaitPayment", "ResumeStock", "AwaitRestaurant"}, o.steps())
		})
	}
}

// After its shortcut, the workflow asks payments again. The customer has failed by then, and the event that says so is late.
func TestAChallengeThatFailsAtOnceIsStillToldApartFromADeclinedCard(t *testing.T) {
	w := alone(t)
	r := w.newRestaurant()
	unanswered, answered := context.WithCancel(t.Context())
	defer answered()
	w.inject(func(call faultproxy.Call) faultproxy.Fault {
		switch {
		case call.Action == "PutEvents":
			return faultproxy.FailEntries("InternalFailure", func(detail string) bool { return strings.Contains(detail, "PaymentChallengeEnded") })
		case strings.Contains(call.Path, w.service("payments").Function):
			return func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
				defer func() { <-unanswered.Done() }()
				return forward(call)
			}
		}
		return nil
	})
	o := r.place(client.CardChallenged)
	o.answerChallenge(false)
	answered()
	o.awaitStep("SuspendStock", "VoidPayment")
	w.inject(nil)

	assert.Zero(t, o.endsCancelled(events.ReasonPaymentDeclined))
	assert.True(t, o.await(client.Cancelled).ChallengeFailed)
}

// The workflow never hears that its order was cancelled, so only its own timer can end the wait.
func TestALostCallbackStillReleasesTheStockAndTheHold(t *testing.T) {
	w := alone(t)
	var dropped atomic.Bool
	w.inject(onAction("SendTaskFailure", func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
		dropped.Store(true)
		return faultproxy.Answer(http.StatusOK, struct{}{})(call, forward)
	}))
	var o order
	w.beforeTheTimer(func(limit time.Duration) bool {
		o = w.newRestaurant(acceptWithin(int64(limit.Seconds()))).withStock(10).place(client.CardVisa)
		o.await(client.AwaitingRestaurant, client.Cancelled)
		return try(o.customer.CancelOrder(w.ctx(), o.id)).must(w).CancelReason == events.ReasonCustomer
	})
	assert.Zero(t, o.endsCancelled(events.ReasonCustomer))
	assert.EqualValues(t, 10, o.restaurant.stock())
	assert.Contains(t, o.steps(), "CancelOrder", "the timer fired")
	eventually(w, func(context.Context) (bool, error) { return dropped.Load(), nil }, func(yes bool) bool { return yes })
}

func TestAStepThatLambdaThrottlesIsRetriedAndCancelsNothing(t *testing.T) {
	w := alone(t)
	r, unthrottle := w.newRestaurant().withStock(10), w.throttle("inventory")

	o := r.place(client.CardVisa)
	w.awaitMarker("orders", w.logged("orders", o.id, "OrderPlaced")[0].ID, consumer.Done)
	failures := eventually(w, func(context.Context) ([]sfntypes.HistoryEvent, error) {
		return slices.DeleteFunc(o.history(), func(e sfntypes.HistoryEvent) bool { return e.LambdaFunctionFailedEventDetails == nil }), nil
	}, func(failures []sfntypes.HistoryEvent) bool { return len(failures) > 0 })
	// LocalStack passes on the message of TooManyRequestsException, but not its name.
	require.Contains(t, *failures[0].LambdaFunctionFailedEventDetails.Cause, "Rate Exceeded")
	unthrottle()

	o.confirm()
	assert.NotContains(t, o.steps(), "CancelOrder")
	assert.EqualValues(t, 10-usualQty, r.stock())
}
