package stage

import (
	"context"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/flow/event"
	"orderflow/flow/store"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/contract"
	"orderflow/internal/runtime/eventlog"
	"orderflow/internal/runtime/layout"
)

// Logged is what a log's index knows of an event. [Stage.Envelopes] reads the rest.
type Logged struct {
	ID, Type string
	Time     time.Time

	entry ledger.Event
}

// Events lists what a service published from one time up to another, newest first. It reads only the log's index.
func (s *Stage) Events(ctx context.Context, service string, since, until time.Time) iter.Seq2[Logged, error] {
	return s.newest(ctx, service, eventlog.Between(since, until), 0)
}

func (s *Stage) newest(ctx context.Context, service string, query store.Query, pageSize int) iter.Seq2[Logged, error] {
	return func(yield func(Logged, error) bool) {
		deployed, err := s.ledger.Manifest.Service(service)
		if err != nil {
			yield(Logged{}, err)
			return
		}
		for entry, err := range s.ledger.Newest(ctx, deployed, query, pageSize) {
			if !layout.IsPrivate(entry.Type) && (!yield(Logged{entry.ID, entry.Type, entry.Time, entry}, err) || err != nil) {
				return
			}
		}
	}
}

// Latest lists the n newest events of all the services, newest first.
func (s *Stage) Latest(ctx context.Context, n int) ([]Logged, error) {
	if n < 1 {
		return nil, nil
	}
	publishers := s.ledger.Services(func(deployed manifest.Service) bool { return len(deployed.Publishes) > 0 })
	found, all := make([][]Logged, len(publishers)), eventlog.Between(time.Unix(0, 0), s.ledger.Now().Add(time.Hour))
	reads, ctx := errgroup.WithContext(ctx)
	for i, publisher := range publishers {
		reads.Go(func() error {
			for logged, err := range s.newest(ctx, publisher.Name, all, n) {
				if found[i] = append(found[i], logged); err != nil || len(found[i]) == n {
					return err
				}
			}
			return nil
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	latest := slices.Concat(found...)
	slices.SortStableFunc(latest, func(a, b Logged) int { return b.Time.Compare(a.Time) })
	return latest[:min(n, len(latest))], nil
}

// Envelopes reads each event whole. Of one that is damaged it gives what can be read; the audit reports it.
func (s *Stage) Envelopes(ctx context.Context, logged []Logged) ([]event.Envelope, error) {
	const batch = 100
	envelopes := make([]event.Envelope, len(logged))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(8)
	for from := 0; from < len(logged); from += batch {
		reads.Go(func() error {
			var entries []ledger.Event
			for _, one := range logged[from:min(from+batch, len(logged))] {
				entries = append(entries, one.entry)
			}
			texts, err := ledger.Remaining(ctx, entries)
			for i, text := range texts {
				envelopes[from+i], _ = contract.Parse([]byte(text))
			}
			return err
		})
	}
	return envelopes, reads.Wait()
}
