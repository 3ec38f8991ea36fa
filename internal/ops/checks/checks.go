// Package checks compares what a stage's services state of each correlation ID, by the checks that its deploy recorded.
//
// Services are read at different moments, while events and workflows move them. So a difference counts only if it is
// seen twice with the same values, and between the two looks every event of its story had taken effect or been
// discarded, and none was added. A story that agrees at the first look costs nothing more.
package checks

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"orderflow/flow/event"
	"orderflow/flow/workflow"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
)

// pause is the time between two looks, in which an unsettled run reaches the ledger's index.
const pause = 2 * time.Second

// Checker checks one stage, for one run of an audit. It is safe for concurrent use.
type Checker struct {
	Ledger *ledger.Ledger
	Starts ledger.Starts
	Books  manifest.Books
	Call   func(manifest.Service) workflow.Caller
	Pause  time.Duration
	// Skim lets the first look read rows that are a moment old. The second never does.
	Skim bool

	failures sync.Map // by service
}

// New checks a stage as it is deployed. With an error, the checker has no checks, but can still Sift.
func New(l *ledger.Ledger, starts ledger.Starts) (*Checker, error) {
	recorded, err := l.Manifest.Books()
	client := lambda.NewFromConfig(l.AWS)
	call := func(s manifest.Service) workflow.Caller { return workflow.Steps(client, s.Function) }
	return &Checker{Ledger: l, Starts: starts, Books: recorded, Call: call, Pause: pause}, err
}

// suspect is a story whose books differed at the first look.
type suspect struct {
	ledger.Story
	first   verdict
	events  []event.Envelope // its log, when all of it was settled
	notOwed []string         // the services that began to listen after some of them
	waiting string           // why it cannot be judged yet
	running bool             // it has an unsettled run
}

// Compare checks up to statement.Batch stories.
func (c *Checker) Compare(ctx context.Context, stories []ledger.Story) (result ledger.Comparison, err error) {
	if len(c.Books.Checks) == 0 || len(stories) == 0 {
		return result, nil
	}
	var suspects []*suspect
	for i, stated := range c.look(ctx, stories, c.Skim, &result) {
		first := c.judge(stories[i].ID, stated, nil)
		if len(first.mismatched) > 0 {
			suspects = append(suspects, &suspect{Story: stories[i], first: first})
		} else {
			first.listUnderWay(stories[i], "", &result)
		}
	}
	left, err := c.awaitEvents(ctx, suspects)
	if err == nil && len(left) > 0 {
		err = c.lookAgain(ctx, left, &result)
	}
	for _, s := range suspects {
		s.first.listUnderWay(s.Story, s.waiting, &result)
	}
	return result, err
}

func (c *Checker) lookAgain(ctx context.Context, suspects []*suspect, result *ledger.Comparison) error {
	if err := ledger.Sleep(ctx, c.Pause); err != nil {
		return err
	}
	if _, err := narrow(ctx, suspects, c.noteRuns); err != nil {
		return err
	}
	stories := make([]ledger.Story, len(suspects))
	for i, s := range suspects {
		stories[i] = s.Story
	}
	second := c.look(ctx, stories, false, result)
	if _, err := narrow(ctx, suspects, c.noteNewEvents); err != nil {
		return err
	}
	for i, s := range suspects {
		if s.waiting != "" {
			continue
		}
		second[i].busy = second[i].busy || s.running || s.first.busy
		for _, mismatch := range c.judge(s.ID, second[i], s.notOwed).mismatched {
			if slices.Contains(s.first.mismatched, mismatch) {
				result.Mismatched = append(result.Mismatched, mismatch)
			} else {
				s.waiting = changing
			}
		}
		if s.running {
			s.waiting = "a workflow of it is not settled"
		}
	}
	return nil
}

const changing = "its books changed while they were read"

func (c *Checker) services(names []string) []manifest.Service {
	return c.Ledger.Services(func(s manifest.Service) bool { return slices.Contains(names, s.Name) })
}
