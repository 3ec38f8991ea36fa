package saga

import (
	"context"
	"slices"

	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

// handledKind is the row that says that a service's own handler has had an event which a saga also takes.
const handledKind = "_handled"

type handler func(context.Context, *store.Table, event.Envelope) error

// rule changes a run's row, and returns the call that follows. Both are safe to repeat.
type rule func(context.Context, *store.Tx, event.Envelope) (inbox.Call, error)

// listener is a saga's interest in an event.
type listener struct {
	trigger
	apply rule
}

func (l listener) handle(ctx context.Context, table *store.Table, envelope event.Envelope) error {
	return commitAndCall(ctx, table, func(ctx context.Context, tx *store.Tx) (inbox.Call, error) { return l.apply(ctx, tx, envelope) })
}

func commitAndCall(ctx context.Context, table *store.Table, work func(context.Context, *store.Tx) (inbox.Call, error)) error {
	call, err := store.Do(ctx, table, work)
	if err != nil {
		return err
	}
	return call(ctx)
}

// subscribe gives each event one subscription, for all the sagas that take it and the service's own handler.
func subscribe(own []inbox.Subscription, listeners []listener) []inbox.Subscription {
	subscriptions := slices.Clone(own)
	for first, l := range listeners {
		if slices.ContainsFunc(listeners[:first], func(earlier listener) bool { return earlier.kind == l.kind }) {
			continue
		}
		var handlers []handler
		for _, same := range listeners[first:] {
			if same.kind == l.kind {
				handlers = append(handlers, same.handle)
			}
		}
		// A fan-out cannot share its event. It stays, and the declaration's check refuses the pair.
		if i := slices.IndexFunc(subscriptions, func(s inbox.Subscription) bool {
			return s.Event.Kind() == l.kind && s.Inside(private.Key{}).FanOut == nil
		}); i >= 0 {
			handlers = withOwn(subscriptions[i], handlers)
			subscriptions = slices.Delete(subscriptions, i, i+1)
		}
		if len(handlers) == 1 {
			subscriptions = append(subscriptions, l.alone(l.apply))
			continue
		}
		subscriptions = append(subscriptions, l.shared(func(ctx context.Context, table *store.Table, envelope event.Envelope) error {
			for _, handle := range handlers {
				if err := handle(ctx, table, envelope); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	return subscriptions
}

// withOwn keeps the promise of the service's own handler. A transaction comes first, so that steps see its rows,
// and commits once. An effect comes last, so that no fault of a saga's repeats it.
func withOwn(own inbox.Subscription, handlers []handler) []handler {
	in := own.Inside(private.Key{})
	if in.Effect != nil {
		return append(handlers, in.Effect)
	}
	return slices.Insert(handlers, 0, func(ctx context.Context, table *store.Table, envelope event.Envelope) error {
		if in.Apply != nil {
			return commitOnce(ctx, table, envelope, func(ctx context.Context, tx *store.Tx) error { return in.Apply(ctx, tx, envelope) })
		}
		next, err := store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (inbox.FollowUp, error) {
			return in.Repeatable(ctx, tx, envelope)
		})
		if err != nil {
			return err
		}
		if err := next.Call(ctx); err != nil {
			return err
		}
		return commitOnce(ctx, table, envelope, next.Record)
	})
}

func commitOnce(ctx context.Context, table *store.Table, envelope event.Envelope, work store.Handler) error {
	return table.Run(ctx, func(ctx context.Context, tx *store.Tx) error {
		handled, err := store.Insert(ctx, tx, store.Key(layout.Own(handledKind, store.Join(envelope.ID))), &struct{}{})
		if err != nil || handled != nil {
			return err
		}
		return work(ctx, tx)
	})
}
