// Package inbox is the idempotent consumer: a handler is business logic only, and deduplication,
// retries and parking wrap it here.
package inbox

import (
	"context"
	"errors"

	"orderflow/flow/event"
	"orderflow/flow/store"
	"orderflow/internal/runtime/contract"
	"orderflow/internal/runtime/private"
)

// Subscription is a service's interest in one version of one event.
type Subscription struct {
	Event event.Event // the zero value
	// Outside says that the handler calls other systems, so that replaying history to it has consequences.
	Outside bool

	in inside
}

// inside has one of its four handlers.
type inside struct {
	Creates    []string
	Idempotent bool
	Apply      func(context.Context, *store.Tx, event.Envelope) error
	Effect     func(context.Context, *store.Table, event.Envelope) error
	Repeatable func(context.Context, *store.Tx, event.Envelope) (FollowUp, error)
	FanOut     func(context.Context, *store.Tx, event.Envelope) (map[string]Call, error)
}

// Inside is for the library's own packages, which alone have the key.
func (s Subscription) Inside(private.Key) inside { return s.in } //nolint:revive // hidden on purpose

// Creates says that the event is usually the first to touch its rows of these kinds, which saves reading them.
// The outcome is the same if it is not.
func (s Subscription) Creates(kinds ...string) Subscription {
	s.in.Creates = kinds
	return s
}

// Idempotent says that a handler of [On] changes nothing if it is given its event again, even after later events.
// When a message comes alone and its handler needs one row, that row and then the marker are two plain writes,
// at half the price of a transaction. A fault between the two has the handler run again.
func (s Subscription) Idempotent() Subscription {
	s.in.Idempotent = true
	return s
}

// ErrLeased is the passing fault of a copy that arrives while an effect handler has another.
var ErrLeased = errors.New("another invocation is handling this event")

// On subscribes a handler whose writes and events commit with the event's marker: exactly once.
// An error from fault.Permanent parks the message, and any other retries it.
func On[E event.Event](handler func(context.Context, *store.Tx, E) error) Subscription {
	return Subscription{Event: *new(E), in: inside{Apply: unwrapping(handler)}}
}

// Upgraded lets the handler of an event read an older version: inbox.On(inbox.Upgraded(fromV1, handler)).
func Upgraded[Old, New event.Event, Store any](
	upgrade func(Old) New, handler func(context.Context, Store, New) error,
) func(context.Context, Store, Old) error {
	return func(ctx context.Context, s Store, old Old) error { return handler(ctx, s, upgrade(old)) }
}

func unwrapping[E event.Event, Store any](
	handler func(context.Context, Store, E) error,
) func(context.Context, Store, event.Envelope) error {
	return func(ctx context.Context, s Store, envelope event.Envelope) error {
		event, err := contract.Unwrap[E](envelope)
		if err != nil {
			return err
		}
		return handler(withEnvelope(ctx, envelope), s, event)
	}
}

type envelopeKey struct{}

func withEnvelope(ctx context.Context, envelope event.Envelope) context.Context {
	return context.WithValue(ctx, envelopeKey{}, envelope)
}

// Envelope is the envelope of the event that a handler was given, for its time, sequence or ID.
func Envelope(ctx context.Context) event.Envelope {
	envelope, _ := ctx.Value(envelopeKey{}).(event.Envelope)
	return envelope
}
