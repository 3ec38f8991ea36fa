package e2e

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/servicetest/faultproxy"
)

// streamFaults repeats some of the batches that Lambda reads for the relay, and holds some back with all behind them.
type streamFaults struct {
	rate float64

	mu                sync.Mutex
	random            *rand.Rand
	repeated, delayed int
}

func (w *world) faultStreams(seed uint64, rate float64) *streamFaults {
	s := &streamFaults{rate: rate, random: rand.New(rand.NewPCG(seed, 3))}
	proxy := faultproxy.New(try(w.stack.DatabaseEndpoint()).must(w))
	proxy.Watch(func(faultproxy.Call) {})
	proxy.Inject(func(faultproxy.Call) faultproxy.Fault { return s.fault })
	require.NoError(w.t, w.stack.ReadStreamsThrough(proxy.URL))
	w.t.Cleanup(func() {
		assert.NoError(w.t, w.stack.ReadStreamsThrough(""))
		proxy.Close()
	})
	return s
}

// fault reads first, since only a batch with an event in it reaches the relay.
func (s *streamFaults) fault(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
	reply := forward(call)
	if reply == nil || !bytes.Contains(reply.Body, []byte(`"envelope"`)) {
		return reply
	}
	return s.choose()(call, func(faultproxy.Call) *faultproxy.Reply { return reply })
}

func (s *streamFaults) choose() faultproxy.Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch chance := s.random.Float64(); {
	case chance < s.rate:
		s.repeated++
		return faultproxy.RepeatRecords
	case chance < 2*s.rate:
		s.delayed++
		return faultproxy.Delay(time.Duration(s.random.Int64N(int64(3 * time.Second))))
	}
	return faultproxy.Pass
}

func (s *streamFaults) counts() (repeated, delayed int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repeated, s.delayed
}
