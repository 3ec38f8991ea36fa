package store

import "context"

// leastLoadBatch is how few rows a list asks for in one call. As the SDK holds them, rows take several times
// the memory that they do once decoded, so a list reads side by side in parts, and decodes each part as it comes.
const leastLoadBatch = 25

// decoder is decode for a type that its caller need not know.
type decoder func(item) (any, error)

func decoderOf[T any]() decoder { return func(it item) (any, error) { return decode[T](it) } }

// rowOf returns a hit's row, or nil.
func rowOf[T any](hit found) (*T, error) {
	if hit.item != nil {
		return decode[T](hit.item)
	}
	row, _ := hit.row.(*T)
	return row, hit.unreadable
}

// load gives each hit the row that its key has now, if there is one and it belongs there.
func (t *Table) load(ctx context.Context, hits []found, decode decoder, belongs func(found, item) bool) error {
	var keys []Key
	places := make(map[Key][]*found, len(hits))
	for i := range hits {
		hit := &hits[i]
		if hit.item = nil; hit.Key != (Key{}) {
			keys, places[hit.Key] = append(keys, hit.Key), append(places[hit.Key], hit)
		}
	}
	atOnce := min(max(leastLoadBatch, (len(keys)+parallelBatches-1)/parallelBatches), maxBatchKeys)
	return t.readEach(ctx, keys, "", atOnce, func(it item) {
		for _, hit := range places[keyOf(it)] {
			if belongs(*hit, it) {
				hit.row, hit.unreadable = decode(it)
			}
		}
	})
}

// refresh loads the hits of an index, less those that have moved since.
func (t *Table) refresh(ctx context.Context, q Query, hits []found, decode decoder) error {
	return t.load(ctx, hits, decode, func(hit found, it item) bool {
		sort, listed := q.placeOf(it)
		return listed && sort == hit.Sort
	})
}
