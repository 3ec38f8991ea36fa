package store

import "context"

// Lookup is a row that stands for another, so that the other can be listed under one more key with no index.
// Store it as a child of what it is looked up by, in the transaction that stores its row.
type Lookup struct {
	Row Key `json:"row"`
}

// ListThrough is [List] for a query that selects [Lookup] rows. It shows the rows that they stand for, as they are now,
// and skips any that has gone.
func ListThrough[T, V any](ctx context.Context, table *Table, q Query, paging Paging, view func(*T) (V, bool)) (Page[V], error) {
	return list(ctx, table.Listing(q), paging, paging.rounds(), view, func(ctx context.Context, after string, limit int) ([]found, bool, error) {
		hits, more, err := table.hitsAfter(ctx, q, after, limit, decoderOf[Lookup]())
		if err != nil {
			return nil, false, err
		}
		return hits, more, table.follow(ctx, hits, decoderOf[T]())
	})
}

// follow gives each hit the row that it stands for.
func (t *Table) follow(ctx context.Context, hits []found, decode decoder) error {
	for i, hit := range hits {
		lookup, err := rowOf[Lookup](hit)
		if err != nil {
			return err
		}
		if hits[i] = (found{Sort: hit.Sort}); lookup != nil {
			hits[i].Key = lookup.Row
		}
	}
	return t.load(ctx, hits, decode, func(found, item) bool { return true })
}
