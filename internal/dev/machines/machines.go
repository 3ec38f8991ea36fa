// Package machines turns an application's state machines, whose steps are written short, into the definitions
// that Step Functions runs, and refuses those that would fail.
package machines

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"orderflow/flow"
	"orderflow/flow/service"
	"orderflow/internal/runtime/runs"
)

// Expand returns each machine in full, by its name. A service's function stands in it as ${service}.
// The error names every state that is wrong.
func Expand(app flow.App) (map[string]string, error) {
	definitions := map[string]string{}
	var problems []error
	for _, s := range app.Services {
		for _, name := range s.Workflows {
			if _, found := app.Machines[name]; !found {
				problems = append(problems, fmt.Errorf("service %s: it runs the workflow %s, and there is no statemachines/%[2]s.asl.json", s.Name, name))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(app.Machines)) {
		m := machine{name: name, services: app.Services}
		definitions[name] = m.expand(app.Machines[name])
		problems = append(problems, m.problems...)
	}
	return definitions, errors.Join(problems...)
}

// Callees lists the services whose steps an expanded definition runs.
func Callees(definition string) []string {
	var services []string
	for _, match := range regexp.MustCompile(`\$\{([a-z0-9-]+)\}`).FindAllStringSubmatch(definition, -1) {
		services = append(services, match[1])
	}
	slices.Sort(services)
	return slices.Compact(services)
}

// object is a part of a definition. It stays plain JSON, so that whatever else Step Functions offers passes through.
type object = map[string]any

func text(o object, field string) string {
	value, _ := o[field].(string)
	return value
}

func objects(o object, field string) (found []object) {
	list, _ := o[field].([]any)
	for _, item := range list {
		if item, ok := item.(object); ok {
			found = append(found, item)
		}
	}
	return found
}

func texts(value any) (found []string) {
	list, _ := value.([]any)
	for _, item := range list {
		if item, ok := item.(string); ok {
			found = append(found, item)
		}
	}
	return found
}

// fill sets the fields that o lacks.
func fill(o, defaults object) {
	for field, value := range defaults {
		if _, given := o[field]; !given {
			o[field] = value
		}
	}
}

type machine struct {
	name     string
	services []service.Definition
	owner    service.Definition
	problems []error
}

func (m *machine) refuse(state, format string, args ...any) {
	where := "workflow " + m.name
	if state != "" {
		where += ", state " + state
	}
	m.problems = append(m.problems, fmt.Errorf("%s: %s", where, fmt.Sprintf(format, args...)))
}

func (m *machine) expand(definition string) string {
	var top object
	if err := json.Unmarshal([]byte(definition), &top); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+strings.Count(definition[:syntax.Offset], "\n"), err)
		}
		m.refuse("", "it is not a JSON object: %v", err)
		return ""
	}
	m.findOwner()
	m.expandGraph(top, false)
	if len(m.problems) == 0 && len(stepsNamed(m.owner, runs.SettleStep(m.name))) > 0 {
		m.settleAtEnd(graphOf(top))
	}
	encoded, _ := json.Marshal(top) // it came from JSON
	return string(encoded)
}

func (m *machine) findOwner() {
	for _, s := range m.services {
		if !slices.Contains(s.Workflows, m.name) {
			continue
		}
		if m.owner.Name != "" {
			m.refuse("", "both %s and %s run it, and it can have only one owner", m.owner.Name, s.Name)
		}
		m.owner = s
	}
}

// expandGraph takes a machine, or a branch of one. A branch is caught if a state around it catches every error.
func (m *machine) expandGraph(top object, caught bool) {
	g := graphOf(top)
	if !m.checkLinks(g) {
		return
	}
	m.checkShortcuts(g)
	for _, name := range g.names() {
		if text(g.state(name), "Resource") == everyService {
			m.spread(g, name)
		}
	}
	dropBlockedShortcuts(g)
	for _, name := range g.names() {
		state := g.state(name)
		if text(state, "QueryLanguage") == "JSONata" || text(top, "QueryLanguage") == "JSONata" {
			m.refuse(name, "it uses JSONata, and steps take JSONPath only")
			return
		}
		for _, catcher := range objects(state, "Catch") {
			fill(catcher, object{"ResultPath": "$.error"}) // else the error would replace the state
		}
		catches := caught || slices.Contains(errorsOf(state, "Catch"), anyError)
		for _, branch := range branchesOf(state) {
			m.expandGraph(branch, catches)
		}
		if text(state, "Type") != "Task" {
			continue
		}
		if !catches {
			m.refuse(name, `not every failure is caught: end its Catch with {"ErrorEquals": ["States.ALL"], "Next": …}`)
		}
		m.expandTask(name, state)
	}
}

// settleAtEnd leads every proper end of a saga through the step that takes it off the audit's list.
func (m *machine) settleAtEnd(g graph) {
	settle := runs.SettleStep(m.name)
	for _, name := range g.names() {
		state := g.state(name)
		if text(state, "Type") == "Succeed" {
			state["Type"], state["End"] = "Pass", true
		}
		if state["End"] == true {
			delete(state, "End")
			state["Next"] = settle
		}
	}
	state := object{
		"Type": "Task", "Resource": "${" + m.owner.Name + "}", "End": true,
		"Parameters": object{"input.$": "$$.Execution.Input"}, // whatever the states have made of it since
		"Retry":      []any{object{"MaxAttempts": 60, "MaxDelaySeconds": 120}},
	}
	m.expandTask(settle, state)
	g.states[settle] = state
	if !g.reachable()[settle] {
		m.refuse("", `no state ends it properly, with "End": true or a Succeed, so no run could settle`)
	}
}
