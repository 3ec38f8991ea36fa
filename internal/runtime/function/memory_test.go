package function

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheMemoryLimitFollowsWhatIsInUse(t *testing.T) {
	becomes := func(holds func(limit int64) bool) {
		t.Helper()
		require.Eventually(t, func() bool {
			runtime.GC()
			return holds(debug.SetMemoryLimit(-1))
		}, time.Minute, time.Millisecond)
	}
	fitMemory(0)
	held := make([]byte, 64<<20)
	becomes(func(limit int64) bool { return limit > 2*64<<20 })
	runtime.KeepAlive(held)
	becomes(func(limit int64) bool { return limit == leastMemoryLimit })
}
