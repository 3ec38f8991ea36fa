package clock_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/bulk"
	"orderflow/flow/fault"
	"orderflow/flow/migration"
	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/store"
	"orderflow/internal/runtime/clock"
)

type room struct {
	ID    string `json:"id"`
	Floor int    `json:"floor"`
}

func (r *room) Entries() []store.Entry {
	return []store.Entry{{Index: "floors", Partition: "all", Sort: fmt.Sprintf("%d#%s", r.Floor, r.ID)}}
}

const clean bulk.Job[store.Query, room] = "clean"

var (
	wing    = store.NewKey("wing", "east")
	inWing  = store.Children(wing, "room")
	byFloor = store.Query{Index: "floors", Partitions: []string{"all"}}
)

func cleaning(each func(context.Context, *store.Tx, store.Key, *room) error) service.Work {
	return clean.Each(
		func(q store.Query) store.Query { return q },
		func(ctx context.Context, tx *store.Tx, _ store.Query, key store.Key, r *room) error {
			return each(ctx, tx, key, r)
		},
		func(ctx context.Context, tx *store.Tx, _ store.Query) error { return count(ctx, tx, "end") },
	)
}

func countRoom(ctx context.Context, tx *store.Tx, _ store.Key, r *room) error {
	return count(ctx, tx, r.ID)
}

func (h hotel) build(n int) []string {
	h.forEach(numbered(n), func(_ context.Context, tx *store.Tx, id string) { tx.Put(wing.Child("room", id), &room{ID: id}) })
	return numbered(n)
}

func (h hotel) startCleaning(q store.Query) {
	h.do(func(ctx context.Context, tx *store.Tx) { require.NoError(h.t, clean.Start(ctx, tx, "monday", q)) })
}

func (h hotel) progress(name string) clock.Progress {
	p, err := clock.ProgressOf(h.t.Context(), h.Table, name)
	require.NoError(h.t, err)
	return p
}

func TestAJobMeetsEachRowOnce(t *testing.T) {
	descending := inWing
	descending.Descending = true
	for how, c := range map[string]struct {
		rooms int
		query store.Query
		run   func(hotel)
	}{
		"over pages":    {205, inWing, func(h hotel) { h.Advance(0) }},
		"backwards":     {15, descending, func(h hotel) { h.Advance(0) }},
		"with no rows":  {0, inWing, func(h hotel) { h.Advance(0) }},
		"in a storm":    {35, byFloor, func(h hotel) { assert.NotEmpty(h.t, h.Storm(3, func() { h.Advance(time.Minute) })) }},
		"through kills": {55, inWing, func(h hotel) { assert.GreaterOrEqual(h.t, h.tickThroughKills(), 3) }},
	} {
		t.Run(how, func(t *testing.T) {
			h := newHotel(t, cleaning(countRoom))
			ids := h.build(c.rooms)
			h.startCleaning(c.query)
			h.startCleaning(c.query)
			c.run(h)
			h.startCleaning(c.query)
			h.Advance(0)
			assert.Equal(t, onceEach(append(ids, "end")), h.counts())
			finished, err := store.Do(t.Context(), h.Table, func(ctx context.Context, tx *store.Tx) (bool, error) { return clean.Finished(ctx, tx, "monday") })
			require.NoError(t, err)
			assert.True(t, finished)
		})
	}
}

func TestARowThatMovesAheadInAnIndexIsNotMetAgain(t *testing.T) {
	h := newHotel(t, cleaning(func(ctx context.Context, tx *store.Tx, key store.Key, r *room) error {
		r.Floor++
		tx.Put(key, r)
		return count(ctx, tx, r.ID)
	}))
	ids := h.build(12)
	h.startCleaning(byFloor)
	h.Advance(time.Minute)
	assert.Equal(t, onceEach(append(ids, "end")), h.counts())
}

func TestAJobWaitsForItsIndexToListWhatWasStoredBeforeIt(t *testing.T) {
	h := newHotel(t, cleaning(countRoom))
	ids := h.build(3)
	h.startCleaning(byFloor)
	servicetest.Intercept(t, h.Table).Inject(func(call faultproxy.Call) faultproxy.Fault {
		if bytes.Contains(call.Body, []byte(`"IndexName":"floors"`)) && h.Table.Now().Sub(servicetest.Epoch) < store.IndexLag {
			return faultproxy.Answer(http.StatusOK, map[string]any{"Items": []any{}})
		}
		return nil
	})
	h.Advance(store.IndexLag)
	assert.Equal(t, onceEach(append(ids, "end")), h.counts())
}

func TestRowsWithOneSortKeyInSeveralPartitionsAreAllMet(t *testing.T) {
	h := newHotel(t, cleaning(countRoom))
	var q store.Query
	h.forEach(numbered(25), func(_ context.Context, tx *store.Tx, id string) {
		tx.Put(store.NewKey("room", id), &room{ID: id})
		q.Partitions = append(q.Partitions, store.NewKey("room", id).PK)
	})
	h.startCleaning(q)
	h.tickThroughKills()
	assert.Equal(t, onceEach(append(numbered(25), "end")), h.counts())
}

func TestRowsThatWriteTooMuchToShareACommitGetTheirOwn(t *testing.T) {
	h := newHotel(t, cleaning(func(ctx context.Context, tx *store.Tx, _ store.Key, r *room) error {
		for _, towel := range numbered(40) {
			tx.Put(store.NewKey("towel", r.ID, towel), struct{}{})
		}
		return count(ctx, tx, r.ID)
	}))
	ids := h.build(3)
	h.startCleaning(inWing)
	h.Advance(0)
	assert.Equal(t, onceEach(append(ids, "end")), h.counts())
}

