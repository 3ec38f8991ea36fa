package store

import (
	"context"
	"slices"
)

// Sieve says that a list's view keeps only rows with one of some values in a text attribute, such as a status.
// A page that has to look far then reads just that attribute of each row, and the whole of those that pass.
type Sieve struct {
	Attribute string // as its json tag names it
	Values    []string
}

// siftedAfter is hitsAfter, but it gives no row to a hit that fails the sieve, and it ends once enough have passed.
func (t *Table) siftedAfter(ctx context.Context, q Query, after string, limit, enough int, decode decoder) (hits []found, more bool, err error) {
	if hits, more, err = t.keysAfter(ctx, q, after, limit); err != nil {
		return nil, false, err
	}
	parts, err := t.fetchPart(ctx, keysOf(hits), q.Sieve.Attribute)
	if err != nil {
		return nil, false, err
	}
	var passed []found
	for i, hit := range hits {
		if len(passed) == enough {
			return passed, true, t.refresh(ctx, q, passed, decode)
		}
		if slices.Contains(q.Sieve.Values, textOf(parts[hit.Key][q.Sieve.Attribute])) {
			passed = append(passed, hit)
		} else if i == len(hits)-1 { // it stands for how far the look has gone
			err = t.refresh(ctx, q, passed, decode)
			return append(passed, found{Sort: hit.Sort}), more, err
		}
	}
	return passed, more, t.refresh(ctx, q, passed, decode)
}
