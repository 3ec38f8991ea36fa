package orders

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/shop"
)

// asAdmin gives the routes' handlers a caller, whose name they record. IAM has already let the operator in.
func asAdmin(ctx context.Context, act shop.Act) (context.Context, error) {
	if act.Operator == "" {
		return ctx, api.Invalid("operator", "invalid_request", "say who is acting")
	}
	return auth.WithCaller(ctx, auth.Identity{Subject: shop.OperatorPrefix + act.Operator, Groups: []string{auth.RoleAdmin}}), nil
}

// checkBody holds a step's input to the schema of its route's body.
func checkBody(body any) error {
	encoded, err := json.Marshal(body)
	var plain any
	if err = errors.Join(err, json.Unmarshal(encoded, &plain)); err != nil {
		return err
	}
	err = errors.Join(huma.NewModelValidator().Validate(reflect.TypeOf(body), plain)...)
	if first, found := errors.AsType[*huma.ErrorDetail](err); found {
		return api.Invalid(first.Location, "invalid_request", "%s", first.Message)
	}
	return err
}

func pathOf(act shop.Act) shop.OrderPath { return shop.OrderPath{OrderID: api.ID(act.OrderID)} }

// cancelForOperator notes the name first, since the news of the job's withdrawal may be what cancels the order.
func (w workflows) cancelForOperator(ctx context.Context, table *store.Table, in shop.Act) (none, error) {
	ctx, err := asAdmin(ctx, in)
	if err != nil {
		return none{}, err
	}
	if _, err := readOrder(ctx, table, in.OrderID); err != nil {
		return none{}, err
	}
	if _, err := commit(ctx, table, in.OrderID, func(o *order) { o.noteCanceller(auth.Caller(ctx)) }); err != nil {
		return none{}, err
	}
	_, err = canceller{handover{w.Delivery, w.Restaurants}}.cancel(ctx, table, new(pathOf(in)))
	return none{}, err
}

type resolveAct struct {
	shop.Act
	RefundID api.ID `json:"refund_id"`
	resolveRequest
}

func (w workflows) resolveForOperator(ctx context.Context, table *store.Table, in resolveAct) (refundView, error) {
	ctx, err := asAdmin(ctx, in.Act)
	if err == nil {
		err = checkBody(in.resolveRequest)
	}
	if err != nil {
		return refundView{}, err
	}
	return w.resolve(ctx, table, &resolveInput{OrderPath: pathOf(in.Act), RefundID: in.RefundID, Body: in.resolveRequest})
}

// refundMark rises with each refund, and a withdrawal does not take it back.
func (o *order) refundMark() int64 { return o.ReservedMinor + o.WithdrawnMinor }

// refundAct carries the mark of the order as its operator saw it. That is the refund's key, so two tabs or
// two people who answer one complaint make one refund between them.
type refundAct struct {
	shop.Act
	Mark int64 `json:"mark"`
	refundRequest
}

type actedRefund struct {
	refundView
	Repeated bool `json:"repeated,omitempty"` // an earlier request made it
}

var errRefundedMeanwhile = api.Conflict("refunded_meanwhile", "the order got another refund while this one was being filled in, so this one was not made")

func (in refundAct) apply(ctx context.Context, tx *store.Tx) (acted actedRefund, err error) {
	request := &refundInput{OrderPath: pathOf(in.Act), Body: in.refundRequest}
	request.Key = fmt.Sprint("mark\n", in.Mark) // no header holds a line break, so no caller of the API has this key
	if ctx, err = asAdmin(ctx, in.Act); err != nil {
		return acted, err
	}
	if err := checkBody(in.refundRequest); err != nil {
		return acted, err
	}
	o, err := visible(ctx, tx, request.OrderID)
	if err != nil {
		return acted, err
	}
	earlier, err := store.Get[refund](ctx, tx, refundKey(o.ID, request.refundID()))
	if err != nil {
		return acted, err
	}
	acted.Repeated = earlier != nil && earlier.Fingerprint == in.fingerprint()
	if !acted.Repeated && o.refundMark() != in.Mark {
		return acted, errRefundedMeanwhile
	}
	acted.refundView, err = requestRefund(ctx, tx, request, nil)
	return acted, err
}

func refundForOperator(ctx context.Context, table *store.Table, in refundAct) (actedRefund, error) {
	return store.Do(ctx, table, in.apply)
}

var errOnlyPriced = errors.New("the refund was only priced")

// priceRefund makes the refund in a transaction that it then drops, so the answer is the one that the refund would get.
func priceRefund(ctx context.Context, table *store.Table, in refundAct) (priced actedRefund, err error) {
	err = table.Run(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if priced, err = in.apply(ctx, tx); err != nil {
			return err
		}
		return errOnlyPriced
	})
	if errors.Is(err, errOnlyPriced) {
		err = nil
	}
	return priced, err
}
