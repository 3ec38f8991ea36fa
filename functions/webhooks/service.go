// Package webhooks delivers events, signed, to outside systems.
package webhooks

import (
	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/flow/store"
)

// Deps is where webhooks runs.
type Deps struct {
	// Local allows loopback and plain HTTP. It is no setting, since on Lambda loopback is the runtime's own API.
	Local bool
}

// Service declares webhooks. It subscribes to every event, since an endpoint may ask for any, and pauses while it has no endpoint.
func Service(deps Deps) service.Definition {
	allowed := reach{local: deps.Local}
	out := newSender(allowed)
	var subscriptions []inbox.Subscription
	for _, event := range events.All() {
		subscriptions = append(subscriptions, inbox.FanOutCalls(event, out.deliveries))
	}
	return service.Definition{
		Name:          "webhooks",
		Owner:         "platform",
		Summary:       "Signed delivery of events to outside systems.",
		Optional:      true,
		Pausable:      true,
		Never:         store.Adds | store.Deletes | store.Queries,
		Subscriptions: subscriptions,
		Routes:        routes(allowed),
	}
}
