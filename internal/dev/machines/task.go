package machines

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"orderflow/flow/service"
	"orderflow/flow/workflow"
	"orderflow/internal/runtime/private"
)

const (
	everyService = "${*}"
	waitSuffix   = ".waitForTaskToken"
	// callSeconds outlasts a function's own time-out.
	callSeconds = 30

	anyError   = "States.ALL"
	anyFailure = "States.TaskFailed" // any but a time-out
	timedOut   = "States.Timeout"
)

var shortResource = regexp.MustCompile(`^\$\{([^}]*)\}(\.waitForTaskToken)?$`)

func errorsOf(state object, field string) (names []string) {
	for _, rule := range objects(state, field) {
		names = append(names, texts(rule["ErrorEquals"])...)
	}
	return names
}

func parametersOf(state object) object {
	if _, given := state["Parameters"].(object); !given {
		state["Parameters"] = object{}
	}
	return state["Parameters"].(object)
}

// stepsNamed finds a service's step of a name, and those called NAME:ANYTHING.
func stepsNamed(s service.Definition, name string) []workflow.Step {
	return slices.DeleteFunc(slices.Clone(s.Steps), func(step workflow.Step) bool {
		return step.Name != name && !strings.HasPrefix(step.Name, name+":")
	})
}

// spread replaces a state with one for each step of its name in any service, one after another. There may be none.
func (m *machine) spread(g graph, name string) {
	state := g.state(name)
	next := text(state, "Next")
	if next == "" {
		m.refuse(name, "it needs a Next, for when no service has the step")
		delete(state, "Resource")
		return
	}
	wanted := cmp.Or(text(parametersOf(state), "step"), name)
	template, _ := json.Marshal(state) // it came from JSON
	for _, s := range slices.Backward(m.services) {
		for _, step := range slices.Backward(stepsNamed(s, wanted)) {
			var copied object
			_ = json.Unmarshal(template, &copied)
			copied["Resource"], copied["Next"], parametersOf(copied)["step"] = "${"+s.Name+"}", next, step.Name
			next = name + ":" + s.Name + strings.TrimPrefix(step.Name, wanted)
			g.states[next] = copied
		}
	}
	g.bypass(name, next)
}

// expandTask fills in what a short step leaves out. Any other task is left as it is.
func (m *machine) expandTask(name string, state object) {
	const longestName = 80
	if len(name) > longestName {
		m.refuse(name, "its name is longer than %d characters", longestName)
	}
	resource := text(state, "Resource")
	short := shortResource.FindStringSubmatch(resource)
	if short == nil {
		if !strings.HasPrefix(resource, "arn:") {
			m.refuse(name, `its Resource is %q: name a service, as "${SERVICE}" or "${SERVICE}%s"`, resource, waitSuffix)
		}
		return
	}
	callee, waits, payload := short[1], short[2] != "", parametersOf(state)
	fill(payload, object{"step": name})
	if payload["input"] == nil {
		fill(payload, object{"input.$": "$"})
	}
	m.checkStep(name, callee, text(payload, "step"), waits)
	if final := addRetries(state, waits); final != nil {
		payload["final"] = final
	}
	timed := state["TimeoutSeconds"] != nil || state["TimeoutSecondsPath"] != nil
	if !waits {
		fill(state, object{"ResultPath": nil})
		if !timed {
			state["TimeoutSeconds"] = callSeconds
		}
		return
	}
	if !timed {
		m.refuse(name, "it needs TimeoutSeconds or TimeoutSecondsPath, or it would wait for a year")
	}
	payload["task"] = object{"token.$": "$$.Task.Token", "entered_at.$": "$$.State.EnteredTime", "retries.$": "$$.State.RetryCount"}
	state["Resource"] = "arn:aws:states:::lambda:invoke" + waitSuffix
	state["Parameters"] = object{"FunctionName": "${" + callee + "}", "Payload": payload}
	fill(state, object{"ResultPath": "$.cause"})
}

func (m *machine) checkStep(state, callee, name string, waits bool) {
	i := slices.IndexFunc(m.services, func(s service.Definition) bool { return s.Name == callee })
	if i < 0 {
		m.refuse(state, "there is no service %s", callee)
		return
	}
	s := m.services[i]
	if s.Optional && s.Name != m.owner.Name {
		m.refuse(state, "it runs a step of %s, which a deploy may leave out", callee)
	}
	known := make([]string, len(s.Steps))
	for i, step := range s.Steps {
		known[i] = step.Name
	}
	switch i := slices.Index(known, name); {
	case i < 0:
		m.refuse(state, "%s has no step %s; it has %s", callee, name, cmp.Or(strings.Join(known, ", "), "none"))
	case s.Steps[i].Inside(private.Key{}).Waits == waits:
	case waits:
		m.refuse(state, "it waits for an answer, and the step %s of %s never sends one", name, callee)
	default:
		m.refuse(state, `the step %s waits for an answer, so its Resource must be "${%s}%s"`, name, callee, waitSuffix)
	}
}

// addRetries has a state retry everything but its outcomes, which are the errors that it catches by name, and returns
// those. A retrier with no ErrorEquals tunes the library's. A state that has its own for every error is left alone.
func addRetries(state object, waits bool) (final []string) {
	retried := errorsOf(state, "Retry")
	if slices.Contains(retried, anyError) || slices.Contains(retried, anyFailure) {
		return nil
	}
	passing := []string{"Lambda.TooManyRequestsException", anyFailure}
	outcomes := append(errorsOf(state, "Catch"), workflow.PermanentFault)
	if waits { // a wait's time-out is an answer, and a call's is a fault
		outcomes = append(outcomes, timedOut)
	} else {
		passing = append(passing, timedOut)
	}
	outcomes = slices.DeleteFunc(outcomes, func(name string) bool {
		return name == anyError || name == workflow.PassingFault || strings.HasPrefix(name, "Lambda.") || slices.Contains(passing, name)
	})
	slices.Sort(outcomes)
	outcomes = slices.Compact(outcomes)

	var own []any
	again := object{"ErrorEquals": passing}
	for _, retrier := range objects(state, "Retry") {
		if retrier["ErrorEquals"] == nil {
			fill(again, retrier)
		} else {
			own = append(own, retrier)
		}
	}
	fill(again, object{"MaxAttempts": 20, "IntervalSeconds": 1, "BackoffRate": 2, "MaxDelaySeconds": 60, "JitterStrategy": "FULL"})
	state["Retry"] = append(own, object{"ErrorEquals": outcomes, "MaxAttempts": 0}, again)
	return slices.Concat(outcomes, retried)
}
