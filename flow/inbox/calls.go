package inbox

import (
	"context"

	"orderflow/flow/event"
	"orderflow/flow/store"
	"orderflow/internal/runtime/contract"
)

// Call is a call to another system. It has ten seconds.
type Call func(context.Context) error

// Effect subscribes a handler that calls another system. It runs under a lease on the event's marker,
// which is marked done afterwards, so only a crash in between can repeat it.
func Effect[E event.Event](handler func(context.Context, *store.Table, E) error) Subscription {
	return Subscription{Event: *new(E), Outside: true, in: inside{Effect: unwrapping(handler)}}
}

// FollowUp is what a Repeatable handler leaves for after its commit. Either part may be nil.
type FollowUp struct {
	Call Call
	// Record commits with the event's marker, once Call has succeeded: exactly once. It runs while Call does,
	// so that its reads take no time of their own, and must not depend on what Call does.
	Record store.Handler
}

// Repeatable subscribes a handler whose writes, and the call that follows them, are both safe to repeat, even by
// two copies of the event at once. Starting an execution by its name is such a call; sending a mail is not.
//
// The writes commit with those of the handler's batch. Then the call is made, and then the event is marked done.
// If any of that fails, all of it runs again, so the handler must ask for its call even when its rows need no change.
// It is quicker and cheaper than Effect, since a first attempt takes no lease.
func Repeatable[E event.Event](handler func(context.Context, *store.Tx, E) (FollowUp, error)) Subscription {
	return Subscription{Event: *new(E), Outside: true, in: inside{
		Repeatable: func(ctx context.Context, tx *store.Tx, envelope event.Envelope) (FollowUp, error) {
			e, err := contract.Unwrap[E](envelope)
			if err != nil {
				return FollowUp{}, err
			}
			next, err := handler(withEnvelope(ctx, envelope), tx, e)
			return next.about(envelope), err
		}}}
}

// about fills in what is nil, and lets each part see the envelope.
func (f FollowUp) about(envelope event.Envelope) FollowUp {
	return FollowUp{
		Call: func(ctx context.Context) error {
			if f.Call == nil {
				return nil
			}
			return f.Call(withEnvelope(ctx, envelope))
		},
		Record: func(ctx context.Context, tx *store.Tx) error {
			if f.Record == nil {
				return nil
			}
			return f.Record(withEnvelope(ctx, envelope), tx)
		},
	}
}

// FanOutCalls is Effect for many recipients. Its handler only reads, and returns a call for each, by a name that
// is the same at every attempt. Each has a marker of its own and is called concurrently, so one that fails delays and
// repeats nothing for the others.
func FanOutCalls(e event.Event, handler func(context.Context, *store.Tx, event.Envelope) (map[string]Call, error)) Subscription {
	return Subscription{Event: e, Outside: true, in: inside{
		FanOut: func(ctx context.Context, tx *store.Tx, envelope event.Envelope) (map[string]Call, error) {
			if err := contract.Check(e, envelope.Data); err != nil {
				return nil, err
			}
			return handler(ctx, tx, envelope)
		}}}
}

// FanOut is FanOutCalls for calls that need only their recipient's name.
func FanOut(
	e event.Event,
	recipients func(context.Context, *store.Table, event.Envelope) ([]string, error),
	call func(ctx context.Context, table *store.Table, recipient string, envelope event.Envelope) error,
) Subscription {
	return FanOutCalls(e, func(ctx context.Context, tx *store.Tx, envelope event.Envelope) (map[string]Call, error) {
		names, err := recipients(ctx, tx.Table(), envelope)
		calls := map[string]Call{}
		for _, name := range names {
			calls[name] = func(ctx context.Context) error { return call(ctx, tx.Table(), name, envelope) }
		}
		return calls, err
	})
}
