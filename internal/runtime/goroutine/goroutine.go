// Package goroutine is for goroutines that go on to call AWS.
package goroutine

// GrowStack makes room at once for the SDK's deep calls. Go would double the stack several times on the way down,
// and copy every frame each time, which took a sixth of a batch's CPU.
//
//go:noinline
func GrowStack() {
	var room [20 << 10]byte
	keep(room[:])
}

//go:noinline
func keep([]byte) {}
