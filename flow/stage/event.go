package stage

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"orderflow/flow/event"
	"orderflow/flow/store"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/eventlog"
	"orderflow/internal/runtime/layout"
)

// Event finds a published event by its ID, which may be as a person typed it. If there is none, the error is [ErrUnknownID].
// An ID holds the time when it was made, so this reads a few seconds of each log's index, however long the log is.
func (s *Stage) Event(ctx context.Context, typed string) (event.Envelope, error) {
	unknown := fmt.Errorf("no event in stage %s has the ID %q: %w", s.Name, typed, ErrUnknownID)
	id, err := uuid.Parse(strings.TrimSpace(typed))
	if err != nil || id.Version() != 7 {
		return event.Envelope{}, unknown
	}
	// An event has the time when its transaction began, which is in the same invocation.
	made := time.Unix(id.Time().UnixTime())
	query := eventlog.Between(made.Add(-consumer.FunctionTimeout), made.Add(time.Second))
	query.Partitions = []string{store.ManyShards.Of(layout.LogPartition, id.String())}

	publishers := s.ledger.Services(func(deployed manifest.Service) bool { return len(deployed.Publishes) > 0 })
	found := make(chan Logged, len(publishers))
	reads, reading := errgroup.WithContext(ctx)
	for _, publisher := range publishers {
		reads.Go(func() error {
			for logged, err := range s.newest(reading, publisher.Name, query, 0) {
				if err != nil {
					return err
				}
				if logged.ID == id.String() {
					found <- logged
					break
				}
			}
			return nil
		})
	}
	if err := reads.Wait(); err != nil {
		return event.Envelope{}, err
	}
	if len(found) == 0 {
		return event.Envelope{}, unknown
	}
	envelopes, err := s.Envelopes(ctx, []Logged{<-found})
	return envelopes[0], err
}
