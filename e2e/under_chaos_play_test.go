package e2e

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"orderflow/localstack"
)

// heldForDeploy is how many orders wait for the deploy once they are placed, so that however long it takes some span it.
const heldForDeploy = 8

// played is how the people of a run fared.
type played struct {
	failures []string
	atDeploy int // orders that were under way
}

// play places and plays all of a run's orders, and deploys half way.
func (t *town) play(storm *storm, deployed localstack.Options) (p played) {
	random := rand.New(rand.NewPCG(*chaosSeed, 1))
	var plays sync.WaitGroup
	var mu sync.Mutex
	places, shipped, half := make(chan struct{}, max(*chaosUnderWay, heldForDeploy+1)), make(chan struct{}), *chaosOrders/2
	release := sync.OnceFunc(func() { close(shipped) })
	for i, s := range deal(random, *chaosOrders) {
		if half-heldForDeploy < i && i <= half {
			s.acts = then([]act{func(*cast, context.Context) error { <-shipped; return nil }}, s.acts...)
		}
		play := t.prepare(random, s, storm)
		places <- struct{}{}
		plays.Go(func() {
			if err := play(); err != nil {
				t.w.t.Error(err)
				mu.Lock()
				defer mu.Unlock()
				p.failures = append(p.failures, err.Error())
			}
			<-places
		})
		if i == half {
			plays.Go(func() {
				defer release()
				t.w.deploy(deployed, func() { p.atDeploy = len(places); release() })
			})
		}
		if (i+1)%100 == 0 {
			t.w.t.Logf("%s: %d orders have begun, and %d are under way", time.Now().Format(time.TimeOnly), i+1, len(places))
		}
		t.pace()
	}
	plays.Wait()
	return p
}

// pace holds the next order back the longer, the slower the stack answers. Orders that came faster than
// the machine can take them would only make functions time out.
func (t *town) pace() {
	began := time.Now()
	if response, err := (&http.Client{Transport: t.transport, Timeout: time.Minute}).Get(t.w.stack.APIURL + "/unknown"); err == nil {
		_ = response.Body.Close()
	}
	time.Sleep(min(50*time.Millisecond+4*time.Since(began), 20*time.Second))
}

// deal shuffles whole packs, so that a short run has every script too.
func deal(random *rand.Rand, n int) (hand []script) {
	var pack []script
	for _, s := range scripts {
		pack = append(pack, slices.Repeat([]script{s}, s.weight)...)
	}
	for len(hand) < n {
		random.Shuffle(len(pack), func(i, j int) { pack[i], pack[j] = pack[j], pack[i] })
		hand = append(hand, pack...)
	}
	return hand[:n]
}
