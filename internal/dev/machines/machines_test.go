package machines_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow"
	"orderflow/flow/saga"
	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/internal/dev/hoteltest"
	"orderflow/internal/dev/machines"
)

const booking = `{"StartAt": "Hold", "States": {
	"Hold": {"Type": "Task", "Resource": "${rooms}", "Next": "Vet",
		"Catch": [{"ErrorEquals": ["NoRoom"], "Next": "Full"}, {"ErrorEquals": ["States.ALL"], "Next": "Stuck"}]},
	"Vet": {"Type": "Task", "Resource": "${*}", "Catch": [{"ErrorEquals": ["States.ALL"], "Next": "Barred"}], "Next": "AwaitGuest"},
	"AwaitGuest": {"Type": "Task", "Resource": "${bookings}.waitForTaskToken", "TimeoutSeconds": 900, "Retry": [{"MaxAttempts": 3}],
		"Catch": [{"ErrorEquals": ["States.ALL"], "Next": "Stuck"}], "End": true},
	"Barred": {"Type": "Pass", "Next": "Full"},
	"Full": {"Type": "Succeed"},
	"Stuck": {"Type": "Fail"}}}`

func offering(name string, steps ...string) service.Definition {
	s := service.Definition{Name: name}
	for _, step := range steps {
		s.Steps = append(s.Steps, workflow.Do(step, func(context.Context, *store.Tx, struct{}) error { return nil }))
	}
	return s
}

func hotel(definition string, more ...service.Definition) flow.App {
	bookings := saga.Run(offering("bookings", "Confirm"), saga.On[hoteltest.BookingMade]("booking", saga.Answer[hoteltest.BookingCancelled]("AwaitGuest")))
	return flow.App{Machines: map[string]string{"booking": definition}, Services: append(more, bookings, offering("rooms", "Hold", "Release"))}
}

func states(t *testing.T, app flow.App) map[string]json.RawMessage {
	definitions, err := machines.Expand(app)
	require.NoError(t, err)
	var machine struct{ States map[string]json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(definitions["booking"]), &machine))
	return machine.States
}

func next(t *testing.T, state json.RawMessage) string {
	var fields struct{ Next string }
	require.NoError(t, json.Unmarshal(state, &fields))
	return fields.Next
}

func TestAShortcutIsKeptOnlyIfItSkipsNoStateThatItDoesNotList(t *testing.T) {
	quick := strings.Replace(booking, `"Hold", "States": {`, `"Quick", "States": {
		"Quick": {"Type": "Task", "Resource": "${bookings}", "Parameters": {"step": "Confirm"}, "ShortcutFor": ["Hold", "AwaitGuest"],
			"Catch": [{"ErrorEquals": ["States.ALL"], "Next": "Hold"}], "End": true},`, 1)
	kept := states(t, hotel(quick))["Quick"]
	assert.NotEmpty(t, kept)
	assert.NotContains(t, string(kept), "ShortcutFor", "Step Functions would refuse it")
	assert.NotContains(t, states(t, hotel(quick, offering("security", "Vet"))), "Quick")

	_, err := machines.Expand(hotel(strings.Replace(quick, `["Hold",`, `["Held",`, 1)))
	assert.ErrorContains(t, err, "state Quick: it is a shortcut for Held, and there is no such state")
}

func TestAShortStepGetsItsPayloadTimeoutAndRetries(t *testing.T) {
	all := states(t, hotel(booking))
	assert.JSONEq(t, `{"Type": "Task", "Resource": "${rooms}", "Next": "AwaitGuest", "ResultPath": null, "TimeoutSeconds": 30,
		"Parameters": {"step": "Hold", "input.$": "$", "final": ["NoRoom", "PermanentFault"]},
		"Retry": [{"ErrorEquals": ["NoRoom", "PermanentFault"], "MaxAttempts": 0},
			{"ErrorEquals": ["Lambda.TooManyRequestsException", "States.TaskFailed", "States.Timeout"],
			"MaxAttempts": 20, "IntervalSeconds": 1, "BackoffRate": 2, "MaxDelaySeconds": 60, "JitterStrategy": "FULL"}],
		"Catch": [{"ErrorEquals": ["NoRoom"], "ResultPath": "$.error", "Next": "Full"}, {"ErrorEquals": ["States.ALL"], "ResultPath": "$.error", "Next": "Stuck"}]
	}`, string(all["Hold"]))
	assert.JSONEq(t, `{"Type": "Task", "Resource": "arn:aws:states:::lambda:invoke.waitForTaskToken", "Next": "Settle:booking",
		"ResultPath": "$.cause", "TimeoutSeconds": 900,
		"Parameters": {"FunctionName": "${bookings}", "Payload": {"step": "AwaitGuest", "input.$": "$", "final": ["PermanentFault", "States.Timeout"],
			"task": {"token.$": "$$.Task.Token", "entered_at.$": "$$.State.EnteredTime", "retries.$": "$$.State.RetryCount"}}},
		"Retry": [{"ErrorEquals": ["PermanentFault", "States.Timeout"], "MaxAttempts": 0},
			{"ErrorEquals": ["Lambda.TooManyRequestsException", "States.TaskFailed"],
			"MaxAttempts": 3, "IntervalSeconds": 1, "BackoffRate": 2, "MaxDelaySeconds": 60, "JitterStrategy": "FULL"}],
		"Catch": [{"ErrorEquals": ["States.ALL"], "ResultPath": "$.error", "Next": "Stuck"}]
	}`, string(all["AwaitGuest"]))
	assert.Equal(t, "Settle:booking", next(t, all["Full"]))
	assert.Empty(t, next(t, all["Stuck"]))
}

