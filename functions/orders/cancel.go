package orders

import (
	"cmp"
	"context"
	"slices"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/shop"
)

// canceller serves a person's request to cancel. One write decides it: on the order until that is confirmed,
// and on its job or ticket from then on.
type canceller struct{ handover }

// cancel succeeds only if the order is cancelled when it returns.
func (c canceller) cancel(ctx context.Context, table *store.Table, in *shop.OrderPath) (orderView, error) {
	caller := auth.Caller(ctx)
	var reason events.CancelReason
	o, err := store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*order, error) {
		o, err := visible(ctx, tx, in.OrderID)
		if err != nil {
			return nil, err
		}
		if reason, err = o.reasonFor(caller); err != nil || o.Confirmed {
			return o, err
		}
		return change(ctx, tx, o.ID, func(o *order) {
			o.noteCanceller(caller)
			o.cancel(reason)
		})
	})
	if err == nil && o.Status != cancelled {
		o, err = c.cancelConfirmed(ctx, table, o, reason)
	}
	if err != nil {
		return orderView{}, err
	}
	return o.viewFor(caller), nil
}

func (o *order) noteCanceller(caller auth.Identity) {
	if caller.IsAdmin() && o.mayCancel(events.ReasonAdmin) {
		o.CancelledBy = caller.Subject
	}
}

// reasonFor is the first of the caller's roles that may still cancel. A cancelled order needs none.
func (o *order) reasonFor(caller auth.Identity) (events.CancelReason, error) {
	var roles []events.CancelReason
	if caller.Subject == o.CustomerID {
		roles = append(roles, events.ReasonCustomer)
	}
	if caller.IsAdmin() {
		roles = append(roles, events.ReasonAdmin)
	} else if shop.Runs(caller, o.RestaurantID) {
		roles = append(roles, events.ReasonRestaurant)
	}
	if len(roles) == 0 {
		return "", api.Forbidden("a courier can give the job back, but not cancel the order")
	}
	if o.Status == cancelled {
		return o.CancelReason, nil
	}
	if i := slices.IndexFunc(roles, o.mayCancel); i >= 0 {
		return roles[i], nil
	}
	return "", tooLate(o.Status)
}

// cancelConfirmed may die after the withdrawal: DeliveryWithdrawn or TicketWithdrawn then cancels the order in its place.
func (c canceller) cancelConfirmed(ctx context.Context, table *store.Table, o *order, reason events.CancelReason) (*order, error) {
	job, err := c.withdraw(ctx, o, reason)
	if err != nil {
		return nil, err
	}
	reason = cmp.Or(job.CancelReason, reason)
	if !reached(job).before(tooLateAt[reason]) {
		return nil, tooLate(reached(job))
	}
	o, err = commit(ctx, table, o.ID, func(o *order) {
		o.noteCanceller(auth.Caller(ctx))
		o.followWithdrawal(reason, job.PickedUp)
	})
	if err == nil && o.Status != cancelled {
		err = tooLate(o.Status)
	}
	return o, err
}

func tooLate(s status) error {
	return api.Conflict("too_late_to_cancel", "the order is already %s", s)
}
