package store_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/store"
)

type loan struct {
	N      int    `json:"n"`
	Status string `json:"status"`
}

func (l loan) Entries() []store.Entry {
	return []store.Entry{{Index: "shelf", Partition: "loans", Sort: fmt.Sprintf("%03d", l.N)}}
}

func TestASieveChangesNoListAndSparesReadingWhatIsLeftOut(t *testing.T) {
	h, proxy := newHarness(t)
	late := []int{1, 30, 31, 32, 33, 34, 35, 80}
	require.NoError(t, h.Table.Run(t.Context(), func(_ context.Context, tx *store.Tx) error {
		for n := range 90 {
			tx.Put(store.NewKey("loan", fmt.Sprint(n)), loan{n, map[bool]string{true: "late", false: "out"}[slices.Contains(late, n)]})
		}
		return nil
	}))
	q := store.Query{Index: "shelf", Partitions: []string{"loans"}, Sieve: store.Sieve{Attribute: "status", Values: []string{"late"}}}
	for _, limit := range []int{1, 2, 5, 10, 100} {
		var got []int
		shown := 0
		proxy.Take()
		for paging := (store.Paging{Limit: limit}); ; {
			page, err := store.List(t.Context(), h.Table, q, paging, func(l *loan) (int, bool) { shown++; return l.N, l.Status == "late" })
			require.NoError(t, err)
			require.LessOrEqual(t, len(page.Items), limit)
			got = append(got, page.Items...)
			if paging.Cursor = page.NextCursor; paging.Cursor == "" {
				break
			}
		}
		assert.Equal(t, late, got, "limit %d", limit)
		if limit == 10 {
			assert.Equal(t, 10+7, shown, "the first round, and then only those that pass")
			assert.Equal(t, []string{"Query", "BatchGetItem", "Query", "BatchGetItem", "BatchGetItem"}, proxy.Actions())
		}
	}
}

func TestAPageOfShardsAsksEachForItsShareAndAgainIfItHasMore(t *testing.T) {
	h, proxy := newHarness(t)
	q := store.Query{}
	for _, shard := range []string{"a", "b", "c"} {
		q.Partitions = append(q.Partitions, store.NewKey("case", shard).PK)
	}
	var want []int
	for first := 0; first < 200; first += 100 {
		require.NoError(t, h.Table.Run(t.Context(), func(_ context.Context, tx *store.Tx) error {
			for n := first; n < first+100; n++ {
				tx.Put(store.NewKey("case", "a").Child("loan", fmt.Sprintf("%03d", n)), counter{N: int64(n)})
				want = append(want, n)
			}
			return nil
		}))
	}
	proxy.Take()
	page, err := store.List(t.Context(), h.Table, q, store.Paging{Limit: 298}, func(c *counter) (int, bool) { return int(c.N), true })
	require.NoError(t, err)
	assert.Equal(t, store.Page[int]{Items: want}, page)
	calls := proxy.Take()
	assert.Len(t, calls, 3+1)
	for _, call := range calls {
		assert.Contains(t, string(call.Body), `"Limit":164`)
	}
}
