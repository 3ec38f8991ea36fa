package clock_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/fault"
	"orderflow/flow/inbox"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/flow/timer"
	"orderflow/internal/runtime/clock"
	"orderflow/internal/runtime/eventlog"
	"orderflow/internal/runtime/layout"
)

const expiry timer.Timer[string] = "expiry"

func (h hotel) set(in time.Duration, ids ...string) {
	h.t.Helper()
	h.forEach(ids, func(ctx context.Context, tx *store.Tx, id string) { expiry.Set(ctx, tx, id, tx.Now().Add(in), id) })
}

// logDue is a tick whose events are still on their way.
func (h hotel) logDue() error {
	return clock.Clock{Service: h.Service.Name, Work: h.Service.Background}.Tick(h.t.Context(), h.Table, clock.Request{})
}

func numbered(n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprintf("bkg-%04d", i))
	}
	return ids
}

func TestATimerFiresOnceAtItsTimeAndLeavesNoRow(t *testing.T) {
	h := newHotel(t, expiry.On(count))
	h.set(time.Hour, "a#1%")
	h.Advance(time.Hour - time.Millisecond)
	assert.Empty(t, h.counts())
	h.Advance(time.Millisecond)
	assert.Equal(t, map[string]int{"a#1%": 1}, h.counts())
	h.Advance(24 * time.Hour)
	assert.Equal(t, map[string]int{"a#1%": 1}, h.counts())
	assert.Zero(t, h.rowsOf(layout.TimerKind))
	assert.Empty(t, h.Published())
}

func TestATimerNeedsItsTransactionToCommit(t *testing.T) {
	h := newHotel(t, expiry.On(count))
	require.Error(t, h.Table.Run(t.Context(), func(ctx context.Context, tx *store.Tx) error {
		expiry.Set(ctx, tx, "a", tx.Now(), "a")
		return errors.New("no room")
	}))
	h.Advance(time.Hour)
	assert.Empty(t, h.Rows())
}

func TestACancelOrAMoveHoldsEvenOnceTheEventIsOnItsWay(t *testing.T) {
	for _, onItsWay := range []bool{false, true} {
		t.Run(fmt.Sprint(onItsWay), func(t *testing.T) {
			h := newHotel(t, expiry.On(count))
			h.set(time.Minute, "kept", "cancelled", "moved")
			if h.jumpTo(servicetest.Epoch.Add(time.Minute)); onItsWay {
				require.NoError(t, h.logDue())
			}
			h.do(func(ctx context.Context, tx *store.Tx) {
				expiry.Cancel(tx, "cancelled")
				expiry.Cancel(tx, "never set")
				expiry.Set(ctx, tx, "moved", tx.Now().Add(time.Hour), "later")
			})
			h.Advance(59 * time.Minute)
			assert.Equal(t, map[string]int{"kept": 1}, h.counts())
			h.Advance(time.Minute)
			assert.Equal(t, map[string]int{"kept": 1, "later": 1}, h.counts())
		})
	}
}

func TestACancelThatCommitsWhileTheHandlerRunsWins(t *testing.T) {
	var h hotel
	h = newHotel(t, expiry.On(func(ctx context.Context, tx *store.Tx, id string) error {
		h.do(func(_ context.Context, other *store.Tx) { expiry.Cancel(other, id) })
		return count(ctx, tx, id)
	}))
	h.set(time.Minute, "a")
	h.Advance(time.Minute)
	assert.Empty(t, h.counts())
}

func TestAHandlerMaySetItsOwnTimerAgain(t *testing.T) {
	h := newHotel(t, expiry.On(func(ctx context.Context, tx *store.Tx, id string) error {
		expiry.Set(ctx, tx, id, tx.Now().Add(time.Hour), id)
		return count(ctx, tx, id)
	}))
	h.set(0, "a")
	h.Advance(3 * time.Hour)
	assert.Equal(t, map[string]int{"a": 4}, h.counts())
}

func TestAnEffectIsRetriedUntilItWorksAndNotAfterACancel(t *testing.T) {
	var mu sync.Mutex
	calls := map[string]int{}
	h := newHotel(t, expiry.Effect(func(_ context.Context, _ *store.Table, id string) error {
		mu.Lock()
		defer mu.Unlock()
		if calls[id]++; calls[id] == 1 {
			return errors.New("the line is busy")
		}
		return nil
	}))
	h.set(0, "a", "b")
	require.ErrorContains(t, h.Tick(), "busy")
	h.do(func(_ context.Context, tx *store.Tx) { expiry.Cancel(tx, "b") })
	h.Advance(time.Hour)
	assert.Equal(t, map[string]int{"a": 2, "b": 1}, calls)
	assert.Zero(t, h.rowsOf(layout.TimerKind))
}

