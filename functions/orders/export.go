package orders

import (
	"context"
	"encoding/json"
	"slices"

	"orderflow/flow/auth"
	"orderflow/flow/personal"
	"orderflow/flow/store"
	"orderflow/shop/contact"
)

type exportedOrder struct {
	orderView
	Email         string       `json:"email,omitempty"`
	PaymentMethod string       `json:"payment_method,omitempty"`
	Refunds       []refundView `json:"refunds,omitempty"`
}

func (p privacy) export(ctx context.Context, table *store.Table, customerID, cursor string) (exported store.Page[personal.Item], err error) {
	w, err := resumeWalk(ctx, table, customerID, cursor)
	if err != nil {
		return exported, err
	}
	orders, more, err := w.next(ctx, table, customerID, func(*order) bool { return true })
	if err != nil {
		return exported, err
	}
	slices.SortFunc(orders, func(a, b *order) int { return b.PlacedAt.Compare(a.PlacedAt) })
	keys := make([]store.Key, len(orders))
	for i, o := range orders {
		keys[i] = contact.Key(o.ID)
	}
	contacts, err := store.ReadAll[contact.Contact](ctx, table, keys)
	if err != nil {
		return exported, err
	}
	for i, row := range orders {
		o := exportedOrder{orderView: row.viewFor(auth.Identity{Subject: customerID}), PaymentMethod: row.PaymentMethod}
		if contacts[i] != nil {
			o.Email = contacts[i].Email
		}
		refunds, err := store.All[refund](ctx, table, refundsOf(o.OrderID))
		if err != nil {
			return exported, err
		}
		for _, r := range refunds {
			o.Refunds = append(o.Refunds, r.view())
		}
		exported.Items = append(exported.Items, personal.Item{Kind: "order", CorrelationID: o.OrderID, Data: o})
	}
	if more {
		place, _ := json.Marshal(w) // text and numbers
		exported.NextCursor = string(place)
	}
	if cursor != "" {
		return exported, nil
	}
	user, err := p.Users.Attributes(ctx, customerID)
	if user != nil {
		exported.Items = append(exported.Items, personal.Item{Kind: "user", Data: user})
	}
	return exported, err
}

func resumeWalk(ctx context.Context, table *store.Table, customerID, cursor string) (w walk, err error) {
	if cursor != "" {
		err = json.Unmarshal([]byte(cursor), &w)
		return w, err
	}
	return store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (walk, error) {
		_, recent, err := openOrdersOf(customerID).IDs(ctx, tx)
		return walk{Known: recent}, err
	})
}
