package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/stepfunctions"
	"orderflow/flow/store"
	"orderflow/functions"
	"orderflow/internal/dev/tabletest"
	"orderflow/internal/ops/auditor"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/bearer"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/names"
	"orderflow/internal/runtime/steps"
	"orderflow/localstack/dynamotest"
	"orderflow/shop"
)

// Settings that let the tour reach the timers.
const (
	claimTimeout     = time.Second
	personalDataDays = 2
)

var engine = stepfunctions.Engine{Machines: map[string]string{
	shop.Fulfilment: "arn:aws:states:us-east-1:000000000000:stateMachine:fulfilment",
	shop.Refund:     "arn:aws:states:us-east-1:000000000000:stateMachine:refund",
}}

// lab runs the real executables, one invocation at a time, on the local stack's database.
type lab struct {
	ctx      context.Context
	scratch  string
	stage    string
	db       *dynamodb.Client // whose calls are not recorded
	proxy    *faultproxy.Proxy
	signer   *bearer.Signer
	programs map[string]program
	running  map[string]*process
	daemon   net.PacketConn // takes the spans that X-Ray's daemon would
	exports  atomic.Int64

	alwaysCold bool     // each recording is of a new process, which may make calls that a warm one does not
	executions []object // as Step Functions would list them

	mu     sync.Mutex
	nested []*recording // the steps that the function which is being recorded has invoked
}

func newLab(ctx context.Context, source, scratch string) *lab {
	database := must(dynamotest.Start())
	l := &lab{
		ctx: ctx, scratch: scratch, stage: rand.Text(),
		proxy: faultproxy.New(database), signer: must(bearer.LocalSigner(must(bearer.NewLocalKey()))),
		programs: map[string]program{}, running: map[string]*process{}, daemon: must(net.ListenPacket("udp", "127.0.0.1:0")),
	}
	go l.countExports()
	cfg := servicetest.AWS(database)
	l.db = dynamodb.NewFromConfig(cfg)
	publish := func(name string, value any) {
		input := &ssm.PutParameterInput{Name: &name, Value: new(string(encode(value))), Type: ssmtypes.ParameterTypeString}
		must(ssm.NewFromConfig(cfg).PutParameter(ctx, input))
	}
	publish(manifest.StackParameter(shop.Name, l.stage), manifest.Stack{Stage: l.stage, Workflows: engine.Machines})

	lines := buildPrograms(ctx, source, scratch)
	others := []service.Definition{auditor.Service(), {Name: "relay"}}
	for _, peer := range peers {
		others = append(others, service.Definition{Name: peer})
	}
	for _, d := range append(functions.Services(), others...) {
		entry := manifest.Service{Name: d.Name, Table: l.tableOf(d.Name)}
		for _, subscription := range d.Subscriptions {
			entry.Subscribes = append(entry.Subscribes, subscription.Event.Kind())
		}
		check(tabletest.Create(ctx, d.Table(l.db, entry.Table), d))
		if !slices.Contains(peers, d.Name) {
			publish(manifest.ServiceParameter(shop.Name, l.stage, d.Name), entry)
		}
		l.programs[d.Name] = program{lines[d.Name], l.environment(d)}
	}
	l.programs[onStripe] = program{lines[onStripe], slices.Concat(l.programs["payments"].env, stripeSecrets)}
	return l
}

func (l *lab) tableOf(name string) string {
	return names.Resource(shop.Name, l.stage, strings.ReplaceAll(name, " ", "-"))
}

// environment is that of a deploy to AWS with the sandbox provider, so spans are exported to X-Ray.
func (l *lab) environment(d service.Definition) []string {
	env := []string{
		"AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=" + l.tableOf(d.Name), "AWS_SECRET_ACCESS_KEY=bench", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ENDPOINT_URL=" + l.proxy.URL, "AWS_LAMBDA_FUNCTION_NAME=bench", "AWS_LAMBDA_FUNCTION_MEMORY_SIZE=256",
		"AWS_XRAY_DAEMON_ADDRESS=" + l.daemon.LocalAddr().String(),
		names.EnvStage + "=" + l.stage, names.EnvTable + "=" + l.tableOf(d.Name), names.EnvSharedTable("orders") + "=" + l.tableOf("orders"),
		names.EnvQueueURL + "=" + l.proxy.URL, names.EnvDLQURL + "=" + l.proxy.URL, names.EnvBus + "=default",
		names.EnvAuthPublicKey + "=" + l.signer.PublicKey(),
	}
	for machine, arn := range engine.Machines {
		env = append(env, names.EnvWorkflow(machine)+"="+arn)
	}
	for _, setting := range d.Settings {
		env = append(env, names.EnvSetting(setting.Name)+"="+cmp.Or(setting.Local, setting.Default))
	}
	for _, callee := range d.Invokes {
		env = append(env, names.EnvFunction(callee)+"="+callee)
	}
	// One customer builds the longest history, and one courier carries a whole batch.
	env = append(env, names.EnvSetting("maxOpenOrders")+"="+strconv.Itoa(large.history), names.EnvSetting("maxCourierJobs")+"="+strconv.Itoa(large.batch))
	env = append(env, names.EnvSetting("claimTimeout")+"="+claimTimeout.String(), names.EnvSetting("personalDataDays")+"="+strconv.Itoa(personalDataDays))
	if d.Name == "webhooks" { // no other stage may call an endpoint on loopback
		env = append(env, names.EnvStage+"="+names.LocalStage)
	}
	return env
}

