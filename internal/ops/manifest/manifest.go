// Package manifest is what a deploy says of itself, in Parameter Store. The auditor and the CLI read it,
// so that they see what is deployed and not what they were compiled with.
package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"orderflow/flow/event"
)

// Manifest is one deployed stage.
type Manifest struct {
	Stack
	Services []Service `json:"services"` // by name

	parts map[string]string // of the schemas and the books, by parameter
}

// Stack is what the services share.
type Stack struct {
	App string `json:"app"`
	// Correlation is the application's name for a correlation ID.
	Correlation string            `json:"correlation,omitempty"`
	Roles       []string          `json:"roles,omitempty"` // beside admin, each as NAME or NAME:ID
	Stage       string            `json:"stage"`
	APIURL      string            `json:"api_url"`
	Bus         string            `json:"bus"`
	Workflows   map[string]string `json:"workflows"` // the ARN of each state machine
	// The users' pool, if the stack made one.
	UserPoolID  string `json:"user_pool_id,omitempty"`
	ClientID    string `json:"client_id,omitempty"`
	LoginDomain string `json:"login_domain,omitempty"`
}

// Service is one function and its resources. The relay and the auditor are here too.
type Service struct {
	Name     string `json:"name"`
	Owner    string `json:"owner"`
	Summary  string `json:"summary,omitempty"`
	Function string `json:"function"`
	Table    string `json:"table,omitempty"`
	QueueURL string `json:"queue_url,omitempty"`
	DLQURL   string `json:"dlq_url,omitempty"`
	Rule     string `json:"rule,omitempty"`

	Subscribes []event.Kind      `json:"subscribes,omitempty"`
	Publishes  []event.Kind      `json:"publishes,omitempty"`
	Outside    bool              `json:"outside,omitempty"` // some subscription calls other systems
	Steps      []string          `json:"steps,omitempty"`
	Workflows  []string          `json:"workflows,omitempty"` // the state machines that it owns
	Settings   map[string]string `json:"settings,omitempty"`
	ReadModel  bool              `json:"read_model,omitempty"`
	Keeps      []string          `json:"keeps,omitempty"` // the kinds of row that a rebuild leaves
	Pausable   bool              `json:"pausable,omitempty"`

	// What it declares of personal data.
	Exports        bool   `json:"exports,omitempty"`
	ExportsRelated bool   `json:"exports_related,omitempty"`
	ErasedBy       string `json:"erased_by,omitempty"`

	// Published is when this entry last changed, which is after its rule did. Load fills it in.
	Published time.Time `json:"published,omitzero"`
}

// Path is the folder of a stage's parameters.
func Path(app, stage string) string { return "/" + app + "/" + stage }

// StackParameter holds a Stack as JSON.
func StackParameter(app, stage string) string { return Path(app, stage) + "/stack" }

// ServiceParameter holds a Service as JSON. There is one for each, since a parameter takes 4 KB.
func ServiceParameter(app, stage, service string) string {
	return Path(app, stage) + "/services/" + service
}

// ErrNotDeployed means that a stage has no manifest.
var ErrNotDeployed = errors.New("not deployed in this account and region")

// Load reads a stage's manifest.
func Load(ctx context.Context, cfg aws.Config, app, stage string) (Manifest, error) {
	m := Manifest{parts: map[string]string{}}
	pages := ssm.NewGetParametersByPathPaginator(ssm.NewFromConfig(cfg),
		&ssm.GetParametersByPathInput{Path: aws.String(Path(app, stage)), Recursive: aws.Bool(true)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return m, fmt.Errorf("read the manifest of stage %s: %w", stage, err)
		}
		for _, parameter := range page.Parameters {
			name, value := aws.ToString(parameter.Name), []byte(aws.ToString(parameter.Value))
			switch {
			case name == StackParameter(app, stage):
				err = json.Unmarshal(value, &m.Stack)
			case strings.HasPrefix(name, schemasPrefix(app, stage)), strings.HasPrefix(name, booksPrefix(app, stage)):
				m.parts[name] = string(value)
			case strings.HasPrefix(name, ServiceParameter(app, stage, "")):
				service := Service{Published: aws.ToTime(parameter.LastModifiedDate)}
				err = json.Unmarshal(value, &service)
				m.Services = append(m.Services, service)
			}
			if err != nil {
				return m, fmt.Errorf("read %s: %w", name, err)
			}
		}
	}
	if m.Stage == "" {
		return m, fmt.Errorf("stage %s is %w", stage, ErrNotDeployed)
	}
	m.App = app
	slices.SortFunc(m.Services, func(a, b Service) int { return strings.Compare(a.Name, b.Name) })
	return m, nil
}

// Service finds a service by its name, in any letter case. Its error lists the names.
func (m Manifest) Service(name string) (Service, error) { return m.Find(name, "service", m.Services) }

// Find picks a service by its name, in any letter case, from among those that have a role, such as "subscriber".
func (m Manifest) Find(name, role string, among []Service) (Service, error) {
	known := make([]string, len(among))
	for i, service := range among {
		if strings.EqualFold(service.Name, strings.TrimSpace(name)) {
			return service, nil
		}
		known[i] = service.Name
	}
	return Service{}, fmt.Errorf("no %s %q: stage %s has %s", role, name, m.Stage, strings.Join(known, ", "))
}

// Reads reports whether the service subscribes to a type, in any version.
func (s Service) Reads(eventType string) bool {
	return slices.ContainsFunc(s.Subscribes, func(kind event.Kind) bool { return kind.Type == eventType })
}
