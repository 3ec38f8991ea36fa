package main

import (
	"slices"
	"strings"

	"orderflow/flow/service"
	"orderflow/functions"
	"orderflow/internal/runtime/clock"
	"orderflow/internal/runtime/layout"
)

// tick names the invocation that finds a service's due timers and schedules.
const tick = "tick"

// eventsFor lists the types that a service's queue carries, with those of its timers, schedules, jobs and migrations.
func eventsFor(d service.Definition) (types []string) {
	for _, subscription := range d.AllSubscriptions() {
		types = append(types, subscription.Event.Kind().Type)
	}
	return types
}

// handlers names all that a service declares, and can be invoked for.
func handlers(d service.Definition) []string {
	all := eventsFor(d)
	for _, route := range d.Routes {
		all = append(all, route.Route)
	}
	for _, s := range d.AllSteps() {
		all = append(all, s.Name)
	}
	if len(d.Background) > 0 {
		all = append(all, tick)
	}
	return all
}

// unrecorded lists the declared handlers that have no recording.
func unrecorded(recordings []*recording) (missed []string) {
	for _, d := range functions.Services() {
		for _, handler := range handlers(d) {
			if !slices.ContainsFunc(recordings, func(r *recording) bool { return r.service() == d.Name && r.handler() == handler }) {
				missed = append(missed, d.Name+": "+handler)
			}
		}
	}
	return missed
}

func (r *recording) title() string { return r.function + ": " + r.name }

func (r *recording) service() string {
	if r.function == onStripe {
		return "payments"
	}
	return r.function
}

// handler is the recording's name, less a route's query or what tells it from the handler's other recordings.
func (r *recording) handler() string {
	return strings.FieldsFunc(r.name, func(c rune) bool { return c == '?' || c == ',' })[0]
}

func (r *recording) background() bool { return r.name == tick || layout.IsPrivate(r.name) }

func (r *recording) is(kind string) bool {
	return strings.HasPrefix(r.name, clock.Type(r.function, kind, ""))
}

// overManyRows reports whether the work of one message grows with a table or with a customer's history.
func (r *recording) overManyRows() bool {
	return r.is(layout.JobKind) || r.is(layout.MigrationKind) || r.name == clock.Type("orders", layout.TimerKind, "erasure")
}