func TestAJobThatOutlastsItsStintGoesOnInAnotherEvent(t *testing.T) {
	events := map[string]bool{}
	h := newHotel(t, cleaning(func(ctx context.Context, tx *store.Tx, _ store.Key, r *room) error {
		if events[store.Cause(ctx)] = true; r.ID == "bkg-0000" {
			time.Sleep(clock.StintTime)
		}
		return count(ctx, tx, r.ID)
	}))
	ids := h.build(3)
	h.startCleaning(inWing)
	h.Advance(0)
	assert.Equal(t, onceEach(append(ids, "end")), h.counts())
	assert.Greater(t, len(events), 1)
}

func TestTheLimitOfATransactionNamesTheHelper(t *testing.T) {
	h := newHotel(t)
	assert.ErrorContains(t, h.Table.Run(t.Context(), func(_ context.Context, tx *store.Tx) error {
		for _, id := range numbered(101) {
			tx.Put(store.NewKey("room", id), &room{ID: id})
		}
		return nil
	}), "bulk.Job")
}

func TestAMigrationThatIsKilledHalfWayFinishes(t *testing.T) {
	h := newHotel(t, migration.Each("count", "room", countRoom))
	ids := h.build(60)
	h.forEach(numbered(1100), func(_ context.Context, tx *store.Tx, id string) { tx.Put(store.NewKey("roomier", id), struct{}{}) })
	assert.Equal(t, clock.Waiting, h.progress("count").State)

	require.True(t, h.tickKilledAt(servicetest.Intercept(t, h.Table), 5))
	halfWay := h.progress("count")
	assert.Equal(t, clock.Running, halfWay.State)
	assert.Len(t, h.counts(), halfWay.Rows)
	assert.True(t, 0 < halfWay.Rows && halfWay.Rows < 60, halfWay.Rows)

	h.Storm(4, func() { h.Advance(time.Hour) })
	assert.Equal(t, onceEach(ids), h.counts())
	assert.Equal(t, clock.Done, h.progress("count").State)
	assert.Equal(t, 60, h.progress("count").Rows)
}

func TestMigrationsRunInOrderOnceAndAgainOnRequest(t *testing.T) {
	step := func(change func(int) int) func(context.Context, *store.Tx, store.Key, *room) error {
		return func(_ context.Context, tx *store.Tx, key store.Key, r *room) error {
			r.Floor = change(r.Floor)
			tx.Put(key, r)
			return nil
		}
	}
	h := newHotel(t,
		migration.Each("z-raise", "room", step(func(floor int) int { return floor + 1 })),
		migration.Each("a-triple", "room", step(func(floor int) int { return floor * 3 })),
		migration.Each("library-rows", "event", countRoom),
	)
	key := wing.Child("room", h.build(1)[0])
	for _, floor := range []int{3, 12} {
		h.Advance(time.Hour)
		r, err := store.Read[room](t.Context(), h.Table, key)
		require.NoError(t, err)
		assert.Equal(t, floor, r.Floor)
		h.MigrateAgain()
	}
	assert.Empty(t, h.counts())
}

func TestAMigrationKeepsAWriteThatCameBetweenItsReadAndItsCommit(t *testing.T) {
	var h hotel
	h = newHotel(t, migration.Each("raise", "room", func(_ context.Context, tx *store.Tx, key store.Key, r *room) error {
		if r.Floor == 0 {
			h.do(func(_ context.Context, live *store.Tx) { live.Put(key, &room{ID: r.ID, Floor: 7}) })
		}
		r.Floor++
		tx.Put(key, r)
		return nil
	}))
	key := wing.Child("room", h.build(1)[0])
	h.Advance(0)
	r, err := store.Read[room](t.Context(), h.Table, key)
	require.NoError(t, err)
	assert.Equal(t, 8, r.Floor)
}

func TestANewMigrationWaitsForOldCodeToStop(t *testing.T) {
	h := newHotel(t, migration.Each("count", "room", countRoom))
	deployed := clock.Clock{Service: h.Service.Name, Work: h.Service.Background, Settle: time.Minute}
	for i, state := range []string{clock.Waiting, clock.Running} {
		h.jumpTo(servicetest.Epoch.Add(time.Duration(i) * time.Minute))
		require.NoError(t, deployed.Tick(t.Context(), h.Table, clock.Request{}))
		assert.Equal(t, state, h.progress("count").State)
	}
}

func TestAFailingRowHoldsItsMigrationAndIsNamed(t *testing.T) {
	failure := errors.New("not now")
	h := newHotel(t, migration.Each("count", "room", func(ctx context.Context, tx *store.Tx, _ store.Key, r *room) error {
		if r.ID == "bkg-0003" && failure != nil {
			return failure
		}
		return count(ctx, tx, r.ID)
	}))
	h.build(6)
	require.ErrorContains(t, h.Tick(), "row wing#east room#bkg-0003: not now")
	assert.Equal(t, onceEach(numbered(3)), h.counts())

	failure = fault.Permanent("never")
	require.Error(t, h.Tick())
	assert.Equal(t, clock.Stopped, h.progress("count").State)
	assert.Contains(t, h.progress("count").Error, "never")

	failure = nil
	h.MigrateAgain()
	assert.Equal(t, clock.Done, h.progress("count").State)
}
