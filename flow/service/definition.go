// Package service is the declaration from which a service's dispatch, resources, grants, alarms and documents derive.
package service

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"orderflow/flow/api"
	"orderflow/flow/books"
	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/personal"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

// Definition is plain data. Making one does no I/O: a service's main builds its clients and passes them in.
type Definition struct {
	Name     string
	Owner    string // the team that its alarms go to
	Summary  string
	Optional bool // a deploy may leave it out
	// ReadModel says that its rows follow from the events that it reads and from nothing else, so that
	// the rebuild command may derive them again. It may not publish, call other systems, or take writes in any other way.
	ReadModel bool
	// Keeps are the kinds of a read model's rows that a rebuild leaves as they are, with their children.
	// Its handlers meet each event again then, so what they write to these must be safe to repeat.
	Keeps []string
	// Pausable lets it turn all its subscriptions off and on as it runs, by [inbox.Pause] and [inbox.Resume].
	Pausable bool

	Routes        []api.Route
	Subscriptions []inbox.Subscription
	Steps         []workflow.Step
	Background    []Work // its timers, schedules, migrations and jobs
	Publishes     []event.Event
	Books         books.Statement // what it holds for a correlation ID, for the application's checks
	Personal      personal.Data   // what it holds of a person, to export and erase

	Indexes   []string   // of its table, beside the library's own
	Never     store.Uses // what it does not do with its table, and so gets no grant for
	Settings  []Setting
	Secrets   []Secret
	Grants    []Grant
	Workflows []string // the state machines that it starts and resumes
	Invokes   []string // the services whose steps it runs, which must not invoke it; [Steps] calls them
	Shares    []Share
	Alarms    []Alarm
}

// Secret is a value in Secrets Manager. The function reads it by its [Secret.ID].
type Secret struct {
	Name string // also the setting through which a deploy names an existing secret
	Doc  string
	// NeededFor is the choice that cannot do without it, as SETTING=VALUE. Empty means that every deploy to AWS must name it.
	NeededFor string
}

// Grant is an extra AWS permission.
type Grant struct {
	Actions []string
	// Resources are ARNs, in which ${Partition}, ${Region} and ${Account} are filled in, as is ${name} for a setting.
	Resources []string
	// Conditions are the values that IAM's condition keys must equal, filled in as Resources are.
	Conditions map[string]string
}

// Share lets another service read one kind of row by its key. That service finds it through [SharedTable].
type Share struct {
	Kind string
	With string
}

// Markers is the Kind of a [Share] that tells the other service which events this one has handled. See [personal.Handled].
const Markers = "_markers"

// Alarm goes off when the sum of a metric from telemetry.Metric reaches a threshold within a period.
type Alarm struct {
	Name       string // also its section of the runbook
	Summary    string
	Metric     string
	Dimensions map[string]string
	Threshold  float64
	Period     time.Duration
}

// Table is the service's table of the given name.
func (d Definition) Table(client *dynamodb.Client, name string) *store.Table {
	table := store.Open(client, name)
	in := store.Inside(private.Key{}, table)
	in.Service, in.Publishes, in.Indexes, in.Never = d.Name, d.Publishes, d.Indexes, d.Never
	in.Private = d.clock().Types()
	if d.ReadModel {
		in.SetReadModel(d.Keeps)
	}
	return table
}

// AllSteps lists what can be invoked on the service: its steps, and those that read its books and its personal data.
func (d Definition) AllSteps() []workflow.Step {
	return slices.Concat(d.Steps, d.Books.Inside(private.Key{}).Steps, d.Personal.Steps(private.Key{}))
}

// AllIndexes lists every index of the service's table.
func (d Definition) AllIndexes() []string { return append([]string{layout.LedgerIndex}, d.Indexes...) }

// SubscribedTypes lists, in order, the event types that the service reads in any version.
func (d Definition) SubscribedTypes() []string {
	types := make([]string, len(d.Subscriptions))
	for i, subscription := range d.Subscriptions {
		types[i] = subscription.Event.Kind().Type
	}
	slices.Sort(types)
	return slices.Compact(types)
}
