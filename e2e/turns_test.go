package e2e

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"sync"
	"testing"

	"orderflow/internal/dev/systemtest"
)

// seats is how many tests share a stack at once. They mostly wait, so it is more than there are processors.
const seats = 8

// lane is a stack, and how many of its seats are taken.
type lane struct {
	start func() (*systemtest.System, error)
	taken int
}

// turns shares stacks out among tests. Those that need a whole one go first, in the order of their declarations.
// Which stack a test gets depends on timing, so none may rely on what another has left.
type turns struct {
	changed *sync.Cond
	lanes   []*lane
	waiting []*testing.T
	seated  map[string]*lane // by the test's name
}

var stacks = turns{changed: sync.NewCond(new(sync.Mutex)), lanes: []*lane{{start: systemtest.Shared}}, seated: map[string]*lane{}}

func (s *turns) change(apply func()) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	apply()
	s.changed.Broadcast()
}

// take makes a test parallel, and waits until it can have some of a stack's seats. A subtest stays with its parent.
func (s *turns) take(t *testing.T, wanted int) (at *lane) {
	s.change(func() {
		for name := path.Dir(t.Name()); at == nil && name != "."; name = path.Dir(name) {
			at = s.seated[name]
		}
		if at == nil && wanted == seats {
			s.waiting = append(s.waiting, t)
		}
	})
	if at == nil || wanted < seats {
		t.Parallel()
	}
	if at != nil {
		return at
	}
	s.change(func() {
		for {
			at = slices.MinFunc(s.lanes, func(a, b *lane) int { return cmp.Compare(a.taken, b.taken) })
			if at.taken+wanted <= seats && (len(s.waiting) == 0 || s.waiting[0] == t) {
				break
			}
			s.changed.Wait()
		}
		s.waiting = s.waiting[min(1, len(s.waiting)):]
		at.taken, s.seated[t.Name()] = at.taken+wanted, at
	})
	t.Cleanup(func() {
		s.change(func() {
			at.taken -= wanted
			delete(s.seated, t.Name())
		})
	})
	return at
}

// add lets other tests use a stack, until stop.
func (s *turns) add(system *systemtest.System) {
	s.change(func() {
		s.lanes = append(s.lanes, &lane{start: func() (*systemtest.System, error) { return system, nil }})
	})
}

// stop ends the stacks that were added.
func (s *turns) stop() (err error) {
	for _, added := range s.lanes[1:] {
		system, _ := added.start() // it has started
		err = errors.Join(err, system.Stop())
	}
	return err
}
