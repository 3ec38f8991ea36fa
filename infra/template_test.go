package main_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/require"

	"orderflow/flow/cdk"
	"orderflow/flow/service"
	"orderflow/functions"
)

const root = ".."

// given is a deploy's settings.
type given = map[string]any

func TestMain(m *testing.M) {
	defer jsii.Close()
	m.Run()
}

// The configurations that several tests read. Each is synthesized once.
var (
	byDefault  = given{}
	production = given{
		"stage": "prod", "paymentProvider": "sandbox", "mailFrom": "orders@example.com", "otlpEndpoint": "https://otel.example.com", "xray": true,
		"corsOrigins": "https://shop.example.com,https://kitchen.example.com", "alarmEmails": "ops@example.com,ordering:orders@example.com",
	}
	trial = given{
		"stage": "trial", "paymentProvider": "sandbox", "disposable": true, "without": "notifications,fraud",
		"authIssuer": "https://id.example.com/", "authAudience": "shop,kitchen", "authGroupsClaim": "roles",
	}
	local = given{"stage": "local", "authPublicKey": "key"}

	synthesized = map[string]template{}
)

func templateOf(t *testing.T, settings given) template {
	t.Helper()
	key := text(settings)
	if _, ok := synthesized[key]; !ok {
		synthesized[key] = synth(t, settings, functions.Services())
	}
	return synthesized[key]
}

// synth makes a template with stand-ins for the executables.
func synth(t *testing.T, settings given, services []service.Definition) template {
	t.Helper()
	app, made, err := newStack(t, root, withStandIns(t, settings, services), services)
	require.NoError(t, err)
	return read(t, app, made)
}

func withStandIns(t *testing.T, settings given, services []service.Definition) given {
	t.Helper()
	dir := t.TempDir()
	for _, s := range append([]service.Definition{{Name: "relay"}, {Name: "auditor"}}, services...) {
		write(t, dir, s.Name+"/bootstrap", s.Name)
	}
	settings = maps.Clone(settings)
	settings["functionsDir"] = dir
	return settings
}

func newStack(t *testing.T, source string, settings given, services []service.Definition) (awscdk.App, awscdk.Stack, error) {
	t.Helper()
	// The CDK's own validation is slow and only warns, where cfn-lint fails a test.
	app := awscdk.NewApp(&awscdk.AppProps{Outdir: new(t.TempDir()), Context: &settings, BuiltinCloudFormationValidation: new(false)})
	declared := functions.App()
	declared.Services = services
	if !slices.ContainsFunc(services, func(s service.Definition) bool { return len(s.Workflows) > 0 }) {
		declared.Machines, declared.Checks = nil, nil
	}
	made, err := cdk.NewStack(app, declared, &cdk.Props{Source: source})
	if err != nil {
		return app, nil, err
	}
	return app, awscdk.Stack_Of(made), nil
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

func read(t *testing.T, app awscdk.App, made awscdk.Stack) template {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(*app.Synth(nil).Directory(), *made.TemplateFile()))
	require.NoError(t, err)
	parsed := template{raw: content}
	require.NoError(t, json.Unmarshal(content, &parsed))
	for _, r := range parsed.Resources {
		flatten(r.Properties)
	}
	return parsed
}

type template struct {
	Parameters, Outputs map[string]map[string]any
	Resources           map[string]resource
	raw                 []byte
}

// resource has its references written as text, such as ${OrdersTable.Arn}.
type resource struct {
	Type, DeletionPolicy, UpdateReplacePolicy string
	DependsOn                                 []string
	Properties                                map[string]any
}

func flatten(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = flatten(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = flatten(value[key])
		}
		switch {
		case value["Ref"] != nil:
			return "${" + text(value["Ref"]) + "}"
		case value["Fn::GetAtt"] != nil:
			return "${" + strings.Join(texts(value["Fn::GetAtt"]), ".") + "}"
		case value["Fn::Join"] != nil:
			join := list(value["Fn::Join"])
			return strings.Join(texts(join[1]), text(join[0]))
		}
	}
	return value
}

// all returns the resources of a type, such as SQS::Queue, by their logical IDs. There must be some.
func (tpl template) all(t *testing.T, kind string) map[string]resource {
	t.Helper()
	found := maps.Clone(tpl.Resources)
	maps.DeleteFunc(found, func(_ string, r resource) bool { return r.Type != "AWS::"+kind })
	require.NotEmpty(t, found, kind)
	return found
}

// one returns the only resource of a type whose logical ID begins with prefix.
func (tpl template) one(t *testing.T, kind, prefix string) (string, resource) {
	t.Helper()
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(tpl.all(t, kind))), func(id string) bool { return !strings.HasPrefix(id, prefix) })
	require.Len(t, ids, 1, "%s %s", kind, prefix)
	return ids[0], tpl.Resources[ids[0]]
}

// follow returns the resource that a reference names.
func (tpl template) follow(reference any) resource { return tpl.Resources[idOf(reference)] }

func idOf(reference any) string {
	id, _, _ := strings.Cut(strings.Trim(text(reference), "${}"), ".")
	return id
}

// env is the environment of a function, such as Orders.
func (tpl template) env(t *testing.T, function string) map[string]any {
	t.Helper()
	_, r := tpl.one(t, "Lambda::Function", function+"Function")
	return r.at("Environment", "Variables").(map[string]any)
}

// at walks down from a resource's properties, and takes the first entry of any list on the way.
func (r resource) at(path ...string) any { return at(r.Properties, path...) }

func at(value any, path ...string) any {
	for _, key := range path {
		if entries, ok := value.([]any); ok {
			value = entries[0]
		}
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// list reads what CloudFormation lets be one value or several.
func list(value any) []any {
	if entries, ok := value.([]any); ok || value == nil {
		return entries
	}
	return []any{value}
}

func texts(value any) (all []string) {
	for _, entry := range list(value) {
		all = append(all, text(entry))
	}
	return all
}

func text(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
