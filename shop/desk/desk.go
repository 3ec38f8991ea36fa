// Package desk sends an operator's commands to the orders service, which alone changes orders.
package desk

import (
	"context"
	"encoding/json"

	"orderflow/flow/stage"
	"orderflow/flow/workflow"
	"orderflow/shop"
)

// Retry is what was done for one order. With no executions and no error, nothing of it was stuck.
type Retry struct {
	OrderID string `json:"order_id"`
	workflow.Retried
	Error string `json:"error,omitempty"`
}

// Intake says whether new orders are refused. Those under way go on either way.
type Intake struct {
	Paused bool `json:"paused"`
}

// GetIntake asks whether intake is paused.
func GetIntake(ctx context.Context, s *stage.Stage) (intake Intake, err error) {
	err = s.Invoke(ctx, Orders, shop.StepIntake, struct{}{}, &intake)
	return intake, err
}

// SetIntake pauses or resumes intake.
func SetIntake(ctx context.Context, s *stage.Stage, paused bool) (intake Intake, err error) {
	err = s.Invoke(ctx, Orders, shop.StepIntake, Intake{paused}, &intake)
	return intake, err
}

// Orders is the service that takes the commands, and whose log holds the sales.
const Orders = "orders"

// ask invokes a [shop.OperatorStep]. Its refusal is an *api.Problem, as the API's would be.
func ask[Out any](ctx context.Context, s *stage.Stage, step string, input any) (out Out, err error) {
	var result json.RawMessage
	if err := s.Invoke(ctx, Orders, step, input, &result); err != nil {
		return out, err
	}
	var refusal shop.Refusal
	if err := json.Unmarshal(result, &refusal); err != nil {
		return out, err
	}
	if refusal.Refused != nil {
		return out, refusal.Refused
	}
	err = json.Unmarshal(result, &out)
	return out, err
}
