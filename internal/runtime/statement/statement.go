// Package statement is what passes between an audit and a service that states what it holds.
package statement

import (
	"encoding/json"
	"strings"
	"time"
)

// The steps that serve a service's books. No state machine can name them.
const (
	StepState  = "_books.State"
	StepStrays = "_books.Strays"
)

// Batch is the most IDs that a service is asked about at once.
const Batch = 100

// Request is the input of StepState, which answers with one Facts for each ID, in order.
type Request struct {
	IDs []string `json:"ids"`
	// Skim says that facts which are a moment old will do, since a difference would be looked at again.
	Skim bool `json:"skim,omitempty"`
}

// Facts are JSON's strings, numbers and booleans, by name. Null means that the service cannot know.
type Facts map[string]json.RawMessage

// The facts of a books.Progress, which no check may name.
const (
	FactUnderWay = "under_way"
	FactSince    = "under_way_since"
)

// Value is a fact as text, unless it is unknown.
func (f Facts) Value(name string) (value string, known bool) {
	raw := f[name]
	if len(raw) == 0 || string(raw) == "null" {
		return "", false
	}
	if json.Unmarshal(raw, &value) != nil {
		value = string(raw)
	}
	return value, true
}

// UnderWay is what the service says that it has not finished, if anything.
func (f Facts) UnderWay() (what string, since time.Time) {
	what, _ = f.Value(FactUnderWay)
	_ = json.Unmarshal(f[FactSince], &since) // it may be absent
	return what, since
}

// Split takes SERVICE.FACT apart.
func Split(fact string) (service, name string) {
	service, name, _ = strings.Cut(fact, ".")
	return service, name
}
