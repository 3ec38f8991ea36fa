package checks

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"orderflow/flow/event"
	"orderflow/flow/store"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/private"
	"orderflow/internal/runtime/runs"
)

const parallelStories = 4

// narrow examines each suspect, and returns those that wait for nothing.
func narrow(ctx context.Context, suspects []*suspect, examine func(context.Context, *suspect) error) ([]*suspect, error) {
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelStories)
	for _, s := range suspects {
		reads.Go(func() error { return examine(ctx, s) })
	}
	err := reads.Wait()
	return stillSuspect(suspects), err
}

func stillSuspect(suspects []*suspect) []*suspect {
	return slices.DeleteFunc(slices.Clone(suspects), func(s *suspect) bool { return s.waiting != "" })
}

// awaitEvents returns the suspects that have no event which may yet change the books: none is pending, parked or missing anywhere.
func (c *Checker) awaitEvents(ctx context.Context, suspects []*suspect) ([]*suspect, error) {
	suspects, err := narrow(ctx, suspects, func(ctx context.Context, s *suspect) (err error) {
		s.events, err = c.Ledger.Story(ctx, s.ID)
		return err
	})
	for _, subscriber := range c.Ledger.Subscribers() {
		if err == nil && !slices.Contains(c.Books.Bystanders, subscriber.Name) {
			err = c.awaitSubscriber(ctx, suspects, subscriber)
			suspects = stillSuspect(suspects)
		}
	}
	return suspects, err
}

// awaitSubscriber reads the subscriber's markers for all the suspects together.
func (c *Checker) awaitSubscriber(ctx context.Context, suspects []*suspect, subscriber manifest.Service) error {
	var ids []string
	var read []event.Envelope
	var owners []*suspect
	for _, s := range suspects {
		for _, e := range s.events {
			if subscriber.Reads(e.Type) {
				ids, read, owners = append(ids, e.ID), append(read, e), append(owners, s)
			}
		}
	}
	markers, err := c.Ledger.Markers(ctx, subscriber, ids)
	for i, marker := range markers {
		switch s, e := owners[i], read[i]; {
		case marker.Settled():
		case marker == nil && !c.Starts.Owed(subscriber.Name, e.Type, e.Time):
			s.notOwed = append(s.notOwed, subscriber.Name)
		case marker != nil && marker.State == consumer.Parked:
			s.waiting = "its books wait for " + e.Type + ", which is parked in " + subscriber.Name
		default:
			s.waiting = "its books wait for " + e.Type + " to take effect in " + subscriber.Name
		}
	}
	return err
}

// noteRuns looks for an unsettled run, whose steps can change the books with no event.
func (c *Checker) noteRuns(ctx context.Context, s *suspect) error {
	const afterAnyMachine = "\U0010FFFF"
	query := runs.Unsettled()
	query.From, query.To = store.Join(s.ID, ""), store.Join(s.ID, afterAnyMachine)
	for _, owner := range c.Ledger.Owners() {
		for _, err := range store.Inside(private.Key{}, c.Ledger.Table(owner)).Walk(ctx, query, 1) {
			s.running = true
			return err
		}
	}
	return nil
}

// noteNewEvents finds a story that has moved since its events were settled. The log only grows, so a count tells.
func (c *Checker) noteNewEvents(ctx context.Context, s *suspect) error {
	story, err := c.Ledger.Story(ctx, s.ID)
	if len(story) != len(s.events) {
		s.waiting = changing
	}
	return err
}
