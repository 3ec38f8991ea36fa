package statemachines_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow"
	"orderflow/flow/service"
	"orderflow/flow/workflow"
	"orderflow/functions"
	"orderflow/internal/dev/machines"
	"orderflow/shop"
	"orderflow/statemachines"
)

type state struct {
	Type, Resource, Next, Default, TimeoutSecondsPath string
	TimeoutSeconds                                    int
	End                                               bool
	Retry                                             []struct {
		ErrorEquals    []string
		MaxAttempts    int
		JitterStrategy string
	}
	Catch []struct {
		ErrorEquals      []string
		ResultPath, Next string
	}
	Choices []choice
}

type choice struct{ StringEquals, Next string }

type machine struct {
	StartAt        string
	TimeoutSeconds int
	States         map[string]state
}

func load(t *testing.T, name string) machine {
	t.Helper()
	return expand(t, functions.App(), name)
}

func expand(t *testing.T, app flow.App, name string) (m machine) {
	t.Helper()
	definitions, err := machines.Expand(app)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(definitions[name]), &m))
	return m
}

func (s state) exits() []string {
	exits := []string{s.Next, s.Default}
	for _, catch := range s.Catch {
		exits = append(exits, catch.Next)
	}
	for _, choice := range s.Choices {
		exits = append(exits, choice.Next)
	}
	return slices.DeleteFunc(exits, func(name string) bool { return name == "" })
}

