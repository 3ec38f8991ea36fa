package doors

import (
	"context"

	"orderflow/flow/api"
	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/outside"
	"orderflow/flow/service"
	"orderflow/flow/store"

	"sample/events"
)

func Service() service.Definition {
	return service.Definition{
		Name: "doors", Owner: "desk", Publishes: []event.Event{events.DoorOpened{}},
		Subscriptions: []inbox.Subscription{inbox.On(func(context.Context, *store.Tx, events.RoomCleaned) error { return nil })},
		Routes:        []api.Route{outside.Receive(outside.From("locks", events.DoorOpened{}))},
	}
}
