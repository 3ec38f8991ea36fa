package payments

import (
	"context"

	"orderflow/events"
	"orderflow/flow/store"
	"orderflow/functions/payments/provider"
	"orderflow/shop"
)

// change applies a rule to a payment and publishes what happened. With no row yet, it starts from the payment given.
func change(ctx context.Context, tx *store.Tx, first *payment, rule func(*payment) []events.Event) (*payment, error) {
	tx.Repeatable()
	return store.Apply(ctx, tx, paymentKey(first.OrderID), func(p *payment) ([]events.Event, error) {
		if p.OrderID == "" {
			*p = *first
		}
		p.from = tx
		return rule(p), nil
	})
}

// load reads a payment, or nil, so that follow need not read it again.
func load(ctx context.Context, table *store.Table, orderID string) (*payment, error) {
	return store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*payment, error) {
		p, err := store.Get[payment](ctx, tx, paymentKey(orderID))
		if p != nil {
			p.from = tx
		}
		return p, err
	})
}

// follow stores what the provider says of a payment.
func follow(ctx context.Context, table *store.Table, p *payment, intent provider.Intent) (*payment, error) {
	return store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*payment, error) {
		tx.Follows(p.from)
		return change(ctx, tx, p, func(p *payment) []events.Event { return p.follow(intent) })
	})
}

// ask makes one call to the provider, and stores its answer.
func ask(
	ctx context.Context, table *store.Table, p *payment, call func(context.Context, provider.Charge) (provider.Intent, error),
) (*payment, provider.Intent, error) {
	intent, err := call(ctx, p.charge())
	if err != nil {
		return nil, intent, err
	}
	p, err = follow(ctx, table, p, intent)
	return p, intent, err
}

// changeRefund applies a rule to a payment and one of its refunds, and returns them as it left them. Either is zero if it has no row.
func changeRefund(
	ctx context.Context, table *store.Table, ref shop.RefundRef, rule func(*payment, *refund) ([]events.Event, error),
) (p *payment, r *refund, err error) {
	key, child := paymentKey(ref.OrderID), refundKey(ref.OrderID, ref.RefundID)
	err = table.Run(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		tx.Repeatable()
		if err := tx.Prefetch(ctx, key, child); err != nil {
			return err
		}
		p, err = store.Apply(ctx, tx, key, func(p *payment) (happened []events.Event, err error) {
			err = store.Update(ctx, tx, child, func(stored *refund) error {
				r = stored
				happened, err = rule(p, r)
				return err
			})
			return happened, err
		})
		return err
	})
	return p, r, err
}

// wallet is where the provider keeps a customer's saved cards.
type wallet struct {
	ID      string `json:"wallet_id"`         // empty after an erasure
	Erasure int    `json:"erasure,omitempty"` // the last that deleted a wallet
}

func walletKey(customerID string) store.Key { return store.NewKey("wallet", customerID) }
