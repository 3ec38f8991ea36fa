package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	lambdaevents "github.com/aws/aws-lambda-go/events"

	"orderflow/flow/auth"
	"orderflow/flow/event"
	"orderflow/flow/service"
	"orderflow/flow/workflow"
	"orderflow/functions"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/steps"
)

// taskToken is as long as those of Step Functions are taken to be. The local stack's are far shorter.
var taskToken = strings.Repeat("t", 900)

// tour records every handler at one scale. It keeps the last recording of each, unless an earlier one had a fuller batch.
type tour struct {
	*lab
	scale
	services    []service.Definition
	owners      map[string]string // the service of each route and step
	recordings  []*recording
	placed      []string                  // the ID of every order so far
	log         []item                    // every event row so far
	undelivered []event.Envelope          // what the bus would be carrying
	states      map[string]map[string]any // the state of each execution, by its name
}

func newTour(l *lab, s scale) *tour {
	t := &tour{lab: l, scale: s, services: functions.Services(), owners: map[string]string{}, states: map[string]map[string]any{}}
	for _, d := range t.services {
		for _, handler := range handlers(d) {
			t.owners[handler] = d.Name
		}
	}
	return t
}

// invoke must end as wanted, and picks up the events and executions that it starts.
func (t *tour) invoke(function, name string, payload any, wanted string) *recording {
	r := t.record(function, name, payload)
	expect(outcome(r.reply) == wanted, "%s: %.500s\n%s", r.title(), r.reply, r.log)
	for _, call := range r.calls {
		expect(call.Action != "SendMessage" && (call.Action != "Scan" || r.is(layout.MigrationKind)), "%s: it called %s: %.900s", r.title(), call.Action, call.Body)
	}
	for _, step := range r.nested {
		t.follow(step.calls)
	}
	t.follow(r.calls)
	if batch, queued := payload.(lambdaevents.SQSEvent); queued {
		r.messages = len(batch.Records)
	}
	if old := t.find(function, name); old == nil || old.messages <= r.messages {
		t.recordings = append(slices.DeleteFunc(t.recordings, func(other *recording) bool { return other == old }), r)
	}
	return r
}

// follow picks up the events that some calls logged, and the executions that they started.
func (t *tour) follow(calls []exchange) {
	for _, call := range calls {
		if call.Action == "StartExecution" {
			started := decode[struct{ Name, Input string }](call.Body)
			t.states[started.Name] = decode[map[string]any]([]byte(started.Input))
		}
		for _, w := range call.writes() {
			if call.succeeded() && w.Item.isEvent() {
				t.log, t.undelivered = append(t.log, w.Item), append(t.undelivered, decode[event.Envelope]([]byte(w.Item.text(layout.AttrEnvelope))))
			}
		}
	}
}

func (t *tour) carries(eventType string) bool {
	return slices.ContainsFunc(t.undelivered, func(e event.Envelope) bool { return e.Type == eventType })
}

func (t *tour) find(function, name string) *recording {
	if i := slices.IndexFunc(t.recordings, func(r *recording) bool { return r.function == function && r.name == name }); i >= 0 {
		return t.recordings[i]
	}
	return nil
}

// request calls a route, with an ID for each of its path's parameters, and returns the reply's body.
func (t *tour) request(caller auth.Identity, route string, body any, ids ...string) []byte {
	method, target, _ := strings.Cut(route, " ")
	pattern, _, _ := strings.Cut(route, "?")
	for _, id := range ids {
		before, _, _ := strings.Cut(target, "{")
		_, after, _ := strings.Cut(target, "}")
		target = before + id + after
	}
	payload := gatewayRequest(method, target, must(t.signer.Sign(caller, time.Hour)), body)
	return []byte(decode[lambdaevents.APIGatewayProxyResponse](t.invoke(t.owner(pattern), route, payload, "").reply).Body)
}

// step runs a step on an execution's state, and expects the refusal, if one is given.
func (t *tour) step(name string, state any, refusal ...string) *recording {
	request := steps.Request{Step: name, Input: encode(state)}
	if strings.Contains(name, "Await") {
		// It is dated ahead, so that no time-out has passed when it is played again.
		request.Task = workflow.Task{Token: taskToken, EnteredAt: time.Now().Add(time.Hour)}
	}
	return t.invoke(t.owner(name), strings.Join(append([]string{name}, refusal...), ", "), request, cmp.Or(refusal...))
}

// deliver gives subscribers the events so far and those that follow from them.
func (t *tour) deliver() {
	for len(t.undelivered) > 0 {
		t.deliverBatch()
	}
}

// deliverBatch delivers the oldest event, with others of its type.
func (t *tour) deliverBatch() {
	var batch []event.Envelope
	kind := t.undelivered[0].Type
	t.undelivered = slices.DeleteFunc(t.undelivered, func(e event.Envelope) bool {
		if e.Type != kind || len(batch) == t.batch {
			return false
		}
		batch = append(batch, e)
		return true
	})
	for _, d := range t.services {
		if slices.Contains(eventsFor(d), kind) {
			t.invoke(d.Name, kind, queueBatch(batch), "")
		}
	}
}

func (t *tour) has(handler string) bool { return t.owners[handler] != "" }

func (t *tour) owner(handler string) string {
	expect(t.has(handler), "no service has %s", handler)
	return t.owners[handler]
}
