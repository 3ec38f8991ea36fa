// Package saga runs a state machine once for each story, such as a booking's, from the event that starts it to its end.
//
// The run is listed as unsettled until the machine reaches a state with "End": true, or a Succeed. So the audit finds
// an execution that failed, was stopped or never started, "workflow retry" runs it again from the top, and the timeline
// shows it. A machine that has compensated ends properly too; one that cannot, ends in a Fail state.
package saga

import (
	"context"
	"slices"
	"sync"

	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/flow/stepfunctions"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/internal/runtime/private"
	"orderflow/internal/runtime/runs"
)

// Saga is a state machine, and the events that start and answer it.
type Saga struct {
	machine string
	start   trigger
	replies []Reply
}

// Reply is an event that ends the wait of a state.
type Reply struct {
	trigger
	state   string
	refusal workflow.Refusal
}

// On starts the machine of statemachines/MACHINE.asl.json when E happens, once for each correlation ID.
// The execution's state begins as the event's fields, so a step can take E as its input.
func On[E event.Correlated](machine string, replies ...Reply) Saga {
	return Saga{machine, triggerOf[E](), replies}
}

// Answer lets a waiting state go on when E happens, be that before or after the machine gets there. The event's
// fields are then in $.cause.answer. The state's Resource is "${SERVICE}.waitForTaskToken", and it needs no step.
// Of several replies to one state, the first to arrive stands.
func Answer[E event.Correlated](state string) Reply { return Reply{triggerOf[E](), state, ""} }

// Refuse is Answer for an event that fails the waiting state, with an error that it catches by name.
func Refuse[E event.Correlated](state string, refusal workflow.Refusal) Reply {
	return Reply{triggerOf[E](), state, refusal}
}

// Run returns a service with the subscriptions, steps and grants that make it the owner of sagas. Give it all of the
// service's sagas in one call. The service may also handle their events itself, with any subscription but a fan-out.
func Run(definition service.Definition, sagas ...Saga) service.Definition {
	definition.Workflows, definition.Steps = slices.Clone(definition.Workflows), slices.Clone(definition.Steps)
	var owned []runner
	var listeners []listener
	for _, saga := range sagas {
		r := runner{saga.machine, sync.OnceValue(func() stepfunctions.Engine { return stepfunctions.Open(saga.machine) })}
		owned, listeners = append(owned, r), append(listeners, listener{saga.start, r.start})
		definition.Workflows = append(definition.Workflows, saga.machine)
		definition.Steps = append(definition.Steps, workflow.HandleEffect(runs.SettleStep(saga.machine), r.settle))
		var states []string
		for _, reply := range saga.replies {
			listeners = append(listeners, listener{reply.trigger, r.answer(reply)})
			if !slices.Contains(states, reply.state) {
				states = append(states, reply.state)
				definition.Steps = append(definition.Steps, workflow.Await(reply.state, r.await(reply.state)))
			}
		}
	}
	definition.Subscriptions = subscribe(definition.Subscriptions, listeners)
	definition.Steps = append(definition.Steps, workflow.HandleEffect(workflow.StepRetry,
		func(ctx context.Context, table *store.Table, in story) (workflow.Retried, error) {
			done := workflow.Retried{Started: []string{}, Resumed: []string{}}
			for _, r := range owned {
				if err := r.retry(ctx, table, in.ID, &done); err != nil {
					return done, err
				}
			}
			return done, nil
		}))
	return definition
}

// runner does the work of one saga.
type runner struct {
	machine  string
	deployed func() stepfunctions.Engine
}

func (r runner) engine(table *store.Table) stepfunctions.Engine {
	if lent, ok := store.Inside(private.Key{}, table).Engine.(func() stepfunctions.Engine); ok {
		return lent()
	}
	return r.deployed()
}

// trigger is a kind of event, and the way to subscribe to it.
type trigger struct {
	kind   event.Kind
	alone  func(rule) inbox.Subscription // if one saga has the event to itself
	shared func(handler) inbox.Subscription
}

func triggerOf[E event.Correlated]() trigger {
	envelopeOf := func(ctx context.Context, e E) event.Envelope {
		envelope := inbox.Envelope(ctx)
		envelope.CorrelationID = e.CorrelationID() // an operator may have edited the event
		return envelope
	}
	return trigger{
		kind: (*new(E)).Kind(),
		alone: func(apply rule) inbox.Subscription {
			return inbox.Repeatable(func(ctx context.Context, tx *store.Tx, e E) (inbox.FollowUp, error) {
				call, err := apply(ctx, tx, envelopeOf(ctx, e))
				return inbox.FollowUp{Call: call}, err
			})
		},
		shared: func(handle handler) inbox.Subscription {
			return inbox.Effect(func(ctx context.Context, table *store.Table, e E) error {
				return handle(ctx, table, envelopeOf(ctx, e))
			})
		},
	}
}
