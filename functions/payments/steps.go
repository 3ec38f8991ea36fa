package payments

import (
	"context"
	"errors"

	"orderflow/events"
	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/functions/payments/provider"
	"orderflow/shop"
)

const (
	errDeclined      = workflow.Refusal("PaymentDeclined")
	errNeedsAction   = workflow.Refusal("PaymentNeedsAction")
	errAlreadyVoided = workflow.Refusal("AlreadyVoided")
	errCaptureFailed = workflow.Refusal("CaptureFailed")
	errRefundRefused = workflow.Refusal("RefundRefused")
)

func (d Deps) steps() []workflow.Step {
	return []workflow.Step{
		workflow.HandleEffect("AuthorisePayment", d.authorise),
		workflow.HandleEffect("CapturePayment", d.capture),
		workflow.HandleEffect("VoidPayment", d.void),
		workflow.HandleEffect("RefundPayment", d.refund),
		workflow.HandleEffect(shop.StepResolve, d.resolve),
		workflow.HandleEffect(shop.StepPayment, readPayment),
	}
}

type orderInput struct {
	OrderID       string `json:"order_id"`
	CustomerID    string `json:"customer_id"`
	TotalMinor    int64  `json:"total_minor"`
	Currency      string `json:"currency"`
	PaymentMethod string `json:"payment_method"`
}

func (in orderInput) payment() *payment {
	return &payment{OrderID: in.OrderID, CustomerID: in.CustomerID, AmountMinor: in.TotalMinor, Currency: in.Currency, Status: Pending}
}

type done struct{}

type voided struct {
	CapturedMinor int64 `json:"captured_minor"`
}

// authorise confirms only an intent whose ID is stored, so whatever is held, a void can find it.
func (d Deps) authorise(ctx context.Context, table *store.Table, in orderInput) (done, error) {
	p, intent, err := d.findOrCreate(ctx, table, in)
	if err != nil {
		return done{}, err
	}
	if p.undecided() {
		p, _, err = ask(ctx, table, p, func(ctx context.Context, charge provider.Charge) (_ provider.Intent, err error) {
			if intent.ID != charge.IntentID { // an earlier run made it, and may have confirmed it
				if intent, err = d.Provider.Lookup(ctx, charge); err != nil || intent.Status != provider.Unconfirmed {
					return intent, err
				}
			}
			charge.Method = in.PaymentMethod
			return d.Provider.Confirm(ctx, charge)
		})
		if err != nil {
			return done{}, err
		}
	}
	switch p.Status {
	case Pending:
		return done{}, errors.New("the bank has not answered yet")
	case RequiresAction:
		return done{}, errNeedsAction
	case Declined:
		if p.Challenged { // only PaymentChallengeEnded tells the order why, so the workflow must not overtake it
			return done{}, errNeedsAction
		}
		return done{}, errDeclined
	case Voided:
		return done{}, errAlreadyVoided
	}
	return done{}, nil
}

// findOrCreate returns the order's payment, and the intent that this call made for it, if any.
func (d Deps) findOrCreate(ctx context.Context, table *store.Table, in orderInput) (p *payment, made provider.Intent, err error) {
	if in.OrderID == "" || in.CustomerID == "" || in.TotalMinor <= 0 || in.Currency == "" {
		return nil, made, fault.Permanent("a payment needs order_id, customer_id, total_minor and currency")
	}
	key := paymentKey(in.OrderID)
	var cards *wallet
	err = table.Run(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if err = tx.Prefetch(ctx, key, walletKey(in.CustomerID)); err != nil {
			return err
		}
		if p, err = store.Peek[payment](ctx, tx, key); err != nil {
			return err
		}
		cards, err = store.Peek[wallet](ctx, tx, walletKey(in.CustomerID))
		return err
	})
	if err != nil || p != nil {
		return p, made, err
	}
	charge := in.payment().charge()
	charge.Method = in.PaymentMethod
	if cards != nil {
		charge.WalletID = cards.ID
	}
	if made, err = d.Provider.Create(ctx, charge); err != nil {
		return nil, made, err
	}
	p, err = store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*payment, error) {
		if _, err := store.Insert(ctx, tx, key, in.payment()); err != nil {
			return nil, err
		}
		return change(ctx, tx, in.payment(), func(p *payment) []events.Event { return p.attach(made) })
	})
	return p, made, err
}

func (d Deps) capture(ctx context.Context, table *store.Table, in orderInput) (done, error) {
	p, err := load(ctx, table, in.OrderID)
	if err == nil && p != nil && p.open() {
		p, _, err = ask(ctx, table, p, d.Provider.Capture)
	}
	if err == nil && (p == nil || p.CapturedMinor == 0) {
		err = errCaptureFailed
	}
	return done{}, err
}

// void leaves a race with a confirmation or a capture to the provider, where only one can win.
func (d Deps) void(ctx context.Context, table *store.Table, in orderInput) (voided, error) {
	p, err := store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*payment, error) {
		return change(ctx, tx, in.payment(), func(p *payment) []events.Event {
			p.block()
			return nil
		})
	})
	if err != nil {
		return voided{}, err
	}
	if !p.cancellable() {
		return voided{p.CapturedMinor}, nil
	}
	p, intent, err := ask(ctx, table, p, d.Provider.Cancel)
	if err != nil {
		return voided{}, err
	}
	if p.open() || intent.Status == provider.Held || intent.Status == provider.Processing {
		return voided{}, errors.New("the provider has not released the hold yet")
	}
	return voided{p.CapturedMinor}, nil
}

// readPayment returns nil until the workflow has reached the payment.
func readPayment(ctx context.Context, table *store.Table, in events.OrderRef) (*PaymentReply, error) {
	p, err := store.Read[payment](ctx, table, paymentKey(in.OrderID))
	if p == nil {
		return nil, err
	}
	return new(p.reply()), nil
}
