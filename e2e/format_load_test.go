package e2e

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	sfntypes "github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/require"

	"orderflow/e2e/books"
	"orderflow/e2e/recording"
	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/functions/webhooks"
	"orderflow/internal/ops/ledger"
	"orderflow/localstack"
	"orderflow/shop"
)

const day = 24 * time.Hour

// upgrade is today's code on what a release has stored.
type upgrade struct {
	*world
	format   string
	old      recording.Recording
	orders   map[string]order   // by name
	refunds  map[string][]int64 // that this test has asked for, by order
	fresh    *books.Order       // placed after the upgrade
	endpoint *servicetest.Receiver
	tokens   string             // the queue to which resumed executions send their task tokens
	current  map[string]*string // today's definitions
	heal     func()             // lets the auditor run again
}

var date = regexp.MustCompile(`\b\d{4}-\d\d-\d\d`)

// age moves every date back by a cycle of leap years. So each deadline is long past on any day that the test runs.
func age(text string) string {
	return date.ReplaceAllStringFunc(text, func(d string) string {
		year, _ := strconv.Atoi(d[:4]) // four digits
		return strconv.Itoa(year-4) + d[4:]
	})
}

// load puts a recording on the stack, where nothing moves until letGo.
// Apart from its dates, only what belonged to the old stack is replaced: task tokens, and the webhook's address.
func (w *world) load(folder string) *upgrade {
	u := &upgrade{world: w, orders: map[string]order{}, refunds: map[string][]int64{}, endpoint: servicetest.NewReceiver(w.t, nil)}
	u.heal = w.throttle(ledger.Auditor) // its tick would move the watermark on
	u.format, u.old = filepath.Base(folder), try(recording.Read(folder, age)).must(w)
	for name, placed := range u.placed() {
		at := restaurant{w, placed.RestaurantID, w.named("staff", shop.RoleRestaurant(placed.RestaurantID))}
		u.orders[name] = order{at, w, placed.OrderID, w.named(placed.CustomerID), w.named("courier", shop.RoleCourier)}
	}
	u.installDefinitions()
	renew := strings.NewReplacer(append(u.resumeWaiting(), u.webhook().URL, u.endpoint.URL)...)
	u.old = try(recording.Read(folder, func(text string) string { return renew.Replace(age(text)) })).must(w)
	u.putRows()
	for service, parked := range u.old.Parked {
		u.send(u.service(service).DLQURL, parked)
	}
	return u
}

// letGo sets off the executions that were not waiting, and then the queued messages, which meet today's definitions.
func (u *upgrade) letGo() {
	for _, machine := range []string{shop.Refund, shop.Fulfilment} { // in this order, since a fulfilment can start a refund
		for _, e := range u.old.Executions {
			switch {
			case e.Machine != machine:
			case e.State == "": // it had ended, and must change nothing if it runs again
				u.start(e, fromTheTop, e.Input)
			case e.Token == "":
				u.start(e, e.State, e.StateInput)
			case u.timesOut(e):
				u.start(e, expired+e.State, e.StateInput)
			}
		}
		u.define(machine, u.current[machine])
	}
	for service, queued := range u.old.Queued {
		u.send(u.service(service).QueueURL, queued)
	}
	u.heal()
}

func (u *upgrade) began() time.Time { return u.webhook().CreatedAt }

func (u *upgrade) webhook() webhooks.WebhookWithSecret {
	at := slices.IndexFunc(u.old.Requests, func(e recording.Exchange) bool { return e.Route == "POST /webhooks" })
	return decode[webhooks.WebhookWithSecret](u.world, u.old.Requests[at].Answer)
}

