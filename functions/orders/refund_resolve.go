package orders

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/shop"
)

type resolveRequest struct {
	Outcome shop.Outcome `json:"outcome" enum:"paid_elsewhere,withdrawn" doc:"The customer got the money some other way, or it is not owed." example:"paid_elsewhere"`
	Note    string       `json:"note" minLength:"1" maxLength:"500" format:"multiline" example:"Paid by bank transfer"`
}

type resolveInput struct {
	shop.OrderPath
	RefundID api.ID `path:"refund_id" example:"ref-7hq2m4xkcw6dt3zbn5vyr2jpsa"`
	Body     resolveRequest
}

// Resolution is an admin's word on a refund that is stuck.
type Resolution struct {
	Outcome shop.Outcome `json:"outcome,omitempty" enum:"paid_elsewhere,withdrawn"`
	Note    string       `json:"note,omitempty"`
	By      string       `json:"resolved_by,omitempty"`
	At      time.Time    `json:"resolved_at,omitzero"`
}

// resolved is the resolution that ended the refund, or zero.
func (r *refund) resolved() Resolution {
	for outcome, given := range r.Resolutions {
		if outcome.Ended(r.Progress.RefundOutcome) {
			return given
		}
	}
	return Resolution{}
}

var obstacles = map[shop.Obstacle]string{
	shop.NotStuck:     "the refund is not stuck: it is under way, paid or already resolved",
	shop.Credited:     "the refund has been booked, or partly paid, so it cannot be withdrawn. Pay it, and resolve it as paid_elsewhere",
	shop.Cancellation: "a cancelled order's money is owed, so its refund cannot be withdrawn",
	shop.InDoubt:      "the provider was asked to pay this refund, and may yet do so. Retry the order's workflow, or try again later",
}

func refuseResolution(why shop.Obstacle) error {
	return api.Conflict(string(why), "%s", obstacles[why])
}

// resolve leaves the decision to payments, on whose row it meets any try at paying the refund. If it dies
// once payments has decided, RefundUpdated finishes its work.
func (w workflows) resolve(ctx context.Context, table *store.Table, in *resolveInput) (refundView, error) {
	orderID, id, outcome := string(in.OrderID), string(in.RefundID), in.Body.Outcome
	r, err := store.Read[refund](ctx, table, refundKey(orderID, id))
	switch {
	case err != nil:
		return refundView{}, err
	case r == nil:
		return refundView{}, api.NotFound("refund")
	case r.resolved().Outcome == outcome:
		return r.view(), nil
	}
	if err := w.checkResolvable(ctx, r, outcome, table.Now()); err != nil {
		return refundView{}, err
	}
	given := Resolution{Outcome: outcome, Note: in.Body.Note, By: auth.Caller(ctx).Subject, At: table.Now()}
	if o, err := existing(store.Read[order](ctx, table, orderKey(orderID))); err != nil {
		return refundView{}, err
	} else if o.Erased {
		given.Note = ""
	}
	if _, err := commitRefund(ctx, table, orderID, id, func(r *refund) { r.propose(given) }); err != nil {
		return refundView{}, err
	}
	var result shop.Resolved
	ref := shop.RefundRef{OrderID: orderID, RefundID: id, AmountMinor: r.AmountMinor, Currency: r.Currency}
	if err := w.Payments(ctx, shop.StepResolve, shop.Resolution{RefundRef: ref, Outcome: outcome}, &result); err != nil {
		return refundView{}, err
	}
	r, err = store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*refund, error) {
		tx.Repeatable()
		return hear(ctx, tx, orderID, id, events.LearnedRefund{}, func(o *order, r *refund) {
			if result.Refused != "" && r.Resolutions[outcome].At.Equal(given.At) {
				delete(r.Resolutions, outcome)
			}
			r.follow(result.Progress)
			o.conclude(r)
		})
	})
	switch {
	case err != nil:
		return refundView{}, err
	case result.Refused != "":
		return refundView{}, refuseResolution(result.Refused)
	}
	return r.view(), nil
}

func (r *refund) propose(given Resolution) {
	if r.Progress.Final() {
		return
	}
	if r.Resolutions == nil {
		r.Resolutions = map[shop.Outcome]Resolution{}
	}
	r.Resolutions[given.Outcome] = given
}

func (w workflows) checkResolvable(ctx context.Context, r *refund, outcome shop.Outcome, now time.Time) error {
	stuck, err := w.stuck(ctx, r, now)
	switch {
	case err != nil:
		return err
	case !stuck:
		return refuseResolution(shop.NotStuck)
	case outcome == shop.Withdrawn:
		return r.checkWithdrawable()
	}
	return nil
}

func (r *refund) checkWithdrawable() error {
	switch {
	case r.ofCancellation():
		return refuseResolution(shop.Cancellation)
	case r.Recorded || r.Reference != "":
		return refuseResolution(shop.Credited)
	}
	return nil
}

// startsWithin is how long a refund may wait for its execution before the audit calls it stuck.
const startsWithin = time.Minute

// stuck reports whether a refund is owed, and nothing is about to pay it.
func (w workflows) stuck(ctx context.Context, r *refund, now time.Time) (bool, error) {
	switch {
	case r.Run.Settled:
		return false, nil
	case r.stopped(), r.Progress.Failed() && (r.Failures == 0 || r.Failures >= maxRefundFailures):
		return true, nil // its execution may take a moment more to end
	}
	status, err := w.Engine.Status(ctx, shop.Refund, r.Run.Execution(r.ID))
	if status == "" {
		return now.Sub(r.Run.Due) > startsWithin, err
	}
	return status != types.ExecutionStatusRunning, err
}

// withdraw frees a refund's amount and its lines. A cancelled order owes all that it has, so it raises a refund in its place.
func (o *order) withdraw(r *refund) {
	r.Run.Settled = true
	if r.Withdrawn {
		return
	}
	o.shareOut(r)
	r.Withdrawn = true
	o.Reserved = o.Reserved.Minus(r.Shares)
	o.ReservedMinor -= r.AmountMinor
	o.WithdrawnMinor += r.AmountMinor
	o.announce(events.RefundCancelled{Order: o.summary(), RefundID: r.ID, AmountMinor: r.AmountMinor, RefundedQty: o.Reserved.Portions()})
	if o.Status == cancelled {
		o.reserve(deriveID("ref", o.ID, r.ID, reasonCancellation), reasonCancellation, o.sharesOfAmount(r.AmountMinor))
	}
}
