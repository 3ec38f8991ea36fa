// Package stamps can be left out. It is not in the application until a test puts it there.
package stamps

import (
	"context"

	"orderflow/flow/api"
	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/flow/store"

	"sample/events"
)

func Service() service.Definition {
	return service.Definition{
		Name: "stamps", Owner: "desk", Optional: true,
		Subscriptions: []inbox.Subscription{inbox.On(func(context.Context, *store.Tx, events.RoomCleaned) error { return nil })},
		Routes: []api.Route{api.Handle(api.Op{Route: "GET /stamps", Access: api.SignedIn}, func(context.Context, *store.Tx, *struct{}) (none struct{}, _ error) {
			return none, nil
		})},
	}
}
