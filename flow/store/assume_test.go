package store_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/store"
)

func TestATransactionThatFollowsAnotherReadsOnlyIfTheRowHasChanged(t *testing.T) {
	h, proxy := newHarness(t)
	var last *store.Tx
	follow := func() {
		earlier := last
		require.NoError(t, h.Table.Run(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			tx.Follows(earlier)
			last = tx
			return increment(first)(ctx, tx)
		}))
	}
	follow()
	proxy.Take()
	follow()
	assert.Equal(t, []string{"TransactWriteItems"}, proxy.Actions())

	require.NoError(t, h.Table.Run(t.Context(), increment(first)))
	follow()
	assert.EqualValues(t, 4, count(t, h.Table, first))

	require.NoError(t, h.Table.Run(t.Context(), increment(first)))
	seen, err := store.Do(t.Context(), h.Table, func(ctx context.Context, tx *store.Tx) (*counter, error) {
		tx.Follows(last)
		return store.Get[counter](ctx, tx, first)
	})
	require.NoError(t, err)
	assert.EqualValues(t, 5, seen.N, "with no commit to test it")
}

func TestAHandlerThatRunsAgainReadsAllThatItNeededAtOnce(t *testing.T) {
	h, proxy := newHarness(t)
	read, put := store.NewKey("read"), store.NewKey("put")
	handler := func(ctx context.Context, tx *store.Tx) error {
		_, err := store.Insert(ctx, tx, first, &counter{N: 1})
		tx.Put(put, counter{N: 1})
		return errors.Join(err, increment(read)(ctx, tx))
	}
	require.NoError(t, h.Table.Run(t.Context(), handler))
	proxy.Take()
	require.NoError(t, h.Table.Run(t.Context(), handler))
	assert.Equal(t, []string{"GetItem", "TransactWriteItems", "BatchGetItem", "TransactWriteItems"}, proxy.Actions())
	assert.EqualValues(t, 2, count(t, h.Table, read))
}

func TestHandlersThatTakeTurnsDoNotWaitForEverToShareARead(t *testing.T) {
	h, _ := newHarness(t)
	var turn sync.Mutex
	jobs := ten(t.Context(), func(ctx context.Context, tx *store.Tx) error {
		turn.Lock()
		defer turn.Unlock()
		return increment(first)(ctx, tx)
	})
	require.NoError(t, errors.Join(runBatch(t.Context(), h.Table, jobs[:2])...))
	assert.EqualValues(t, 2, count(t, h.Table, first))
}
