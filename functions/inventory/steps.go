package inventory

import (
	"context"
	"slices"

	"orderflow/flow/fault"
	"orderflow/flow/store"
)

// command is the part of a fulfilment's state that the steps read.
type command struct {
	OrderID      string `json:"order_id"`
	RestaurantID string `json:"restaurant_id"`
	Items        []line `json:"items"`
	Attempt      int    `json:"attempt"`
	Cancelled    bool   `json:"cancelled"` // before the execution began
	Scheduled    bool   `json:"scheduled"` // it is not time to cook yet, so nothing is taken
	Job          struct {
		PickedUp bool `json:"picked_up"`
	} `json:"job"`
}

// reserveStock is an execution's first step, so its refusal keeps a cancelled order away from the card with no state of its own.
func reserveStock(ctx context.Context, table *store.Table, c command) (struct{}, error) {
	if c.Cancelled {
		return struct{}{}, errOrderCancelled
	}
	return struct{}{}, c.reserve(ctx, table, reserveTurn)
}

func suspendStock(ctx context.Context, tx *store.Tx, c command) (struct{}, error) {
	_, err := c.move(ctx, tx, +1, func(r *reservation, stocks shelf) []holding { return r.suspend(suspendTurn.in(c.Attempt), stocks) })
	return struct{}{}, err
}

func resumeStock(ctx context.Context, table *store.Table, c command) (struct{}, error) {
	return struct{}{}, c.reserve(ctx, table, resumeTurn)
}

func releaseStock(ctx context.Context, tx *store.Tx, c command) (struct{}, error) {
	_, err := c.move(ctx, tx, +1, func(r *reservation, stocks shelf) []holding { return r.release(stocks, c.Job.PickedUp) })
	return struct{}{}, err
}

// reserve refuses only after its commit, since an order that was told OutOfStock must never get stock later.
func (c command) reserve(ctx context.Context, table *store.Table, at turn) error {
	if c.Scheduled {
		return nil
	}
	r, err := store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*reservation, error) {
		return c.move(ctx, tx, -1, func(r *reservation, stocks shelf) []holding { return r.reserve(at.in(c.Attempt), c.Items, stocks) })
	})
	if err != nil {
		return err
	}
	return r.refusal()
}

// move applies a rule to the order's reservation, and changes the counts by what the rule returns.
// The counts are only peeked at: the commit asks that there is still enough, not that nobody else has bought any.
func (c command) move(ctx context.Context, tx *store.Tx, sign int64, rule func(*reservation, shelf) []holding) (*reservation, error) {
	tx.Repeatable() // the reservation knows its turns, so one that holds no counted dish is a plain write
	stocks, err := c.peek(ctx, tx)
	if err != nil {
		return nil, err
	}
	var result *reservation
	err = store.Update(ctx, tx, reservationKey(c.OrderID), func(r *reservation) error {
		for _, h := range rule(r, stocks) {
			tx.AddWhile(stockKey(c.RestaurantID, h.DishID), availableField, sign*h.Qty, store.Guard{Field: generationField, Value: h.Generation})
		}
		result = r
		return nil
	})
	return result, err
}

// peek fetches the reservation in the same round trip.
func (c command) peek(ctx context.Context, tx *store.Tx) (shelf, error) {
	if c.OrderID == "" || c.RestaurantID == "" || len(c.Items) == 0 || slices.ContainsFunc(c.Items, func(l line) bool { return l.Qty < 1 }) {
		return nil, fault.Permanent("the input needs order_id, restaurant_id and items with a positive qty")
	}
	keys := []store.Key{reservationKey(c.OrderID)}
	for _, l := range c.Items {
		keys = append(keys, stockKey(c.RestaurantID, l.DishID))
	}
	err := tx.Prefetch(ctx, keys...)
	stocks := shelf{}
	for _, l := range c.Items {
		if err == nil {
			stocks[l.DishID], err = store.Peek[stock](ctx, tx, stockKey(c.RestaurantID, l.DishID))
		}
	}
	return stocks, err
}
