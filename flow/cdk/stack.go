package cdk

import (
	"maps"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigateway"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscognito"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/constructs-go/constructs/v10"

	"orderflow/flow"
	"orderflow/flow/service"
	"orderflow/internal/dev/declaration"
	"orderflow/internal/dev/settings"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/names"
)

// stack builds one stage.
type stack struct {
	cdk      constructs.Construct // the scope of all that it makes
	app      flow.App
	stage    string
	settings settings.Values
	foreign  []string // the keys of the context that are no setting
	platform platform
	code     string // holds NAME/bootstrap for each function
	idPrefix string // keeps its fixed logical IDs apart from the rest of a user's stack

	bus      awsevents.EventBus
	authEnv  map[string]string
	pool     awscognito.IUserPool
	gateway  awsapigateway.RestApi
	services []*unit
	leftOut  []*unit
	relay    *unit
	streams  map[string]awslambda.EventSourceMapping // the relay's, by service
	auditor  *unit
	ingress  *unit          // nil unless several services have sources
	schedule awsevents.Rule // the auditor's
	alarming constructs.Construct
	topics   map[string]awssns.Topic // by team
	manifest manifest.Stack
}

func (s *stack) build(definitions, declared []service.Definition) {
	if !s.platform.lenient {
		s.demandMissingSettings(definitions)
	}
	s.bus = awsevents.NewEventBus(s.cdk, new("Event-Bus"), &awsevents.EventBusProps{EventBusName: new(names.Stack(s.app.Name, s.stage))})
	s.manifest = manifest.Stack{
		App: s.app.Name, Correlation: s.app.CorrelationName(), Roles: s.app.AllRoles(),
		Stage: s.stage, Bus: names.Stack(s.app.Name, s.stage), Workflows: map[string]string{},
	}
	s.output("BusName", *s.bus.EventBusName())
	if slices.ContainsFunc(declared, hasRoutes) {
		s.addIdentity()
	}
	for _, definition := range definitions {
		s.services = append(s.services, s.newService(definition))
	}
	for _, definition := range declared {
		if s.service(definition.Name) == nil {
			s.leftOut = append(s.leftOut, s.keepData(definition))
		}
	}
	s.shareRows()
	s.addWorkflows()
	s.addRelay()
	s.addAuditor()
	s.letPause()
	if needsIngress(definitions) {
		s.addIngress(definitions)
	}
	for _, v := range append(s.everyFunction(), s.leftOut...) {
		v.guardTable()
	}
	if slices.ContainsFunc(definitions, hasRoutes) {
		s.addGateway()
	}
	s.publishManifest()
	if s.platform.monitored {
		s.addDashboard(s.addAlarms())
	}
}

func hasRoutes(definition service.Definition) bool { return len(definition.Routes) > 0 }

// demandMissingSettings lets a template be made without the settings that have no default, but not deployed:
// each becomes a parameter that takes no value, since one given that way would skip the setting's check.
func (s *stack) demandMissingSettings(definitions []service.Definition) {
	for _, definition := range definitions {
		required := slices.Clone(definition.Settings)
		for _, secret := range definition.Secrets {
			if secret.NeededFor == "" {
				required = append(required, service.Setting{Name: secret.Name, Doc: secret.Doc})
			}
		}
		for _, setting := range required {
			if s.settings.Text(setting) != "" || s.cdk.Node().TryFindChild(&setting.Name) != nil {
				continue
			}
			advice := "deploy with -c " + setting.Name + "=VALUE"
			parameter := awscdk.NewCfnParameter(s.cdk, &setting.Name, &awscdk.CfnParameterProps{
				Description: &setting.Doc, AllowedPattern: new(`[^\s\S]`), ConstraintDescription: new("is a setting: " + advice),
			})
			s.settings[setting.Name] = *parameter.ValueAsString()
			s.warn(setting.Name, setting.Name+" has no default: "+advice+". "+setting.Doc)
		}
	}
}

// everyFunction is the services, then the library's own functions.
func (s *stack) everyFunction() []*unit {
	return slices.DeleteFunc(append(slices.Clone(s.services), s.relay, s.auditor, s.ingress), func(v *unit) bool { return v == nil })
}

// service finds a deployed service, or returns nil.
func (s *stack) service(name string) *unit {
	if i := slices.IndexFunc(s.services, func(v *unit) bool { return v.Name == name }); i >= 0 {
		return s.services[i]
	}
	return nil
}

// resource is the name of a function, queue, table, rule or state machine.
func (s *stack) resource(name string) string { return names.Resource(s.app.Name, s.stage, name) }

func (s *stack) output(name, value string) {
	awscdk.NewCfnOutput(s.cdk, &name, &awscdk.CfnOutputProps{Value: &value}).OverrideLogicalId(new(s.idPrefix + name))
}

func (s *stack) warn(id, message string) {
	awscdk.Annotations_Of(s.cdk).AddWarningV2(new(s.app.Name+":"+id), &message, nil)
}

// pascal makes a construct's ID from a name. The stack's own constructs have a hyphen in theirs, so no service can take one.
func pascal(name string) string { return declaration.Pascal(name) }

// sortedKeys keeps the template the same from one synth to the next.
func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
