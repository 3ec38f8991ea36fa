package clock_test

import (
	"context"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/store"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // several tests wait for a stint to end
	m.Run()
}

// hotel is a service whose handlers count their effects in rows, so that one which commits twice shows.
type hotel struct {
	*servicetest.Harness
	t *testing.T
}

func newHotel(t *testing.T, work ...service.Work) hotel {
	t.Helper()
	t.Parallel()
	return hotel{servicetest.NewStopped(t, service.Definition{
		Name: "rooms", Never: store.Adds | store.Deletes, Indexes: []string{"floors"}, Background: work,
	}), t}
}

type tally struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

var tallies = store.NewKey("tallies")

func count(ctx context.Context, tx *store.Tx, name string) error {
	return store.Update(ctx, tx, tallies.Child("tally", name), func(t *tally) error {
		t.Name, t.Count = name, t.Count+1
		return nil
	})
}

func (h hotel) counts() map[string]int {
	h.t.Helper()
	rows, err := store.All[tally](h.t.Context(), h.Table, store.Children(tallies, "tally"))
	require.NoError(h.t, err)
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.Name] = row.Count
	}
	return counts
}

func onceEach(names []string) map[string]int {
	counts := map[string]int{}
	for _, name := range names {
		counts[name] = 1
	}
	return counts
}

func (h hotel) do(work func(context.Context, *store.Tx)) {
	h.t.Helper()
	require.NoError(h.t, h.Table.Run(h.t.Context(), func(ctx context.Context, tx *store.Tx) error {
		work(ctx, tx)
		return nil
	}))
}

func (h hotel) forEach(names []string, work func(context.Context, *store.Tx, string)) {
	h.t.Helper()
	for few := range slices.Chunk(names, 100) {
		h.do(func(ctx context.Context, tx *store.Tx) {
			for _, name := range few {
				work(ctx, tx, name)
			}
		})
	}
}

func (h hotel) jumpTo(at time.Time) { h.SetClock(func() time.Time { return at }) }

func (h hotel) rowsOf(kind string) int {
	return len(slices.DeleteFunc(h.Rows(), func(row map[string]any) bool { return row["sk"] != kind }))
}

// tickKilledAt ends a tick as a kill would: its nth write takes effect, and then nothing that it sends arrives.
// It reports whether the tick got that far.
func (h hotel) tickKilledAt(proxy *faultproxy.Proxy, n int) (killed bool) {
	ctx, kill := context.WithCancel(h.t.Context())
	defer kill()
	proxy.Inject(func(call faultproxy.Call) faultproxy.Fault {
		if n <= 0 {
			return func(faultproxy.Call, func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply { return nil }
		}
		if !strings.Contains(call.Action, "Write") && call.Action != "PutItem" {
			return nil
		}
		if n--; n > 0 {
			return nil
		}
		return func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
			defer kill()
			return faultproxy.LoseReply(call, forward)
		}
	})
	defer proxy.Inject(nil)
	err := h.TickIn(ctx)
	if killed = ctx.Err() != nil; !killed {
		require.NoError(h.t, err)
	}
	h.ExpireLeases()
	return killed
}

// tickThroughKills kills each tick a write later than the last, until one gets to its end.
func (h hotel) tickThroughKills() (kills int) {
	proxy := servicetest.Intercept(h.t, h.Table)
	for h.tickKilledAt(proxy, kills+1) {
		kills++
	}
	return kills
}
