package function

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastMemoryLimit is more than an ordinary invocation ever reaches.
	leastMemoryLimit = 17 << 20
	// runtimeMemory is about what the runtime takes for itself.
	runtimeMemory = 4 << 20
)

// fitMemory has Go reuse or give back what a large invocation left behind before it asks for more. The soft limit
// follows what is in use after each collection, so a handler that needs much is not made to collect without end.
func fitMemory(inUse uint64) {
	debug.SetMemoryLimit(max(leastMemoryLimit, 2*int64(inUse)+runtimeMemory))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		used := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
		metrics.Read(used)
		fitMemory(used[0].Value.Uint64() + used[1].Value.Uint64()/2) // a stack leaves no garbage
	}, struct{}{})
}
