package orders

import (
	"context"
	"slices"

	"orderflow/flow/store"
	"orderflow/shop"
	"orderflow/shop/period"
)

const ordersInPage = 16

// walk goes through all of a customer's orders, each once. The index may lack an order that has just been placed
// or has just ended, so a walk begins with the recent ones, which the customer's quota names.
type walk struct {
	Known  []string `json:"known,omitempty"`
	Met    int      `json:"met,omitempty"` // how many of Known
	Cursor string   `json:"cursor,omitempty"`
}

// next returns the next few orders that are wanted, and whether more may follow.
func (w *walk) next(ctx context.Context, table *store.Table, customerID string, wanted func(*order) bool) (orders []*order, more bool, err error) {
	var keys []store.Key
	for ; w.Met < len(w.Known) && len(keys) < ordersInPage; w.Met++ {
		keys = append(keys, orderKey(w.Known[w.Met]))
	}
	orders, err = store.ReadAll[order](ctx, table, keys)
	if orders = slices.DeleteFunc(orders, func(o *order) bool { return o == nil || !wanted(o) }); err != nil || len(keys) == ordersInPage {
		return orders, true, err
	}
	paging := store.Paging{Limit: ordersInPage, Cursor: w.Cursor}
	page, err := store.List(ctx, table, ordersOf(customerID), paging, func(o *order) (*order, bool) {
		return o, wanted(o) && !slices.Contains(w.Known, o.ID)
	})
	w.Cursor = page.NextCursor
	return append(orders, page.Items...), w.Cursor != "", err
}

func ordersOf(customerID string) store.Query {
	return narrowest(shop.Search{CustomerID: customerID}, statuses, period.Period{})
}
