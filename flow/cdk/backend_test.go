package cdk_test

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow"
	"orderflow/flow/api"
	"orderflow/flow/cdk"
	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/outside"
	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/internal/dev/hoteltest"
)

// standIns holds a file for each function, so that no test compiles one.
var standIns string

func TestMain(m *testing.M) {
	defer jsii.Close()
	standIns, _ = os.MkdirTemp("", "functions")
	defer os.RemoveAll(standIns)
	for _, name := range []string{"relay", "auditor", "ingress", "bookings", "desk"} {
		_ = os.Mkdir(filepath.Join(standIns, name), 0o700) // a synth says what is missing
		_ = os.WriteFile(filepath.Join(standIns, name, "bootstrap"), []byte(name), 0o600)
	}
	m.Run()
}

type object = map[string]any

func named(name string) flow.App {
	made, cancelled := hoteltest.BookingMade{}, hoteltest.BookingCancelled{}
	return flow.App{Name: name, Events: []event.Event{made, cancelled}, Services: []service.Definition{{
		Name: "bookings", Owner: "sales", Publishes: []event.Event{made},
		Routes:  []api.Route{{Op: api.Op{Route: "GET /bookings", Access: api.Role("clerk")}}, outside.Receive(outside.From("agency", made))},
		Secrets: []service.Secret{{Name: "bankKey"}},
	}, {
		Name: "desk", Owner: "front", Optional: true, Publishes: []event.Event{cancelled},
		Routes:        []api.Route{outside.Receive(outside.From("phone", cancelled))},
		Subscriptions: []inbox.Subscription{inbox.On(func(context.Context, *store.Tx, hoteltest.BookingMade) error { return nil })},
	}}}
}

func ownStack(t *testing.T, context object) awscdk.Stack {
	all := object{"functionsDir": standIns}
	maps.Copy(all, context)
	app := awscdk.NewApp(&awscdk.AppProps{Outdir: new(t.TempDir()), Context: &all, BuiltinCloudFormationValidation: new(false)})
	return awscdk.NewStack(app, new("Company"), nil)
}

func add(t *testing.T, scope constructs.Construct, id string, app flow.App, props *cdk.Props) *cdk.Backend {
	t.Helper()
	backend, err := cdk.New(scope, id, app, props)
	require.NoError(t, err)
	return backend
}

type resource struct {
	Type       string
	Properties object
}

// synth returns a stack's resources, and its whole template as text.
func synth(t *testing.T, stack awscdk.Stack) (map[string]resource, string) {
	t.Helper()
	var template struct{ Resources map[string]resource }
	raw := text(assertions.Template_FromStack(stack, nil).ToJSON())
	require.NoError(t, json.Unmarshal([]byte(raw), &template))
	return template.Resources, raw
}

