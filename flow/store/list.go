package store

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
)

// Paging asks for one page of a list.
type Paging struct {
	Limit  int
	Cursor string // the NextCursor of the page before, or empty
}

// OfLargeRows shortens a page whose rows may take tens of kilobytes each, so that it reads few that it has no room for.
func (p Paging) OfLargeRows() Paging {
	p.Limit = min(p.Limit, 200)
	return p
}

// Page is one page of a list. Only an absent NextCursor means the end: a filtered page may be short.
type Page[T any] struct {
	Items      []T    `json:"items" nullable:"false"`
	NextCursor string `json:"next_cursor,omitempty"`
}

const maxRoundHits = 1000

// rounds bounds the work of a page whose view keeps little: it looks at this many hits, one round after another.
func (p Paging) rounds() []int {
	return []int{p.Limit, min(4*p.Limit, maxRoundHits), min(16*p.Limit, maxRoundHits)}
}

// maxPageBytes leaves room to spare in the 6 MB of a function's reply.
const maxPageBytes = 4 << 20

// List returns a page of a query's rows, each as view shows it, less those that view refuses. The page ends early
// if it would outgrow a reply. Rows found through an index are read afresh, and dropped if they have moved since.
func List[T, V any](ctx context.Context, table *Table, q Query, paging Paging, view func(*T) (V, bool)) (Page[V], error) {
	sizes, sifts := paging.rounds(), q.Index != "" && q.Sieve.Attribute != ""
	if sifts {
		sizes = slices.Delete(sizes, 1, 2) // a row that fails the sieve costs little, so it looks far at once
	}
	return list(ctx, table.Listing(q), paging, sizes, view, func(ctx context.Context, after string, limit int) ([]found, bool, error) {
		if sifts && limit > paging.Limit {
			return table.siftedAfter(ctx, q, after, limit, paging.Limit, decoderOf[T]())
		}
		return table.hitsAfter(ctx, q, after, limit, decoderOf[T]())
	})
}

// source returns up to limit hits after a position, and whether there are more.
type source func(ctx context.Context, after string, limit int) (hits []found, more bool, err error)

func list[T, V any](ctx context.Context, listing Listing, paging Paging, sizes []int, view func(*T) (V, bool), next source) (Page[V], error) {
	page, room := Page[V]{Items: []V{}}, maxPageBytes
	after, err := listing.Position(paging.Cursor)
	if err != nil {
		return page, err
	}
	for _, size := range sizes {
		if len(page.Items) >= paging.Limit {
			break
		}
		hits, more, err := next(ctx, after, size)
		if err != nil {
			return page, err
		}
		for i, hit := range hits {
			hits[i] = found{} // only what is shown stays in memory
			shown, cost, err := show(hit, view)
			if err != nil {
				return page, err
			}
			if len(page.Items) == paging.Limit || (len(page.Items) > 0 && cost > room) {
				page.NextCursor = listing.Cursor(after)
				return page, nil
			}
			if after, room = hit.Sort, room-cost; shown != nil {
				page.Items = append(page.Items, *shown)
			}
		}
		if !more {
			return page, nil
		}
	}
	page.NextCursor = listing.Cursor(after)
	return page, nil
}

// show returns a hit as view shows it, or nil, and the most bytes that it can take in a function's reply.
// There a body is a JSON string, so its quotes and backslashes are escaped a second time.
func show[T, V any](hit found, view func(*T) (V, bool)) (shown *V, cost int, err error) {
	row, err := rowOf[T](hit)
	if row == nil {
		return nil, 0, err
	}
	value, keep := view(row)
	if !keep {
		return nil, 0, nil
	}
	encoded, err := json.Marshal(value)
	return &value, len(encoded) + bytes.Count(encoded, []byte(`"`)) + bytes.Count(encoded, []byte(`\`)) + len(","), err
}

// All returns every row of a query that is known to be small.
func All[T any](ctx context.Context, table *Table, q Query) (rows []*T, err error) {
	for after, more := "", true; more; {
		var hits []found
		if hits, more, err = table.hitsAfter(ctx, q, after, maxRoundHits, decoderOf[T]()); err != nil {
			return rows, err
		}
		for _, hit := range hits {
			row, err := rowOf[T](hit)
			if err != nil {
				return rows, err
			}
			if after = hit.Sort; row != nil {
				rows = append(rows, row)
			}
		}
	}
	return rows, nil
}

// hitsAfter returns up to limit hits, each with its whole row or none.
func (t *Table) hitsAfter(ctx context.Context, q Query, after string, limit int, decode decoder) (hits []found, more bool, err error) {
	if hits, more, err = t.keysAfter(ctx, q, after, limit); err == nil && q.Index != "" {
		err = t.refresh(ctx, q, hits, decode)
	}
	return hits, more, err
}

// keysAfter is hitsAfter, but a hit of an index has only what the index holds.
func (t *Table) keysAfter(ctx context.Context, q Query, after string, limit int) (hits []found, more bool, err error) {
	switch {
	case after == "":
	case !q.Descending:
		q.From = max(q.From, after)
	case q.To == "" || after < q.To:
		q.To = after
	}
	// Two beyond the limit: the cursor's own row, and one that shows whether there is more.
	for hit, err := range t.walk(ctx, q, q.pageSize(limit+2)) {
		if err != nil {
			return nil, false, err
		}
		if more = len(hits) == limit; more {
			break
		}
		// A row that moves between partitions can be in both for a moment.
		if hit.Sort != after {
			hits, after = append(hits, hit), hit.Sort
		}
	}
	return hits, more, nil
}

// pageSize is how many hits to ask each partition for. Partitions of the table give whole rows, and are usually
// shards, so each is asked for its share with some to spare. One that has more than that is asked again.
func (q Query) pageSize(wanted int) int {
	const spare = 64
	if q.Index != "" || len(q.Partitions) == 0 {
		return wanted
	}
	return min(wanted, wanted/len(q.Partitions)+spare)
}

func keysOf(hits []found) []Key {
	keys := make([]Key, len(hits))
	for i, hit := range hits {
		keys[i] = hit.Key
	}
	return keys
}
