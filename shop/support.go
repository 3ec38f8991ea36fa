package shop

import (
	"context"
	"errors"

	"orderflow/flow/api"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
)

// The steps of orders that support invokes, through package desk. Each takes an [Act], the last three with more beside it.
const (
	StepDescribe    = "DescribeOrder"
	StepDetails     = "ReadPersonalDetails"
	StepCancel      = "CancelForOperator"
	StepPriceRefund = "PriceRefund"
	StepRefund      = "RefundForOperator"
	StepEndRefund   = "ResolveForOperator"
)

// StepPayment is the step of payments that takes an OrderRef, and returns its payment or null. Only orders invokes it.
const StepPayment = "ReadPayment"

// StepNames is the step of restaurants that takes a NamesAfter, and returns a page of RestaurantName.
const StepNames = "ListRestaurantNames"

// NamesAfter has the cursor of the page before, if any.
type NamesAfter struct {
	Cursor string `json:"cursor,omitempty"`
}

// RestaurantName is what tells one restaurant from another.
type RestaurantName struct {
	RestaurantID string `json:"restaurant_id"`
	Name         string `json:"name"`
	Address      string `json:"address,omitempty"`
}

// Act names an order, and the person who acts on it with AWS credentials.
type Act struct {
	OrderID  string `json:"order_id"`
	Operator string `json:"operator,omitempty"`
}

// OperatorPrefix begins an operator's name where a token's subject would stand, so that the two are never confused.
const OperatorPrefix = "operator:"

// Refusal is what an [OperatorStep] returns in place of its result.
type Refusal struct {
	Refused *api.Problem `json:"refused"`
}

// OperatorStep makes a step that refuses as a route does. A person's mistake is then its result,
// and not an error of the function, which would count towards an alarm.
func OperatorStep[In, Out any](name string, handler func(context.Context, *store.Table, In) (Out, error)) workflow.Step {
	return workflow.HandleEffect(name, func(ctx context.Context, table *store.Table, in In) (any, error) {
		out, err := handler(ctx, table, in)
		if errors.Is(err, store.ErrInvalidCursor) {
			err = api.Invalid("cursor", "invalid_cursor", "this link to older orders is damaged, or is from another search")
		}
		if problem, refused := errors.AsType[*api.Problem](err); refused {
			return Refusal{problem}, nil
		}
		return out, err
	})
}
