package orders

import (
	"context"

	"orderflow/flow/api"
	"orderflow/flow/migration"
	"orderflow/flow/store"
	"orderflow/shop"
	"orderflow/shop/phone"
)

// listFound pages through the lookup rows of a search's address, or else of its number.
func listFound[V any](ctx context.Context, table *store.Table, wanted shop.Criteria, filter string, paging api.Paging, view func(*order) (V, bool)) (store.Page[V], error) {
	if err := migration.Require(ctx, table, lookupsMigration); err != nil {
		return store.Page[V]{}, err
	}
	t := emailTerm(wanted.Email)
	if wanted.Phone != nil {
		if filter = store.Join(filter, string(phoneTerm(*wanted.Phone))); wanted.Email == "" {
			t = phoneTerm(*wanted.Phone)
		}
	}
	q := store.Query{Partitions: t.partitions(), Descending: true, Filter: filter}
	q.From, q.To = wanted.Placed.Bounds(store.Join(lookupKind, ""), store.TimeLayout)
	return store.ListThrough(ctx, table, q, store.Paging(paging), func(o *order) (V, bool) {
		if number, _ := phone.Parse(o.Phone); wanted.Phone != nil && !number.Same(*wanted.Phone) {
			return *new(V), false
		}
		return view(o)
	})
}
