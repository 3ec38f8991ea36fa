package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/internal/dev/systemtest"
	"orderflow/shop"
	"orderflow/shop/client"
)

// patience limits each wait. It is only there to end a test that has failed: no test is timed.
const patience = 7 * time.Minute

// world is the stack as one test sees it. Each test makes its own people and restaurants, and asserts only on those.
type world struct {
	deployment
	t       *testing.T
	sharing bool
	env     []string // for its commands
	public  client.Client
	admin   person
}

// together begins a test that shares a stack with others.
func together(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, stacks.take(t, 1).start)
	w.sharing = true
	return w
}

// alone begins a test that would disturb others on its stack.
// A subtest calls it too, to get a world that reports to the subtest.
func alone(t *testing.T) *world {
	t.Helper()
	return newWorld(t, stacks.take(t, seats).start)
}

// beforehand begins a test that changes this process, or uses stacktest. Go runs such tests one by one, before all others.
func beforehand(t *testing.T) *world {
	t.Helper()
	return newWorld(t, systemtest.Shared)
}

// apart begins a test on an empty stack of its own, which ends with it.
func apart(t *testing.T, plan systemtest.Plan) *world {
	t.Helper()
	w := newWorld(t, starting(plan))
	t.Cleanup(func() { require.NoError(t, w.system.Stop()) })
	return w
}

// freshStacks gives each its own home, since the one before still runs when -count repeats a test.
var freshStacks atomic.Int64

// afresh begins a test on an empty stack, which other tests then get.
func afresh(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := newWorld(t, starting(plan(fmt.Sprint("e2e-afresh", freshStacks.Add(1)), "")))
	t.Cleanup(func() { stacks.add(w.system) })
	return w
}

func starting(plan systemtest.Plan) func() (*systemtest.System, error) {
	return func() (*systemtest.System, error) { return systemtest.Start(context.Background(), plan) }
}

func newWorld(t *testing.T, start func() (*systemtest.System, error)) *world {
	t.Helper()
	d := deploymentOf(systemtest.Begin(t, start))
	w := &world{deployment: d, t: t, public: client.Client{BaseURL: d.stack.APIURL, Patience: patience}}
	w.admin = w.newPerson("adm", auth.RoleAdmin)
	return w
}

// person is someone who is signed in.
type person struct {
	client.Client
	auth.Identity
}

func newID(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:12]) }

func (w *world) newCustomer() person { return w.newPerson("cus") }

func (w *world) newCourier() person { return w.newPerson("cou", shop.RoleCourier) }

func (w *world) newPerson(prefix string, roles ...string) person {
	id := newID(prefix)
	return w.signIn(auth.Identity{Subject: id, Email: id + "@example.com", Groups: roles})
}

func (w *world) signIn(identity auth.Identity) person {
	w.t.Helper()
	token, err := w.stack.Token(identity, 24*time.Hour)
	require.NoError(w.t, err)
	return person{w.public.As(token), identity}
}

// ctx is for one call or one wait.
func (w *world) ctx() context.Context {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	w.t.Cleanup(cancel)
	return ctx
}

// result is what a call returned: try(call()).must(w) is its value, and ends the test if it failed.
type result[T any] struct {
	value T
	err   error
}

func try[T any](value T, err error) result[T] { return result[T]{value, err} }

func (r result[T]) must(w *world) T {
	w.t.Helper()
	require.NoError(w.t, r.err)
	return r.value
}

// refused ends the test unless the API refused with a status.
func (r result[T]) refused(w *world, status int) api.Problem {
	w.t.Helper()
	var p *api.Problem
	require.ErrorAs(w.t, r.err, &p, "got %+v", r.value)
	require.Equal(w.t, status, p.Status, r.err)
	return *p
}

// eventually reads until done is satisfied. A 404 counts as "not yet".
func eventually[T any](w *world, read func(context.Context) (T, error), done func(T) bool) T {
	w.t.Helper()
	return try(client.Await(w.ctx(), read, done)).must(w)
}

// atOnce makes n calls at the same moment. They must not end the test: look at the results instead.
func atOnce[T any](n int, call func(i int) (T, error)) []result[T] {
	results, start := make([]result[T], n), make(chan struct{})
	var calls sync.WaitGroup
	for i := range results {
		calls.Go(func() {
			<-start
			results[i] = try(call(i))
		})
	}
	close(start)
	calls.Wait()
	return results
}