func TestAStateForEveryServiceRunsEachStepOfItsNameOrIsGone(t *testing.T) {
	assert.Equal(t, []string{"AwaitGuest", "Full", "Hold", "Settle:booking", "Stuck"}, slices.Sorted(maps.Keys(states(t, hotel(booking)))))

	all := states(t, hotel(booking, offering("desk", "Vet:age", "Vetting", "Vet:debts"), offering("police", "Vet")))
	var path []string
	for name := "Hold"; name != "AwaitGuest"; name = next(t, all[name]) {
		path = append(path, name)
	}
	assert.Equal(t, []string{"Hold", "Vet:desk:age", "Vet:desk:debts", "Vet:police"}, path)
	assert.Contains(t, string(all["Vet:desk:debts"]), `"step":"Vet:debts"`)
	assert.Contains(t, all, "Barred")

	optional := offering("desk", "Vet")
	optional.Optional = true
	_, err := machines.Expand(hotel(booking, optional))
	assert.ErrorContains(t, err, "state Vet:desk: it runs a step of desk, which a deploy may leave out")
}

func TestAMistakeIsRefusedByItsState(t *testing.T) {
	for message, edit := range map[string][2]string{
		"workflow booking, state Hold: there is no service room":  {"${rooms}", "${room}"},
		"state Hold: bookings has no step Hold; it has Confirm, ": {"${rooms}", "${bookings}"},
		`state Hold: its Resource is "rooms"`:                     {"${rooms}", "rooms"},
		"state Hold: it waits for an answer, and the step Hold":   {"${rooms}", "${rooms}.waitForTaskToken"},
		"state Hold: not every failure is caught":                 {`, {"ErrorEquals": ["States.ALL"], "Next": "Stuck"}`, ""},
		"state Hold: it leads to Ful, and there is no such state": {`"Full"}`, `"Ful"}`},
		"state AwaitGuest: the step AwaitGuest waits":             {".waitForTaskToken", ""},
		"state AwaitGuest: it needs TimeoutSeconds":               {`"TimeoutSeconds": 900,`, ""},
		"state AwaitGuest: it needs either a Next":                {`, "End": true`, ""},
		"state Barred: no state leads to it":                      {`"Barred"}`, `"Full"}`},
		`state Barred: its Type is "pass"`:                        {`"Pass"`, `"pass"`},
		`its StartAt is "hold"`:                                   {`"Hold",`, `"hold",`},
		"it is not a JSON object: line 2":                         {`"Task",`, `"Task"`},
	} {
		_, err := machines.Expand(hotel(strings.Replace(booking, edit[0], edit[1], 1)))
		assert.ErrorContains(t, err, message)
	}
	_, err := machines.Expand(flow.App{Services: hotel("").Services})
	assert.ErrorContains(t, err, "there is no statemachines/booking.asl.json")
}

func TestAStepInABranchIsCaughtByTheStateAroundIt(t *testing.T) {
	const parallel = `{"StartAt": "Both", "States": {"Stuck": {"Type": "Fail"}, "Both": {"Type": "Parallel", "End": true,
		"Catch": [{"ErrorEquals": ["States.ALL"], "Next": "Stuck"}],
		"Branches": [{"StartAt": "Hold", "States": {"Hold": {"Type": "Task", "Resource": "${rooms}", "End": true}}}]}}}`
	both := string(states(t, hotel(parallel))["Both"])
	assert.Contains(t, both, `"step":"Hold"`)
	assert.Equal(t, 1, strings.Count(both, "Settle:booking"), "the end of a branch is not the end of the run")

	_, err := machines.Expand(hotel(strings.Replace(parallel, "States.ALL", "NoRoom", 1)))
	assert.ErrorContains(t, err, "state Hold: not every failure is caught")
}