func (u *upgrade) eventIDs() (ids []string) {
	for _, rows := range u.old.Rows {
		for _, row := range rows {
			if id, is := strings.CutPrefix(row.Text("sk"), "event#"); is {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// putRows waits for the relay to pass on every old event, and keeps them from the bus, which had them long ago.
func (u *upgrade) putRows() {
	var mu sync.Mutex
	unrelayed := u.eventIDs()
	u.inject(onAction("PutEvents", func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
		mu.Lock()
		defer mu.Unlock()
		for _, entry := range decode[struct{ Entries []struct{ Detail string } }](u.world, call.Body).Entries {
			sent := decode[struct{ ID string }](u.world, []byte(entry.Detail)).ID
			unrelayed = slices.DeleteFunc(unrelayed, func(id string) bool { return id == sent })
		}
		return faultproxy.DropEvents(call, forward)
	}))
	for service, rows := range u.old.Rows {
		for batch := range slices.Chunk(rows, 25) {
			var puts []any
			for _, row := range batch {
				puts = append(puts, map[string]any{"PutRequest": map[string]any{"Item": row}})
			}
			u.callDatabase("BatchWriteItem", map[string]any{"RequestItems": map[string]any{u.service(service).Table: puts}})
		}
	}
	eventually(u.world, func(context.Context) ([]string, error) {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(unrelayed), nil
	}, func(ids []string) bool { return len(ids) == 0 })
	u.inject(nil)
}

func (w *world) send(queue string, messages []recording.Message) {
	for _, m := range messages {
		attributes := map[string]sqstypes.MessageAttributeValue{}
		for name, attribute := range m.Attributes {
			attributes[name] = sqstypes.MessageAttributeValue{DataType: &attribute.Type, StringValue: &attribute.Value}
		}
		try(w.sqs().SendMessage(w.ctx(), &sqs.SendMessageInput{QueueUrl: &queue, MessageBody: &m.Body, MessageAttributes: attributes})).must(w)
	}
}

// The ways into an old definition, besides the names of its states.
const (
	fromTheTop = "Top"
	waiting    = "Waiting in "
	expired    = "Expired in "
)

// installDefinitions gives the state machines their old definitions, with today's functions in them.
// An execution keeps the definition that it began with, as it does through a deploy.
func (u *upgrade) installDefinitions() {
	u.tokens = *try(u.sqs().CreateQueue(u.ctx(), &sqs.CreateQueueInput{QueueName: new("task-tokens")})).must(u.world).QueueUrl
	var functions []string
	for _, service := range u.manifest.Services {
		functions = append(functions, "${"+service.Name+"}", "arn:aws:lambda:"+localstack.Region+":"+localstack.Account+":function:"+service.Function)
	}
	u.current = map[string]*string{}
	for machine, definition := range u.old.Definitions {
		deployed := try(u.sfn().DescribeStateMachine(u.ctx(), &sfn.DescribeStateMachineInput{StateMachineArn: new(u.manifest.Workflows[machine])}))
		u.current[machine] = deployed.must(u.world).Definition
		u.define(machine, new(u.withWaysIn(machine, strings.NewReplacer(functions...).Replace(definition))))
	}
}

func (u *upgrade) define(machine string, definition *string) {
	try(u.sfn().UpdateStateMachine(u.ctx(), &sfn.UpdateStateMachineInput{StateMachineArn: new(u.manifest.Workflows[machine]), Definition: definition})).must(u.world)
}

// withWaysIn lets an execution begin in the state that it had reached, and changes no state of the definition.
// One that was waiting had called orders already, so it begins in a copy that hands its token to the test instead.
func (u *upgrade) withWaysIn(machine, text string) string {
	type object = map[string]any
	definition := decode[struct {
		StartAt string
		States  map[string]object
	}](u.world, []byte(text))
	ways := map[string]string{fromTheTop: definition.StartAt}
	for _, e := range u.old.Executions {
		if e.Machine != machine || e.State == "" {
			continue
		}
		if ways[e.State] = e.State; e.Token == "" {
			continue
		}
		asked := maps.Clone(definition.States[e.State])
		asked["Resource"] = "arn:aws:states:::sqs:sendMessage.waitForTaskToken"
		asked["Parameters"] = object{"QueueUrl": u.tokens, "MessageBody": object{"name.$": "$$.Execution.Name", "token.$": "$$.Task.Token"}}
		late := maps.Clone(asked)
		delete(late, "TimeoutSecondsPath")
		late["TimeoutSeconds"] = 1
		for way, state := range map[string]object{waiting + e.State: asked, expired + e.State: late} {
			definition.States[way], ways[way] = state, way
		}
	}
	var choices []object
	for way, state := range ways {
		choices = append(choices, object{"Variable": "$.way", "StringEquals": way, "Next": "To " + way})
		definition.States["To "+way] = object{"Type": "Pass", "InputPath": "$.input", "Next": state}
	}
	definition.StartAt, definition.States["Way in"] = "Way in", object{"Type": "Choice", "Choices": choices}
	return string(try(json.Marshal(definition)).must(u.world))
}

func (u *upgrade) start(e recording.Execution, way string, input json.RawMessage) {
	require.NoError(u.t, u.ledger().Engine.Start(u.ctx(), e.Machine, e.Name, map[string]any{"way": way, "input": input}))
}

func (u *upgrade) timesOut(e recording.Execution) bool {
	for name, o := range u.orders {
		if o.id == e.Name {
			return strings.HasSuffix(name, "-too-long")
		}
	}
	return false
}

// resumeWaiting starts the executions that wait for an answer, and returns each old token with its new one.
func (u *upgrade) resumeWaiting() (pairs []string) {
	old := map[string]string{}
	for _, e := range u.old.Executions {
		if e.Token != "" && !u.timesOut(e) {
			old[e.Name] = e.Token
			u.start(e, waiting+e.State, e.StateInput)
		}
	}
	u.awaitDepth(u.tokens, len(old))
	for _, m := range u.take(u.tokens) {
		task := decode[struct{ Name, Token string }](u.world, []byte(m.Body))
		pairs = append(pairs, old[task.Name], task.Token)
	}
	return pairs
}

// awaitExecutions waits for every execution to succeed, on whichever definition.
func (u *upgrade) awaitExecutions() {
	for _, machine := range u.manifest.Workflows {
		unfinished := func(ctx context.Context) (names []string, _ error) {
			all := try(u.sfn().ListExecutions(ctx, &sfn.ListExecutionsInput{StateMachineArn: &machine, MaxResults: 1000})).must(u.world)
			for _, e := range all.Executions {
				if e.Status != sfntypes.ExecutionStatusSucceeded {
					require.Equal(u.t, sfntypes.ExecutionStatusRunning, e.Status, *e.Name)
					names = append(names, *e.Name)
				}
			}
			return names, nil
		}
		eventually(u.world, unfinished, func(names []string) bool { return len(names) == 0 })
	}
}
