// Package restaurants keeps menus, and the tickets that kitchens accept, reject and mark ready.
package restaurants

import (
	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/personal"
	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/shop"
)

// listIndex lists the restaurants, and each one's tickets by status.
const listIndex = "list"

// Service declares the service.
func Service() service.Definition {
	return service.Definition{
		Name:     "restaurants",
		Owner:    "restaurants",
		Summary:  "Menus, and kitchen tickets to accept, reject and mark ready.",
		Never:    store.Adds | store.Deletes,
		Routes:   routes(),
		Books:    statement,
		Personal: personal.Data{Related: personal.Rows("ticket", ticketKey, (*ticket).exported)},
		Subscriptions: []inbox.Subscription{
			inbox.On(openTicket).Creates("ticket"), inbox.On(confirmTicket).Idempotent(),
			inbox.On(cancelTicket), inbox.On(noteRefund), inbox.On(noteCancelledRefund),
			inbox.On(noteFoodLeft).Idempotent(),
		},
		Steps: []workflow.Step{
			workflow.Handle("WithdrawTicket", withdrawTicket), workflow.HandleEffect("CheckTicket", checkTicket), workflow.HandleEffect(shop.StepNames, listNames),
		},
		Publishes: []events.Event{
			events.RestaurantUpdated{}, events.DishUpdated{}, events.DishPriceChanged{}, events.DishRemoved{},
			events.TicketAccepted{}, events.TicketRejected{}, events.TicketReady{},
			events.TicketCollected{}, events.TicketUncollected{}, events.TicketWithdrawn{},
		},
		Indexes: []string{listIndex},
	}
}
