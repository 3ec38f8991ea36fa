// Package declaration checks what the services declare, for the stack and the generated documents alike.
package declaration

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"orderflow/flow"
	"orderflow/flow/event"
	"orderflow/flow/service"
	"orderflow/internal/dev/machines"
	"orderflow/internal/dev/schema"
	"orderflow/internal/runtime/clock"
)

// Check refuses services that cannot be deployed together. Its error names every cause.
func Check(app flow.App) error {
	services := app.Services
	c := checker{catalogue: app.Events, holders: map[string]string{}, problems: []error{CheckAppName(app.Name)}}
	for _, name := range Reserved {
		c.claim("name "+Pascal(name), name)
	}
	for _, s := range services {
		c.checkName(s)
		c.checkRoutes(s)
		c.checkSources(s, services)
		c.checkSteps(s)
		c.checkCallees(s, services)
		c.checkEvents(s)
		c.checkReadModel(s)
		c.checkPausable(s)
		c.checkPersonal(s)
		for _, problem := range (clock.Clock{Service: s.Name, Work: s.Background}).Problems() {
			c.refuse(s, "%v", problem)
		}
	}
	_, err := machines.Expand(app)
	return errors.Join(append(c.problems, err, checkBooks(app))...)
}

type checker struct {
	catalogue []event.Event
	holders   map[string]string // the service that has each thing that only one may have
	problems  []error
}

func (c *checker) refuse(s service.Definition, format string, args ...any) {
	c.problems = append(c.problems, fmt.Errorf("service %s: %s", s.Name, fmt.Sprintf(format, args...)))
}

// claim gives a thing to a service, or says who already has it.
func (c *checker) claim(thing, name string) (holder string, taken bool) {
	if holder, taken = c.holders[thing]; !taken {
		c.holders[thing] = name
	}
	return holder, taken
}

func (c *checker) checkName(s service.Definition) {
	if _, taken := c.claim("name "+Pascal(s.Name), s.Name); taken {
		c.refuse(s, "the name is taken")
	}
	if !plainName.MatchString(s.Name) {
		c.refuse(s, "its name must be %s", plainNameRule)
	}
	if s.Owner == "" {
		c.refuse(s, "it needs an Owner, for its alarms to go to")
	} else if !topicName.MatchString(s.Owner) {
		c.refuse(s, "its Owner %q is part of a topic's name, so it may hold only letters (A to Z), digits, hyphens and underscores", s.Owner)
	}
}

func (c *checker) checkRoutes(s service.Definition) {
	for _, segment := range FirstSegments(s) {
		if segment == "" || strings.HasPrefix(segment, "{") {
			c.refuse(s, "each of its paths must begin with a fixed word")
		} else if other, taken := c.claim("path "+segment, s.Name); taken {
			c.refuse(s, "%s already serves /%s", other, segment)
		}
	}
	for _, route := range s.Routes {
		if _, taken := c.claim("route "+s.Name+" "+route.Route, s.Name); taken {
			c.refuse(s, "it has two handlers for %s", route.Route)
		}
	}
}

func (c *checker) checkSteps(s service.Definition) {
	for _, step := range s.Steps {
		if _, taken := c.claim("step "+s.Name+" "+step.Name, s.Name); taken {
			c.refuse(s, "it has two steps named %s", step.Name)
		}
	}
}

func (c *checker) checkCallees(s service.Definition, services []service.Definition) {
	for _, name := range s.Invokes {
		switch i := slices.IndexFunc(services, func(d service.Definition) bool { return d.Name == name }); {
		case i < 0:
			c.refuse(s, "it invokes %s, and there is no such service", name)
		case services[i].Optional:
			c.refuse(s, "it invokes %s, which a deploy may leave out", name)
		case slices.Contains(services[i].Invokes, s.Name):
			c.refuse(s, "it invokes %s, which invokes it, so neither can be deployed first", name)
		}
	}
}

func (c *checker) checkEvents(s service.Definition) {
	for _, event := range s.Publishes {
		c.checkListed(s, "publishes", event)
		if other, taken := c.claim("event "+event.Kind().Type, s.Name); taken && other != s.Name {
			c.refuse(s, "%s already publishes %s", other, event.Kind().Type)
		}
	}
	for _, subscription := range s.Subscriptions {
		c.checkListed(s, "reads", subscription.Event)
		kind := schema.Name(subscription.Event.Kind())
		if _, taken := c.claim("subscription "+s.Name+" "+kind, s.Name); taken {
			c.refuse(s, "it has two subscriptions to %s, and only the first would run", kind)
		}
	}
}

// checkListed refuses an event that would have no schema, and so no gate against a breaking change.
func (c *checker) checkListed(s service.Definition, verb string, e event.Event) {
	if !slices.ContainsFunc(c.catalogue, func(listed event.Event) bool { return reflect.TypeOf(listed) == reflect.TypeOf(e) }) {
		c.refuse(s, "it %s %T, which is missing from events.All", verb, e)
	}
}

// FirstSegments are the parts of the API that a service serves: "bookings" for /bookings/{booking_id}.
func FirstSegments(s service.Definition) []string {
	var segments []string
	for _, route := range s.Routes {
		if route.Sources() == nil { // services share that route
			segment, _, _ := strings.Cut(strings.TrimPrefix(route.Path(), "/"), "/")
			segments = append(segments, segment)
		}
	}
	slices.Sort(segments)
	return slices.Compact(segments)
}
