package settlements

import (
	"context"

	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
)

var subscriptions = []inbox.Subscription{
	inbox.On(followRestaurant),
	inbox.On(func(ctx context.Context, tx *store.Tx, e events.OrderConfirmed) error {
		return book(ctx, tx, e.Order, func(o *order) error {
			return changeAccount(ctx, tx, e.RestaurantID, func(a *account) error {
				at := inbox.Envelope(ctx).Time
				percent, err := a.commissionAt(ctx, tx.Table(), at)
				if err != nil {
					return err
				}
				return o.sell(e, at, percent)
			})
		})
	}),
	inbox.On(func(ctx context.Context, tx *store.Tx, e events.OrderRefunded) error {
		if !e.Confirmed {
			return nil // it was never a sale
		}
		return book(ctx, tx, e.Order, func(o *order) error { return o.hear(e) })
	}),
	inbox.On(func(ctx context.Context, tx *store.Tx, e events.OrderDelivered) error {
		return end(ctx, tx, e.Order, theRestaurant)
	}).Idempotent(),
	inbox.On(func(ctx context.Context, tx *store.Tx, e events.OrderUndelivered) error {
		return end(ctx, tx, e.Order, thePlatform)
	}),
	inbox.On(func(ctx context.Context, tx *store.Tx, e events.OrderCancelled) error {
		if !e.Confirmed {
			return nil
		}
		return end(ctx, tx, e.Order, bearerOf(e))
	}),
}

func followRestaurant(ctx context.Context, tx *store.Tx, e events.RestaurantUpdated) error {
	return changeAccount(ctx, tx, e.RestaurantID, func(a *account) error {
		sequence := inbox.Envelope(ctx).Sequence
		if sequence <= a.Sequence {
			return nil
		}
		a.TimeZone, a.Currency, a.Sequence = e.TimeZone, e.Currency, sequence
		return a.scheduleClose(ctx, tx)
	})
}

// end needs the account only if a refund has waited for it.
func end(ctx context.Context, tx *store.Tx, e events.Order, loss bearer) error {
	return settle(ctx, tx, e, func(o *order) error {
		if o.Loss == "" {
			o.Loss = loss
		}
		return nil
	})
}

// book is settle for news that usually changes the account.
func book(ctx context.Context, tx *store.Tx, e events.Order, news func(*order) error) error {
	if err := tx.Prefetch(ctx, orderKey(e.OrderID), accountKey(e.RestaurantID)); err != nil {
		return err
	}
	return settle(ctx, tx, e, news)
}

// settle applies news to an order, and enters whatever that makes known: its sale, and refunds that need wait no longer.
func settle(ctx context.Context, tx *store.Tx, e events.Order, news func(*order) error) error {
	return store.Update(ctx, tx, orderKey(e.OrderID), func(o *order) error {
		o.RestaurantID = e.RestaurantID
		if err := news(o); err != nil || o.Sale == nil {
			return err
		}
		var more events.Takings
		if len(o.Periods) == 0 {
			more = o.Sale.takings()
		}
		if more.RefundsMinor = o.release(); more == (events.Takings{}) {
			return nil
		}
		return changeAccount(ctx, tx, e.RestaurantID, func(a *account) error {
			if a.Sequence == 0 { // the restaurant has not changed since this service was deployed
				a.TimeZone, a.Currency = e.TimeZone, e.Currency
			}
			return a.enter(ctx, tx, e.OrderID, o, more)
		})
	})
}