func (l *lab) countExports() {
	for datagram := make([]byte, 1<<16); ; l.exports.Add(1) {
		if _, _, err := l.daemon.ReadFrom(datagram); err != nil {
			return
		}
	}
}

func (l *lab) close() {
	for _, p := range l.running {
		p.stop()
	}
	l.proxy.Close()
	_ = l.daemon.Close()
}

func (l *lab) process(function string) *process {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running[function] == nil {
		l.running[function] = l.programs[function].start(l.ctx, l.scratch)
	}
	return l.running[function]
}

// record invokes a function, and keeps all that passed.
func (l *lab) record(function, name string, payload any) *recording {
	r := &recording{function: function, name: name, payload: encode(payload)}
	calls := watch(l.proxy, l.answer)
	if r.reply = l.process(function).invoke(r.payload); outcome(r.reply) != "" {
		r.log = l.process(function).tail()
	}
	all := calls()
	r.nested, l.nested = l.nested, nil
	if l.alwaysCold {
		l.running[function].stop()
		delete(l.running, function)
	}
	for _, call := range all {
		owner := r
		for _, step := range r.nested {
			if call.Caller == l.tableOf(step.function) && call.began.After(step.began) {
				owner = step
			}
		}
		owner.calls = append(owner.calls, call)
	}
	return r
}

// invokeStep passes a function's call of another's step on to that function.
func (l *lab) invokeStep(call faultproxy.Call) *faultproxy.Reply {
	step := &recording{function: path.Base(path.Dir(call.Path)), name: decode[steps.Request](call.Body).Step, payload: call.Body, began: time.Now()}
	l.mu.Lock()
	l.nested = append(l.nested, step)
	l.mu.Unlock()
	step.reply = l.process(step.function).invoke(step.payload)
	reply := &faultproxy.Reply{Status: http.StatusOK, Header: http.Header{}, Body: step.reply}
	if outcome(step.reply) != "" {
		reply.Header.Set("X-Amz-Function-Error", "Unhandled")
	}
	return reply
}

// answer stands in for all but the database and the other functions: the tour itself plays the workflows.
func (l *lab) answer(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
	switch {
	case call.Action == "ListExecutions":
		return faultproxy.Answer(http.StatusOK, object{"executions": l.executions})(call, forward)
	case call.Action == "DescribeExecution" && strings.Contains(string(call.Body), engine.ExecutionARN(shop.Refund, "")): // the tour's refunds all fail
		return faultproxy.Answer(http.StatusOK, object{"status": "FAILED"})(call, forward)
	case call.Service == "lambda":
		return l.invokeStep(call)
	case strings.HasPrefix(call.Path, "/v1/payment_intents"):
		return answerAsStripe(call, forward)
	case call.Service == "ses":
		const sent = "<SendEmailResponse><SendEmailResult><MessageId>1</MessageId></SendEmailResult></SendEmailResponse>"
		return &faultproxy.Reply{Status: http.StatusOK, Body: []byte(sent)}
	case call.Service == "states" || call.Service == "": // a webhook is not signed for any service
		return faultproxy.Answer(http.StatusOK, object{"status": "RUNNING"})(call, forward)
	}
	return forward(call)
}

// row reads a row of a function's table. It is empty if there is none.
func (l *lab) row(function string, key store.Key) map[string]types.AttributeValue {
	return must(l.db.GetItem(l.ctx, &dynamodb.GetItemInput{
		TableName: new(l.tableOf(function)), Key: map[string]types.AttributeValue{layout.AttrPK: text(key.PK), layout.AttrSK: text(key.SK)},
	})).Item
}

func text(value string) types.AttributeValue { return &types.AttributeValueMemberS{Value: value} }

func encode(value any) []byte { return must(json.Marshal(value)) }

func decode[T any](raw []byte) (value T) {
	check(json.Unmarshal(raw, &value))
	return value
}