func text(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// ofType is the properties of the resources of a type, as text.
func ofType(resources map[string]resource, kind string) (found []string) {
	for _, r := range resources {
		if r.Type == "AWS::"+kind {
			found = append(found, text(r.Properties))
		}
	}
	return found
}

func TestAUserGrantsAndAttachesThings(t *testing.T) {
	stack := ownStack(t, object{"vpcId": "vpc-1", "apiRate": "7"})
	laundry, key := awssqs.NewQueue(stack, new("Laundry"), nil), awssecretsmanager.NewSecret(stack, new("Key"), nil)
	backend := add(t, stack, "Backend", named("hotel"), &cdk.Props{Stage: "prod", Settings: object{"memorySize": 512, "bankKey": key.SecretArn()}})
	laundry.GrantSendMessages(backend.Function("desk"))
	backend.Function("desk").AddEnvironment(new("LAUNDRY"), laundry.QueueUrl(), nil)
	backend.API().Root().AddResource(new("health"), nil).AddMethod(new("GET"), nil, nil)
	for name, part := range map[string]any{
		"table": backend.Table("desk"), "queue": backend.Queue("desk"), "DLQ": backend.DeadLetterQueue("relay"),
		"bus": backend.Bus(), "pool": backend.UserPool(), "topic": backend.AlarmTopic("front"),
	} {
		assert.NotNil(t, part, name)
	}
	assert.Nil(t, backend.Queue("bookings"))
	assert.Nil(t, backend.Function("spa"))

	resources, raw := synth(t, stack)
	policies := ofType(resources, "IAM::Policy")
	require.Len(t, policies, 1, "the user's grant, and no other of the CDK's making")
	assert.Regexp(t, `sqs:SendMessage.*Laundry.*BackendDeskRole`, policies[0])
	assert.Regexp(t, `"LAUNDRY":\{"Ref":"Laundry[^}]*\}[^}]*\}`, raw)
	assert.Regexp(t, `"secretsmanager:GetSecretValue","Effect":"Allow","Resource":\{"Ref":"Key`, raw)
	for _, wanted := range []string{`"MemorySize":512`, `"ThrottlingRateLimit":7`, `"PathPart":"health"`, `"GroupName":"clerk"`} {
		assert.Contains(t, raw, wanted)
	}
	assert.Len(t, ofType(resources, "SNS::Topic"), 3)
	assert.Equal(t, "hotel-prod-desk", resources["HotelProdDeskTable"].Properties["TableName"])
	assertions.Annotations_FromStack(stack).HasWarning(new("*"), assertions.Match_StringLikeRegexp(new("not settings of hotel.*vpcId")))
}

func TestTheIDDefaultGivesTheLogicalIDsOfMain(t *testing.T) {
	own := ownStack(t, nil)
	add(t, own, "Default", named("hotel"), nil)
	made, err := cdk.NewStack(awscdk.Stage_Of(ownStack(t, nil)), named("hotel"), nil)
	require.NoError(t, err)
	assert.Equal(t, "hotel-dev", *awscdk.Stack_Of(made).StackName())
	for _, stack := range []awscdk.Stack{own, awscdk.Stack_Of(made)} {
		resources, _ := synth(t, stack)
		assert.Subset(t, slices.Collect(maps.Keys(resources)), []string{"DeskTable", "DeskQueue", "DeskDLQ", "UserPool45FC2A42"})
	}
}

func TestBackendsInOneStackShareNoName(t *testing.T) {
	stack := ownStack(t, nil)
	add(t, stack, "Default", named("hotel"), nil)
	add(t, stack, "Prod", named("hotel"), &cdk.Props{Stage: "prod"})
	add(t, constructs.NewConstruct(stack, new("Wing")), "Default", named("clinic"), nil)
	_, err := cdk.New(stack, "Again", named("clinic"), nil)
	require.ErrorContains(t, err, "clinic has stage dev here already")

	resources, raw := synth(t, stack)
	holders := map[string]string{}
	for id, r := range resources {
		// The property that names a resource in its account.
		kind := r.Type[strings.LastIndex(r.Type, ":")+1:]
		for _, property := range []string{"Name", kind + "Name", "Domain"} {
			if name, has := r.Properties[property]; has && kind != "Stage" {
				assert.Empty(t, holders[r.Type+text(name)], "%s has the name %s too", id, name)
				assert.Regexp(t, "hotel|clinic", text(name), id)
				holders[r.Type+text(name)] = id
			}
		}
	}
	assert.Len(t, ofType(resources, "DynamoDB::Table"), 3*3)
	assert.Greater(t, len(holders), 100)
	assert.NotRegexp(t, `orderflow|\b[Oo]rders?\b|restaurant|courier|mailFrom`, raw)
}

func TestAnApplicationGetsOnlyWhatItUses(t *testing.T) {
	stack := ownStack(t, nil)
	backend := add(t, stack, "Idle", flow.App{Name: "idle", Runbook: "https://wiki.example.com/idle", Services: []service.Definition{{Name: "desk", Owner: "front"}}}, nil)
	assert.Nil(t, backend.API())
	resources, raw := synth(t, stack)
	assert.NotRegexp(t, `ApiGateway|Cognito|StepFunctions|EventSourceMapping|states:`, raw)
	assert.Contains(t, raw, "Runbook: https://wiki.example.com/idle#audit-silent")
	dashboard := ofType(resources, "CloudWatch::Dashboard")[0]
	assert.Equal(t, strings.Count(dashboard, "timeSeries"), strings.Count(dashboard, `\"metrics\":[[`), "every graph has something to draw")
}

func TestOnlySeveralServicesWithSourcesTakeARouter(t *testing.T) {
	for without, wanted := range map[string]string{"": "IngressFunction", "desk": "BookingsFunction"} {
		stack := ownStack(t, object{"without": without})
		add(t, stack, "Default", named("hotel"), nil)
		resources, raw := synth(t, stack)
		posts := slices.DeleteFunc(ofType(resources, "ApiGateway::Method"), func(m string) bool { return !strings.HasPrefix(m, `{"AuthorizationType":"NONE","HttpMethod":"POST"`) })
		require.Len(t, posts, 1)
		assert.Contains(t, posts[0], wanted)
		assert.Equal(t, without == "", strings.Contains(raw, "hotel-dev-ingress"))
	}
}

func TestANameThatAWSWouldRefuseStopsTheSynth(t *testing.T) {
	long := named(strings.Repeat("h", 26))
	long.Services[1].Name = "desk-of-the-hotel"
	for cause, app := range map[string]flow.App{
		`"" must be lower-case`: named(""), `"Hotel" must be`: named("Hotel"), `"a--b" must be`: named("a--b"), `"1st" must be`: named("1st"),
		"begins with ssm": named("ssm-hotel"), "holds aws": named("paws"), "holds amazon": named("amazon"), "holds cognito": named("incognito"),
		"longer than 26": named(strings.Repeat("h", 27)), "shorten the stage's name or desk-of-the-hotel": long,
	} {
		_, err := cdk.New(ownStack(t, object{"stage": strings.Repeat("s", 20)}), "Backend", app, nil)
		assert.ErrorContains(t, err, cause)
	}
}