// reach lists the states that can follow from one, without going through any of the barriers.
func (m machine) reach(from string, barriers ...string) []string {
	seen := map[string]bool{}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !seen[name] && !slices.Contains(barriers, name) {
			seen[name] = true
			queue = append(queue, m.States[name].exits()...)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// success is the path on which nothing is caught.
func (m machine) success(from string) (path []string) {
	for name := from; name != ""; name = m.States[name].Next {
		path = append(path, name)
	}
	return path
}

func TestEveryTaskHasATimeoutRetriesAndACatch(t *testing.T) {
	for _, machineName := range slices.Sorted(maps.Keys(statemachines.All())) {
		m := load(t, machineName)
		assert.Zero(t, m.TimeoutSeconds, "an execution's own time-out cannot be caught")
		assert.ElementsMatch(t, slices.Collect(maps.Keys(m.States)), m.reach(m.StartAt))
		for name, s := range m.States {
			if s.Type != "Task" {
				continue
			}
			assert.True(t, s.TimeoutSeconds > 0 || s.TimeoutSecondsPath != "", name)

			require.NotEmpty(t, s.Catch, name)
			assert.Equal(t, []string{"States.ALL"}, s.Catch[len(s.Catch)-1].ErrorEquals, name)
			if _, isShortcut := shortcuts[name]; isShortcut {
				continue // its long way retries
			}
			require.Len(t, s.Retry, 2, name)
			never, again := s.Retry[0], s.Retry[1]
			assert.Zero(t, never.MaxAttempts, name)
			assert.Subset(t, again.ErrorEquals, []string{"Lambda.TooManyRequestsException", "States.TaskFailed"}, name)
			assert.GreaterOrEqual(t, again.MaxAttempts, 20, name)
			assert.Equal(t, "FULL", again.JitterStrategy, name)
			waits := strings.HasSuffix(s.Resource, "waitForTaskToken")
			assert.Equal(t, !waits, slices.Contains(again.ErrorEquals, "States.Timeout"), "%s: a wait's time-out is an answer, a call's is a fault", name)

			for _, catch := range s.Catch {
				assert.NotEmpty(t, catch.ResultPath, "%s: the error would replace the order", name)
				assert.Subset(t, append(never.ErrorEquals, "States.ALL"), catch.ErrorEquals, "%s: an outcome is not retried", name)
			}
		}
	}
}

// shortcuts has the long way of each.
var shortcuts = map[string][]string{
	"PayAndAwaitRestaurant":   {"ReserveStock", "AuthorisePayment", "AwaitRestaurant"},
	"CaptureAndAwaitDelivery": {"CapturePayment", "AwaitDelivery"},
}

func TestADeliveredOrderEntersTwoStates(t *testing.T) {
	m := load(t, "fulfilment")
	assert.Equal(t, []string{"PayAndAwaitRestaurant", "CaptureAndAwaitDelivery"}, m.success(m.StartAt))
}

func TestAShortcutEndsAsItsWaitDoesAndOtherwiseGoesTheLongWay(t *testing.T) {
	m := load(t, "fulfilment")
	for name, way := range shortcuts {
		short, wait := m.States[name], m.States[way[len(way)-1]]
		assert.Equal(t, way, m.success(way[0])[:len(way)])
		assert.Equal(t, []any{wait.Next, wait.End}, []any{short.Next, short.End}, name)
		assert.Subset(t, short.Catch, wait.Catch[:len(wait.Catch)-1], name)
		assert.Equal(t, way[0], short.Catch[len(short.Catch)-1].Next, name)
	}
}

func TestAShortcutThatTimesOutCannotConfirmAnOrderThatIsNotPaid(t *testing.T) {
	m := load(t, "fulfilment")
	var failures []string
	for _, catch := range m.States["ReviewDelay"].Catch {
		failures = append(failures, catch.Next)
	}
	assert.Equal(t, []string{"CapturePayment", "SystemFault"}, failures)
}

func TestNoShortcutSkipsACheck(t *testing.T) {
	app := functions.App()
	app.Services = append(app.Services, service.Definition{Name: "risk", Steps: []workflow.Step{shop.Check("limit", nil)}})
	m := expand(t, app, "fulfilment")
	assert.Equal(t, []string{"ReserveStock", "CheckOrder:risk:limit", "AuthorisePayment", "AwaitRestaurant", "CaptureAndAwaitDelivery"}, m.success(m.StartAt))
	assert.NotContains(t, m.States, "PayAndAwaitRestaurant")
}

func TestEveryWayToFailPassesThroughCompensation(t *testing.T) {
	m := load(t, "fulfilment")
	for _, name := range m.reach(m.StartAt, "CancelOrder", "VoidPayment") {
		s := m.States[name]
		assert.NotContains(t, []string{"Fail", "Succeed"}, s.Type, name)
		assert.Equal(t, strings.HasSuffix(name, "AwaitDelivery"), s.End, "only a delivery ends the workflow without compensation: %s", name)
	}
	assert.Equal(t, []string{"VoidPayment", "WithdrawJob", "ReleaseStock", "CloseOrder"}, m.success("VoidPayment"))
	assert.NotContains(t, m.reach("VoidPayment", "CloseOrder"), "Stuck", "whatever fails, a captured payment gets its refund")
	for _, name := range []string{"VoidPayment", "WithdrawJob", "ReleaseStock"} {
		assert.Equal(t, "$.unfinished", m.States[name].Catch[0].ResultPath, "%s must keep the order from settling", name)
	}
}

func TestOnlyACancelledOrderIsCompensated(t *testing.T) {
	m := load(t, "fulfilment")
	for name, s := range m.States {
		assert.NotContains(t, []string{s.Next, s.Default}, "VoidPayment", name)
		for _, catch := range s.Catch {
			assert.Equal(t, catch.ErrorEquals[0] == "OrderCancelled", catch.Next == "VoidPayment", name)
		}
		for _, choice := range s.Choices {
			assert.Equal(t, choice.StringEquals == "CANCELLED", choice.Next == "VoidPayment", name)
		}
	}
}

func TestTheDeliveryTimeoutAsksTheJobBeforeItCancels(t *testing.T) {
	m := load(t, "fulfilment")
	assert.NotContains(t, m.reach(m.StartAt, "StopPickup", "WithdrawTicket"), "DeliveryTimedOut")
	assert.Equal(t, "AwaitDelivery", m.States["WithdrawTicket"].Catch[0].Next)
	assert.Equal(t, "AwaitDelivery", m.States["StopPickup"].Catch[0].Next)
}

func TestAFaultThatCannotCancelWaitsBeforeItTriesAgain(t *testing.T) {
	m := load(t, "fulfilment")
	choices := m.States["WasItCancelled"].Choices
	last := choices[len(choices)-1]
	assert.Equal(t, "system", last.StringEquals)
	assert.Equal(t, "Wait", m.States[last.Next].Type)
}

func TestAnOrderWaitsForItsCustomerWithNoStockAndHasItBackBeforeTheKitchenIsAsked(t *testing.T) {
	m := load(t, "fulfilment")
	assert.NotContains(t, m.reach(m.StartAt, "SuspendStock"), "AwaitPayment")
	assert.NotContains(t, m.reach("SuspendStock", "ResumeStock", "WasItCancelled"), "AwaitRestaurant")
	assert.Contains(t, m.States["WasItCancelled"].Choices, choice{"AWAITING_PAYMENT", "ResumeStock"}, "the answer beat the time-out")
}

func TestWithNoAnswerFromTheJobStockGoesBackOnlyIfAPickupIsRuledOut(t *testing.T) {
	m := load(t, "fulfilment")
	assert.Equal(t, []string{"RuleOutPickup", "ReleaseStock", "CloseOrder"}, m.success(m.States["WithdrawJob"].Catch[0].Next))
	assert.Equal(t, []string{"CloseOrder"}, m.success(m.States["RuleOutPickup"].Catch[0].Next))
}

func TestAScheduledOrderTakesItsStockBeforeTheKitchenIsAsked(t *testing.T) {
	assert.Equal(t, []string{"AwaitSchedule", "TimeToCook", "ResumeStock", "AwaitRestaurant"}, load(t, "fulfilment").success("AwaitSchedule")[:4])
}
