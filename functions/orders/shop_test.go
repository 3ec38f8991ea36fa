package orders_test

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/stepfunctions"
	"orderflow/flow/workflow"
	"orderflow/functions/delivery"
	"orderflow/functions/orders"
	"orderflow/functions/restaurants"
	"orderflow/shop"
	"orderflow/shop/shoptest"
)

type object = map[string]any

var (
	customer = shoptest.Customer("cus-1")
	kitchen  = shoptest.Kitchen("res-1")
	courier  = shoptest.Courier("cou-1")
	admin    = servicetest.Admin
)

// shop is orders with one restaurant. Its executions only wait, and the test plays their steps.
type fixture struct {
	*servicetest.Harness
	t        testing.TB
	engine   stepfunctions.Engine
	sfn      *faultproxy.Proxy
	jobs     *servicetest.Harness // the delivery service, which hears only what a test passes on
	tickets  *servicetest.Harness // and restaurants
	payments *servicetest.Harness // if a test has started it
	stock    *servicetest.Harness // likewise
	// loseReplies fails each call to delivery once it has taken effect.
	loseReplies bool
}

func newShop(t testing.TB) *fixture {
	t.Helper()
	s := &fixture{t: t, sfn: servicetest.NewProxy(t), jobs: servicetest.New(t, delivery.Service()), tickets: servicetest.New(t, restaurants.Service())}
	s.engine = stepfunctions.Engine{Client: sfn.NewFromConfig(servicetest.AWS(s.sfn.URL)), Machines: map[string]string{}}
	for _, name := range []string{shop.Fulfilment, shop.Refund} {
		machine, err := s.engine.Client.CreateStateMachine(t.Context(), &sfn.CreateStateMachineInput{
			Name: aws.String(uuid.NewString()), RoleArn: aws.String("arn:aws:iam::000000000000:role/test"),
			Definition: aws.String(`{"StartAt":"Wait","States":{"Wait":{"Type":"Wait","Seconds":600,"End":true}}}`),
		})
		require.NoError(t, err)
		s.engine.Machines[name] = *machine.StateMachineArn
	}
	s.Harness = servicetest.New(t, orders.Service(orders.Deps{
		Engine: s.engine, Delivery: s.callDelivery, Restaurants: s.tickets.Call, PaymentTimeout: time.Minute, DeliveryTimeout: time.Hour,
		Inventory: s.callInventory, Payments: s.callPayments,
	}))
	s.Deliver(restaurant("res-1", "GBP", 150), dish("res-1", "d-5", 1150))
	return s
}

func (s *fixture) callDelivery(ctx context.Context, name string, input, result any) error {
	if err := s.jobs.Call(ctx, name, input, result); err != nil || !s.loseReplies {
		return err
	}
	return io.ErrUnexpectedEOF
}

func restaurant(id, currency string, fee int64) events.RestaurantUpdated {
	return events.RestaurantUpdated{
		RestaurantID: id, Seller: events.Seller{Name: "Esempio"}, Currency: currency, DeliveryFeeMinor: fee,
		Open: true, TimeZone: "UTC", AcceptWithinSeconds: 600,
	}
}

func dish(restaurantID, id string, price int64) events.DishUpdated {
	return events.DishUpdated{Dish: events.Dish{RestaurantID: restaurantID, DishID: id, Name: "Crème brûlée", PriceMinor: price, Currency: "GBP", Available: true}}
}

func line(dishID string, qty any) object { return object{"dish_id": dishID, "qty": qty} }

func checkout(changes object) object {
	body := object{
		"restaurant_id": "res-1", "items": []object{line("d-5", 2)}, "payment_method": "pm_card_visa",
		"delivery_address": "1 Example Street", "phone": "020 7946 0000", "note": "Ring twice",
	}
	maps.Copy(body, changes)
	return body
}

func (s *fixture) post(key string, changes object) servicetest.Reply {
	return s.Request(customer, "POST /orders", checkout(changes), "Idempotency-Key", key)
}

func (s *fixture) place() string {
	return s.post(uuid.NewString(), nil).Expect(http.StatusCreated).JSON()["order_id"].(string)
}

// ask plays a waiting state, whose token is its name.
func (s *fixture) ask(name, id string) {
	s.t.Helper()
	require.Empty(s.t, s.Await(name, object{"order_id": id}, workflow.Task{Token: name, EnteredAt: time.Now()}, nil))
}

func accepted(id string) events.TicketAccepted {
	return events.TicketAccepted{Ticket: events.Ticket{OrderRef: events.OrderRef{OrderID: id}, RestaurantID: "res-1"}}
}

func job(id string) events.Delivery {
	return events.Delivery{OrderRef: events.OrderRef{OrderID: id}, CourierID: courier.Subject}
}

func (s *fixture) confirmed() string { return s.confirm(s.place()) }

func (s *fixture) confirm(id string) string {
	s.ask("AwaitRestaurant", id)
	s.Deliver(accepted(id))
	s.ask("AwaitDelivery", id)
	return id
}

func (s *fixture) order(id string) object {
	return s.Request(admin, "GET /orders/"+id, nil).Expect(http.StatusOK).JSON()
}

// told lists what Step Functions was told since the last call, as "Action token-or-name".
func (s *fixture) told() (told []string) {
	for _, call := range s.sfn.Take() {
		var input struct{ TaskToken, Name string }
		require.NoError(s.t, json.Unmarshal(call.Body, &input))
		if call.Action != "CreateStateMachine" && call.Action != "DescribeExecution" && call.Action != "StopExecution" {
			told = append(told, call.Action+" "+input.TaskToken+input.Name)
		}
	}
	return told
}

// last is the newest event of a type, to be given back to the service.
func last[E events.Event](s *fixture) E {
	s.t.Helper()
	all := servicetest.Published[E](s.Harness)
	require.NotEmpty(s.t, all)
	return all[len(all)-1]
}
