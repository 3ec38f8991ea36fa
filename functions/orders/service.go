// Package orders prices and places orders, and owns their status, their cancellation and both workflows.
package orders

import (
	"time"

	"orderflow/events"
	"orderflow/flow/personal"
	"orderflow/flow/service"
	"orderflow/flow/stepfunctions"
	"orderflow/flow/store"
	"orderflow/flow/userpool"
	"orderflow/flow/workflow"
	"orderflow/shop"
	"orderflow/shop/contact"
	"orderflow/shop/restaurantcopy"
)

// The service's settings. A card's hold lasts days, so both time-outs are far inside it.
var (
	PaymentTimeout = service.Setting{
		Name: "paymentTimeout", Default: "15m", Parse: service.Between(time.Second, 24*time.Hour),
		Doc: "How long a customer has to finish 3-D Secure.",
	}
	DeliveryTimeout = service.Setting{
		Name: "deliveryTimeout", Default: "2h", Parse: service.Between(time.Second, 48*time.Hour),
		Doc: "How long a confirmed order may wait, from when its food was promised. It is then cancelled, or an alarm goes off if the food has left or waits to be collected.",
	}
	MaxOpenOrders = service.Setting{
		Name: "maxOpenOrders", Default: "10", Parse: service.Count(1, 1000),
		Doc: "How many orders one customer may have that have not ended.",
	}
)

// Deps is what the service's main passes in.
type Deps struct {
	Engine          stepfunctions.Engine
	Delivery        workflow.Caller
	Inventory       workflow.Caller
	Payments        workflow.Caller
	Restaurants     workflow.Caller
	PaymentTimeout  time.Duration
	DeliveryTimeout time.Duration
	Notifications   *store.Table // of which it may read the markers; nil if that service is left out
	Users           userpool.Pool
}

// Service declares orders.
func Service(deps Deps) service.Definition {
	flows := workflows(deps)
	return service.Definition{
		Name:          "orders",
		Owner:         "ordering",
		Summary:       "Prices and places orders; owns their status, cancellation and refunds, and promotions.",
		Routes:        append(routes(flows, handover{deps.Delivery, deps.Restaurants}), promotionRoutes()...),
		Books:         statement,
		Subscriptions: subscriptions(flows),
		Steps:         append(steps(flows), supportSteps(flows)...),
		Background:    append([]service.Work{lookUpOldOrders, cookTimer.Repeatable(flows.timeToCook, orderKey)}, privacy(deps).background()...),
		Personal:      personal.Data{Export: privacy(deps).export, ErasedBy: events.CustomerErased{}, User: true},
		Publishes: []events.Event{
			events.OrderPlaced{}, events.OrderSubmitted{}, events.OrderConfirmed{}, events.OrderDelivered{},
			events.OrderUndelivered{}, events.OrderCancelled{}, events.OrderOverdue{}, events.RefundRequested{}, events.OrderRefunded{}, events.RefundCancelled{},
			events.OrderErased{}, events.CustomerErased{},
		},
		Indexes:   []string{byCustomer, byRestaurant, byPhase},
		Settings:  []service.Setting{PaymentTimeout, DeliveryTimeout, MaxOpenOrders, PersonalDataDays},
		Workflows: []string{shop.Fulfilment, shop.Refund},
		Invokes:   []string{"delivery", "inventory", "payments", "restaurants"},
		Shares:    []service.Share{{Kind: contact.Kind, With: "notifications"}, {Kind: restaurantcopy.Kind, With: "invoicing"}},
		Alarms:    alarms,
	}
}
