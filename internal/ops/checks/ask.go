package checks

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"orderflow/flow/books"
	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/statement"
)

// A statement is safe to repeat, so it is asked for again after a passing fault.
const (
	attempts    = 3
	callTimeout = consumer.FunctionTimeout + 15*time.Second
)

// stated is what the services say of one story.
type stated struct {
	facts map[string]statement.Facts // by service, less those that did not answer
	busy  bool                       // a service that did not answer may have work under way
}

// BooksOf names a service's statement, among what an audit could not see.
func BooksOf(service string) string { return "the books of " + service }

// look asks every service at once.
func (c *Checker) look(ctx context.Context, stories []ledger.Story, skim bool, result *ledger.Comparison) []stated {
	all, request := make([]stated, len(stories)), statement.Request{IDs: make([]string, len(stories)), Skim: skim}
	for i, story := range stories {
		all[i].facts, request.IDs[i] = map[string]statement.Facts{}, story.ID
	}
	var mu sync.Mutex
	var calls sync.WaitGroup
	for _, service := range c.services(c.Books.Stating) {
		calls.Go(func() {
			facts, err := c.state(ctx, service, request)
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				result.Unseen = append(result.Unseen, ledger.Unseen{What: BooksOf(service.Name), Error: err.Error()})
			}
			for i := range all {
				if err == nil {
					all[i].facts[service.Name] = facts[i]
				} else if slices.Contains(c.Books.Working, service.Name) {
					all[i].busy = true
				}
			}
		})
	}
	calls.Wait()
	return all
}

func (c *Checker) state(ctx context.Context, service manifest.Service, request statement.Request) (facts []statement.Facts, err error) {
	if err := c.ask(ctx, service, statement.StepState, request, &facts); err != nil {
		return nil, err
	}
	if len(facts) != len(request.IDs) {
		return nil, fmt.Errorf("it answered for %d of %d IDs", len(facts), len(request.IDs))
	}
	for _, check := range c.Books.Checks {
		for _, fact := range check.Facts() {
			if owner, name := statement.Split(fact); owner == service.Name && facts[0][name] == nil {
				return nil, fmt.Errorf("it does not state %s, as can happen during a deploy", name)
			}
		}
	}
	return facts, nil
}

func (c *Checker) ask(ctx context.Context, service manifest.Service, step string, input, result any) error {
	if err := c.silent(service.Name, nil); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		call, cancel := context.WithTimeout(ctx, callTimeout)
		err := c.Call(service)(call, step, input, result)
		timedOut := call.Err() != nil
		cancel()
		if err == nil || attempt == attempts || timedOut || fault.IsPermanent(err) || ledger.Sleep(ctx, c.Pause/4) != nil {
			return c.silent(service.Name, err)
		}
	}
}

// silent keeps a service's first failure, so that a run does not wait for it again and again.
func (c *Checker) silent(service string, failure error) error {
	if failure != nil {
		c.failures.LoadOrStore(service, failure)
	}
	kept, _ := c.failures.Load(service)
	err, _ := kept.(error)
	return err
}

// Strays yields, a page at a time, the IDs from a window that a service lists, and of which the log may know nothing.
func (c *Checker) Strays(ctx context.Context, name string, since, until time.Time) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		service, err := c.Ledger.Manifest.Service(name)
		for window := (books.Window{Since: since, Until: until}); ; {
			var page store.Page[string]
			if err == nil {
				err = c.ask(ctx, service, statement.StepStrays, window, &page)
			}
			if window.Cursor = page.NextCursor; !yield(page.Items, err) || err != nil || window.Cursor == "" {
				return
			}
		}
	}
}
