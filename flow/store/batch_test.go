package store_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/store"
	"orderflow/internal/runtime/private"
)

func init() { _ = flag.Set("rapid.seed", "1") }

type job struct {
	Context context.Context
	Handler store.Handler
}

func runBatch(ctx context.Context, table *store.Table, jobs []job) []error {
	contexts, handlers := make([]context.Context, len(jobs)), make([]store.Handler, len(jobs))
	for i, j := range jobs {
		contexts[i], handlers[i] = j.Context, j.Handler
	}
	return store.Inside(private.Key{}, table).RunBatch(ctx, contexts, handlers)
}

// marked does its work once for each ID, as a consumer does.
func marked(ctx context.Context, id any, work store.Handler) job {
	return job{Context: ctx, Handler: func(ctx context.Context, tx *store.Tx) error {
		key := store.NewKey("seen", fmt.Sprint(id))
		tx.Repeatable()
		store.Inside(private.Key{}, tx.Table()).AssumeNew(tx, key)
		return store.Update(ctx, tx, key, func(seen *counter) error {
			if seen.N++; seen.N > 1 {
				seen.N--
				return nil
			}
			return work(ctx, tx)
		})
	}}
}

func add(key store.Key) store.Handler {
	return func(_ context.Context, tx *store.Tx) error { tx.Add(key, "n", 1); return nil }
}

func ten(ctx context.Context, work store.Handler) (jobs []job) {
	for i := range 10 {
		jobs = append(jobs, marked(ctx, i, work))
	}
	return jobs
}

func TestSumsOnOneRowMergeIntoOneRoundTrip(t *testing.T) {
	h, proxy := newHarness(t)
	require.NoError(t, errors.Join(runBatch(t.Context(), h.Table, ten(t.Context(), add(first)))...))
	assert.Equal(t, []string{"TransactWriteItems"}, proxy.Actions())
	assert.EqualValues(t, 10, count(t, h.Table, first))
}

func TestUpdatesOfOneRowChainIntoOneCommit(t *testing.T) {
	h, proxy := newHarness(t)
	require.NoError(t, errors.Join(runBatch(t.Context(), h.Table, ten(t.Context(), increment(first)))...))
	assert.Equal(t, []string{"GetItem", "TransactWriteItems"}, proxy.Actions())
	assert.EqualValues(t, 10, count(t, h.Table, first))
}

func TestAFailedMergeFallsBackToACommitEach(t *testing.T) {
	refused := faultproxy.Cancel("ValidationError")
	for name, faults := range map[string][]faultproxy.Fault{
		"refused":    {refused, refused},
		"lost reply": {faultproxy.LoseReply, faultproxy.Refuse("InternalServerError"), faultproxy.Refuse("InternalServerError")},
	} {
		t.Run(name, func(t *testing.T) {
			h, proxy := newHarness(t)
			proxy.Script("TransactWriteItems", faults...)
			require.NoError(t, errors.Join(runBatch(t.Context(), h.Table, ten(t.Context(), add(first)))...))
			assert.EqualValues(t, 10, count(t, h.Table, first))
		})
	}
}

func TestABatchLargerThanATransactionStillCommits(t *testing.T) {
	h, _ := newHarness(t)
	var jobs []job
	for i := range 250 {
		jobs = append(jobs, marked(t.Context(), i, add(first)))
	}
	require.NoError(t, errors.Join(runBatch(t.Context(), h.Table, jobs)...))
	assert.EqualValues(t, 250, count(t, h.Table, first))
}

func TestABatchEqualsItsJobsRunOneByOne(t *testing.T) {
	h, _ := newHarness(t)
	refused, round := errors.New("refused"), 0
	rapid.Check(t, func(rt *rapid.T) {
		round++
		keys := []store.Key{store.NewKey("counter", fmt.Sprint(round), "a"), store.NewKey("counter", fmt.Sprint(round), "b")}
		// An ID decides its job, so a repeated ID is a duplicate.
		ids := rapid.SliceOfN(rapid.IntRange(0, 11), 1, 8).Draw(rt, "ids")
		var jobs []job
		want, seen := make([]int64, 2), map[int]bool{}
		for _, id := range ids {
			key, fails := keys[id%2], id >= 10
			work := []store.Handler{add(key), increment(key)}[id/2%2]
			jobs = append(jobs, marked(t.Context(), fmt.Sprint(round, "-", id), func(ctx context.Context, tx *store.Tx) error {
				if err := work(ctx, tx); err != nil || !fails {
					return err
				}
				return refused
			}))
			if !fails && !seen[id] {
				want[id%2]++
			}
			seen[id] = true
		}
		for i, err := range runBatch(t.Context(), h.Table, jobs) {
			require.Equal(rt, ids[i] >= 10, err != nil, "job %d: %v", i, err)
		}
		require.Equal(rt, want, []int64{count(t, h.Table, keys[0]), count(t, h.Table, keys[1])})
	})
}