func TestARepeatableTimerStaysUntilItsCallHasWorked(t *testing.T) {
	var calls atomic.Int32
	h := newHotel(t, expiry.Repeatable(func(ctx context.Context, tx *store.Tx, id string) (inbox.FollowUp, error) {
		if id == "hasty" {
			expiry.Set(ctx, tx, id, tx.Now().Add(time.Hour), id)
		}
		return inbox.FollowUp{
			Call: func(context.Context) error {
				if calls.Add(1) == 1 {
					return errors.New("the line is busy")
				}
				return nil
			},
			Record: func(ctx context.Context, tx *store.Tx) error { return count(ctx, tx, id) },
		}, nil
	}))
	h.set(0, "a")
	require.ErrorContains(t, h.Tick(), "busy")
	assert.Empty(t, h.counts())
	h.Advance(time.Hour)
	assert.Equal(t, map[string]int{"a": 1}, h.counts())
	assert.Zero(t, h.rowsOf(layout.TimerKind))

	h.set(0, "hasty")
	require.ErrorContains(t, h.Tick(), "only in its follow-up's Record")
	assert.EqualValues(t, 2, calls.Load())
}

func TestAPoisonedOrDamagedTimerHoldsUpNoOther(t *testing.T) {
	h := newHotel(t, expiry.On(func(ctx context.Context, tx *store.Tx, id string) error {
		if id == "poison" {
			panic(id)
		}
		return count(ctx, tx, id)
	}))
	h.Load(`{"pk": {"S": "_timer#expiry#x"}, "sk": {"S": "_timer"}, "due": {"S": "soon"}, "_ledger_pk": {"S": "timer#0"}, "_ledger_sk": {"S": "2000"}}`)
	h.set(time.Second, "poison")
	h.set(time.Minute, numbered(5)...)
	h.jumpTo(servicetest.Epoch.Add(time.Minute))
	err := h.Tick()
	assert.ErrorContains(t, err, "panic: poison")
	assert.ErrorContains(t, err, "_timer#expiry#x")
	assert.Equal(t, onceEach(numbered(5)), h.counts())
}

func TestRacingTicksLogABacklogOnce(t *testing.T) {
	h := newHotel(t, expiry.On(count))
	h.set(time.Minute, numbered(1200)...)
	h.jumpTo(servicetest.Epoch.Add(time.Hour))
	for waiting, ticks := true, 0; waiting; ticks++ {
		require.Less(t, ticks, 20)
		var racing sync.WaitGroup
		for range 2 {
			racing.Go(func() { _ = h.logDue() }) // one may lose for good, and the next tick makes up for it
		}
		racing.Wait()
		waiting = false
		for _, err := range clock.Upcoming(t.Context(), h.Table, h.Table.Now()) {
			require.NoError(t, err)
			waiting = true
		}
	}
	logged, err := store.All[eventlog.Row](t.Context(), h.Table, eventlog.Between(servicetest.Epoch, h.Table.Now().Add(time.Second)))
	require.NoError(t, err)
	assert.Len(t, logged, 1200)
}

func TestTimersTakeEffectOnceInAStorm(t *testing.T) {
	h := newHotel(t, expiry.On(count))
	h.set(time.Minute, numbered(45)...)
	h.set(time.Hour, numbered(5)...)
	assert.NotEmpty(t, h.Storm(1, func() { h.Advance(2 * time.Hour) }))
	assert.Equal(t, onceEach(numbered(45)), h.counts())
}

func TestTimersTakeEffectOnceThroughKills(t *testing.T) {
	h := newHotel(t, expiry.On(count))
	h.set(time.Minute, numbered(55)...)
	h.jumpTo(servicetest.Epoch.Add(time.Minute))
	assert.GreaterOrEqual(t, h.tickThroughKills(), 3)
	assert.Equal(t, onceEach(numbered(55)), h.counts())
}

func TestSettingMovingAndCancellingTakeOneCallEach(t *testing.T) {
	h := newHotel(t, expiry.On(count))
	proxy := servicetest.Intercept(t, h.Table)
	h.set(time.Minute, "a")
	h.set(time.Hour, "a")
	h.do(func(_ context.Context, tx *store.Tx) { expiry.Cancel(tx, "a") })
	assert.Equal(t, []string{"TransactWriteItems", "TransactWriteItems", "TransactWriteItems"}, proxy.Actions())
}

func TestAMisusedTimerFailsItsTransaction(t *testing.T) {
	h := newHotel(t, expiry.On(count))
	at := servicetest.Epoch
	for cause, misuse := range map[string]func(context.Context, *store.Tx){
		"rooms does not declare the timer other": func(ctx context.Context, tx *store.Tx) { timer.Timer[int]("other").Set(ctx, tx, "a", at, 1) },
		"does not declare the timer typo":        func(_ context.Context, tx *store.Tx) { timer.Timer[int]("typo").Cancel(tx, "a") },
		"needs an ID":                            func(ctx context.Context, tx *store.Tx) { expiry.Set(ctx, tx, "", at, "") },
		"1 to 256 bytes":                         func(ctx context.Context, tx *store.Tx) { expiry.Set(ctx, tx, strings.Repeat("a", 257), at, "") },
		"cannot be set for the year 1":           func(ctx context.Context, tx *store.Tx) { expiry.Set(ctx, tx, "a", time.Time{}, "") },
	} {
		err := h.Table.Run(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			misuse(ctx, tx)
			return nil
		})
		assert.ErrorContains(t, err, cause)
		assert.True(t, fault.IsPermanent(err))
	}
	assert.Empty(t, h.Rows())
}
