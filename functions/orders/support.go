package orders

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"

	"golang.org/x/sync/errgroup"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/shop"
	"orderflow/shop/contact"
)

// supportSteps let an operator, who has AWS credentials and no token, do what an admin does through the routes.
func supportSteps(flows workflows) []workflow.Step {
	return []workflow.Step{
		shop.OperatorStep(shop.StepFind, findForOperator),
		shop.OperatorStep(shop.StepDescribe, flows.describe),
		shop.OperatorStep(shop.StepDetails, readDetails),
		shop.OperatorStep(shop.StepCancel, flows.cancelForOperator),
		shop.OperatorStep(shop.StepPriceRefund, priceRefund),
		shop.OperatorStep(shop.StepRefund, refundForOperator),
		shop.OperatorStep(shop.StepEndRefund, flows.resolveForOperator),
	}
}

// operatorView leaves out all that a customer typed, such as the address and the notes.
type operatorView struct {
	orderView
	RestaurantName string `json:"restaurant_name"`
}

func (o *order) viewForOperator() operatorView {
	return operatorView{o.viewFor(auth.Identity{}), o.Seller.Name}
}

func findForOperator(ctx context.Context, table *store.Table, search shop.Search) (store.Page[operatorView], error) {
	const maxLimit = 1000
	search.Limit = min(max(search.Limit, 1), maxLimit)
	return find(ctx, table, search, (*order).viewForOperator)
}

// description is an order with its money, and what can still be done to it.
type description struct {
	operatorView
	CancelledBy     string            `json:"cancelled_by,omitempty"`
	MayCancel       bool              `json:"may_cancel"`
	RefundableMinor int64             `json:"refundable_minor"`
	Mark            int64             `json:"mark"`
	Refunds         []describedRefund `json:"refunds"`
	Payment         json.RawMessage   `json:"payment,omitempty"`
	PaymentUnread   bool              `json:"payment_unread,omitempty"`
}

type describedRefund struct {
	refundView
	OfCancellation bool `json:"of_cancellation,omitempty"`
	Stuck          bool `json:"stuck,omitempty"`
	MayWithdraw    bool `json:"may_withdraw,omitempty"`
}

// describe asks payments itself, so that support needs no right to invoke the function that moves money.
func (w workflows) describe(ctx context.Context, table *store.Table, in shop.Act) (d description, err error) {
	o, err := readOrder(ctx, table, in.OrderID)
	if err != nil {
		return d, err
	}
	d = description{operatorView: o.viewForOperator(), MayCancel: o.mayCancel(events.ReasonAdmin), RefundableMinor: o.refundable(), Mark: o.refundMark()}
	if o.CancelReason == events.ReasonAdmin && o.CancelCode == "" {
		d.CancelledBy = o.CancelledBy
	}
	var payments sync.WaitGroup
	payments.Go(func() {
		if err := w.Payments(ctx, shop.StepPayment, events.OrderRef{OrderID: o.ID}, &d.Payment); err != nil {
			slog.WarnContext(ctx, "the payment could not be read", "error", err)
			d.PaymentUnread = true
		}
	})
	d.Refunds, err = w.describeRefunds(ctx, table, o.ID)
	payments.Wait()
	return d, err
}

func (w workflows) describeRefunds(ctx context.Context, table *store.Table, orderID string) (described []describedRefund, err error) {
	const refundsAskedAtOnce = 8
	refunds, err := store.All[refund](ctx, table, refundsOf(orderID))
	if err != nil {
		return nil, err
	}
	stuck := make([]bool, len(refunds))
	var asks errgroup.Group
	asks.SetLimit(refundsAskedAtOnce)
	for i, r := range refunds {
		asks.Go(func() (err error) {
			stuck[i], err = w.stuck(ctx, r, table.Now())
			return err
		})
	}
	if err := asks.Wait(); err != nil {
		return nil, err
	}
	for i, r := range refunds {
		if r.listed() {
			described = append(described, describedRefund{r.view(), r.ofCancellation(), stuck[i], stuck[i] && r.checkWithdrawable() == nil})
		}
	}
	return described, nil
}

type detailsView struct {
	orderView
	Email string `json:"email,omitempty"`
}

// readDetails leaves a line in the log of who looked.
func readDetails(ctx context.Context, table *store.Table, in shop.Act) (details detailsView, err error) {
	if ctx, err = asAdmin(ctx, in); err != nil {
		return details, err
	}
	o, err := readOrder(ctx, table, in.OrderID)
	if err != nil {
		return details, err
	}
	details.orderView = o.viewFor(auth.Caller(ctx))
	to, err := store.Read[contact.Contact](ctx, table, contact.Key(o.ID))
	if to != nil {
		details.Email = to.Email
	}
	slog.InfoContext(ctx, "personal details read", "operator", in.Operator)
	return details, err
}

func readOrder(ctx context.Context, table *store.Table, id string) (*order, error) {
	o, err := store.Read[order](ctx, table, orderKey(id))
	if err == nil && o == nil {
		err = api.NotFound("order")
	}
	return o, err
}
