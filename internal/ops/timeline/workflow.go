package timeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"golang.org/x/sync/errgroup"

	"orderflow/flow/event"
	"orderflow/flow/stepfunctions"
	"orderflow/internal/runtime/runs"
)

// Execution is one run of a state machine. Step Functions keeps it for 90 days after it ends.
type Execution struct {
	Workflow string `json:"workflow"`
	Name     string `json:"name"`
	Status   string `json:"status"`
	Steps    []Step `json:"steps"`
}

// Step is one visit to a task state.
type Step struct {
	Name     string    `json:"name"`
	State    StepState `json:"state"`
	Started  time.Time `json:"started"`
	Ended    time.Time `json:"ended,omitzero"`
	Attempts int       `json:"attempts"`
	Error    string    `json:"error,omitempty"` // the name of its last attempt's error, such as NoRoom
}

// StepState is how a step stands.
type StepState string

// A step that failed may have been caught, as a refusal is.
const (
	StepRunning StepState = "running"
	StepDone    StepState = "done"
	StepFailed  StepState = "failed"
	StepStopped StepState = "stopped"
)

// Caught says that step i ended with an error that the workflow went on from, as it does from a refusal.
func (e Execution) Caught(i int) bool { return e.Steps[i].State == StepFailed && i < len(e.Steps)-1 }

// runIDs lists what the executions of a machine may be named after: the correlation ID,
// and each value that the story's events have in a field called MACHINE_id.
func runIDs(machine, correlationID string, story []event.Envelope) []string {
	ids, field := []string{correlationID}, strings.ReplaceAll(machine, "-", "_")+"_id"
	for _, envelope := range story {
		var data map[string]any
		_ = json.Unmarshal(envelope.Data, &data) // a damaged event names no run
		if id, _ := data[field].(string); id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// executions finds the runs of a story by their names.
func executions(ctx context.Context, engine stepfunctions.Engine, correlationID string, story []event.Envelope) ([]Execution, error) {
	var machines, ids []string
	for _, machine := range slices.Sorted(maps.Keys(engine.Machines)) {
		for _, id := range runIDs(machine, correlationID, story) {
			machines, ids = append(machines, machine), append(ids, id)
		}
	}
	found := make([][]Execution, len(ids))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(4)
	for i, id := range ids {
		reads.Go(func() error {
			for attempt := 0; ; attempt++ {
				run, err := execution(ctx, engine, machines[i], runs.Name(id, attempt))
				if _, none := errors.AsType[*types.ExecutionDoesNotExist](err); none {
					return nil
				} else if err != nil {
					return fmt.Errorf("read the workflow of %s: %w", id, err)
				}
				found[i] = append(found[i], run)
			}
		})
	}
	err := reads.Wait()
	return append([]Execution{}, slices.Concat(found...)...), err
}

func execution(ctx context.Context, engine stepfunctions.Engine, machine, name string) (Execution, error) {
	run := Execution{Workflow: machine, Name: name, Status: string(types.ExecutionStatusRunning), Steps: []Step{}}
	pages := sfn.NewGetExecutionHistoryPaginator(engine.Client, &sfn.GetExecutionHistoryInput{
		ExecutionArn: aws.String(engine.ExecutionARN(machine, name)), IncludeExecutionData: aws.Bool(false), MaxResults: 1000,
	})
	stepOf := map[int64]int{}
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return run, err
		}
		for _, event := range page.Events {
			run.follow(event, stepOf)
		}
	}
	return run, nil
}

var endings = map[types.HistoryEventType]types.ExecutionStatus{
	types.HistoryEventTypeExecutionSucceeded: types.ExecutionStatusSucceeded,
	types.HistoryEventTypeExecutionFailed:    types.ExecutionStatusFailed,
	types.HistoryEventTypeExecutionAborted:   types.ExecutionStatusAborted,
	types.HistoryEventTypeExecutionTimedOut:  types.ExecutionStatusTimedOut,
	types.HistoryEventTypeExecutionRedriven:  types.ExecutionStatusRunning,
}

// follow reads one event of a history. Parallel steps interleave there, so an event belongs to the step
// of the event before it. stepOf holds the place in e.Steps of each event's step.
func (e *Execution) follow(event types.HistoryEvent, stepOf map[int64]int) {
	at := aws.ToTime(event.Timestamp).UTC()
	if status, ended := endings[event.Type]; ended {
		e.end(status, at)
		return
	}
	i, known := stepOf[event.PreviousEventId]
	if !known {
		i = len(e.Steps) - 1
	}
	if event.Type == types.HistoryEventTypeTaskStateEntered {
		i = len(e.Steps)
		e.Steps = append(e.Steps, Step{Name: aws.ToString(event.StateEnteredEventDetails.Name), State: StepRunning, Started: at})
	}
	if i >= 0 && e.Steps[i].State == StepRunning {
		stepOf[event.Id] = i
		e.Steps[i].follow(event, at)
	}
}

func (e *Execution) end(status types.ExecutionStatus, at time.Time) {
	e.Status = string(status)
	for i := range e.Steps {
		if step := &e.Steps[i]; step.State == StepRunning {
			step.State, step.Ended = StepStopped, at
			if status == types.ExecutionStatusFailed {
				step.State = StepFailed
			}
		}
	}
}

func (step *Step) follow(event types.HistoryEvent, at time.Time) {
	switch {
	case strings.HasSuffix(string(event.Type), "Scheduled"):
		step.Attempts++
	case event.Type == types.HistoryEventTypeTaskSucceeded, event.Type == types.HistoryEventTypeLambdaFunctionSucceeded:
		step.Error = ""
	case event.TaskFailedEventDetails != nil:
		step.Error = aws.ToString(event.TaskFailedEventDetails.Error)
	case event.LambdaFunctionFailedEventDetails != nil:
		step.Error = aws.ToString(event.LambdaFunctionFailedEventDetails.Error)
	case event.Type == types.HistoryEventTypeTaskTimedOut, event.Type == types.HistoryEventTypeLambdaFunctionTimedOut:
		step.Error = "States.Timeout"
	case event.Type == types.HistoryEventTypeTaskStateExited && step.Error == "":
		step.State, step.Ended = StepDone, at
	case event.Type == types.HistoryEventTypeTaskStateExited:
		step.State, step.Ended = StepFailed, at
	case event.Type == types.HistoryEventTypeTaskStateAborted:
		step.State, step.Ended = StepStopped, at
	}
}
