package orders

import (
	"context"
	"errors"
	"fmt"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/shop"
)

type refundRequest struct {
	Reason      string       `json:"reason" minLength:"1" maxLength:"500" format:"multiline" example:"The food was cold"`
	AmountMinor *int64       `json:"amount_minor,omitempty" minimum:"1" doc:"All that is left, if this and lines are absent." example:"500"`
	Lines       []refundLine `json:"lines,omitempty" minItems:"1" maxItems:"100" nullable:"false" doc:"In place of an amount. A restaurant may refund only so."`
}

type refundLine struct {
	LineID api.ID `json:"line_id" example:"line-1"`
	Qty    int64  `json:"qty" minimum:"1" maximum:"999" example:"1"`
}

// fingerprint is stored, so a field that is left out must not change it.
func (r refundRequest) fingerprint() string {
	if len(r.Lines) == 0 {
		return digest(r.Reason, optional(r.AmountMinor))
	}
	portions := map[api.ID]int64{}
	for _, l := range r.Lines {
		portions[l.LineID] += l.Qty
	}
	return digest(r.Reason, "", fmt.Sprint(portions)) // fmt sorts a map
}

type refundInput struct {
	shop.OrderPath
	api.RequiredKey
	Body refundRequest
}

func (in *refundInput) refundID() string { return deriveID("ref", string(in.OrderID), in.Key) }

// refunder serves a person's request for a refund. For a restaurant it asks whether the food has left.
type refunder struct{ handover }

// unaskedError undoes a restaurant's refund that only the job, or a pickup's ticket, could still refuse.
type unaskedError struct{ by events.Fulfilment }

func (unaskedError) Error() string { return "nobody has been asked whether the food has left" }

func (f refunder) refund(ctx context.Context, table *store.Table, in *refundInput) (refundView, error) {
	var job *shop.Progress
	attempt := func(ctx context.Context, tx *store.Tx) (refundView, error) { return requestRefund(ctx, tx, in, job) }
	view, err := store.Do(ctx, table, attempt)
	unasked, mustAsk := errors.AsType[unaskedError](err)
	if !mustAsk {
		return view, err
	}
	job = new(shop.Progress)
	if *job, err = f.check(ctx, string(in.OrderID), unasked.by); err != nil {
		return refundView{}, err
	}
	return store.Do(ctx, table, attempt)
}

func requestRefund(ctx context.Context, tx *store.Tx, in *refundInput, job *shop.Progress) (refundView, error) {
	if in.Body.AmountMinor != nil && len(in.Body.Lines) > 0 {
		return refundView{}, api.Invalid("lines", "invalid_request", "give either lines or amount_minor")
	}
	caller, orderID := auth.Caller(ctx), string(in.OrderID)
	id, fingerprint := in.refundID(), in.Body.fingerprint()
	// The order first: if a twin of this request has reserved the money, its refund is then seen too.
	o, err := visible(ctx, tx, in.OrderID)
	if err != nil {
		return refundView{}, err
	}
	if !caller.IsAdmin() && (!shop.Runs(caller, o.RestaurantID) || len(in.Body.Lines) == 0) {
		return refundView{}, api.Forbidden("only an admin may refund an order, or its restaurant by lines")
	}
	r, err := store.Get[refund](ctx, tx, refundKey(orderID, id))
	switch {
	case err != nil:
		return refundView{}, err
	case r != nil && r.Fingerprint != fingerprint && !r.erased():
		return refundView{}, api.ErrKeyReused
	case r != nil:
		return r.view(), nil
	}
	if r, err = o.requestRefund(id, in.Body); err == nil {
		err = o.checkUndisputed(r)
	}
	if err == nil && !caller.IsAdmin() {
		err = o.checkFoodStayed(job)
	}
	if err != nil {
		return refundView{}, err
	}
	r.Fingerprint, r.RequestedBy = fingerprint, caller.Subject
	save(ctx, tx, o)
	return r.view(), nil
}

// checkFoodStayed takes the answer of the job or the ticket, or nil if that has not been asked.
func (o *order) checkFoodStayed(job *shop.Progress) error {
	switch {
	case !o.Status.before(outForDelivery), job != nil && reached(*job) != confirmed:
		return api.Conflict("too_late_to_refund", "the food has left the restaurant, so only an admin can refund it")
	case job == nil:
		return unaskedError{o.Fulfilment}
	}
	return nil
}

type refundsInput struct {
	shop.OrderPath
	api.Paging
}

func listRefunds(ctx context.Context, tx *store.Tx, in *refundsInput) (store.Page[refundView], error) {
	if _, err := visible(ctx, tx, in.OrderID); err != nil {
		return store.Page[refundView]{}, err
	}
	return api.List(ctx, tx.Table(), refundsOf(string(in.OrderID)), in.Paging,
		func(r *refund) (refundView, bool) { return r.view(), r.listed() })
}

// listed is false for a refund from the provider's dashboard that only paid others.
func (r *refund) listed() bool { return r.AmountMinor > 0 || !r.paid() }
