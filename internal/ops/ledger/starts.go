package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"orderflow/flow/store"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/layout"
)

// Subscription is one service's interest in one type of event.
type Subscription struct {
	Subscriber string `json:"subscriber"`
	Type       string `json:"type"`
}

// Starts says when each deployed subscription began, or last resumed. One that is paused is left out.
type Starts map[Subscription]time.Time

// Owed reports whether a subscriber was listening when an event was published.
func (s Starts) Owed(subscriber, eventType string, published time.Time) bool {
	began, listening := s[Subscription{subscriber, eventType}]
	// New code can log a private event before its deploy has ended, and there is no earlier history of one.
	return listening && (!published.Before(began) || layout.IsPrivate(eventType))
}

// start is the row of a subscription. It outlasts the manifest's history, which keeps 100 versions.
type start struct {
	Subscription
	Began time.Time `json:"began"`
	AsOf  time.Time `json:"as_of"` // the Published time of the manifest entry that it was checked against
	// Stack is the Published time of the auditor's entry, which differs once the stack has been destroyed and deployed again.
	Stack time.Time `json:"stack,omitzero"`
}

const startKind = "start"

var startsKey = store.NewKey("subscriptions")

func (s Subscription) key() store.Key { return startsKey.Child(startKind, s.Subscriber, s.Type) }

// Starts returns when each subscription began. It writes nothing.
func (l *Ledger) Starts(ctx context.Context) (Starts, error) {
	starts, _, err := l.reckonStarts(ctx)
	return starts, err
}

// reckonStarts also returns the rows that are behind the manifest, with nil for one to delete.
func (l *Ledger) reckonStarts(ctx context.Context) (Starts, map[store.Key]*start, error) {
	rows, err := store.All[start](ctx, l.Own(), store.Children(startsKey, startKind))
	if err != nil {
		return nil, nil, err
	}
	stored := map[Subscription]*start{}
	for _, row := range rows {
		stored[row.Subscription] = row
	}
	starts, changes := Starts{}, map[store.Key]*start{}
	for _, service := range l.Subscribers() {
		var history []version
		for _, kind := range service.Subscribes {
			subscription := Subscription{service.Name, kind.Type}
			row := stored[subscription]
			if row == nil || row.AsOf.Before(service.Published) {
				if history == nil {
					if history, err = l.history(ctx, service); err != nil {
						return nil, nil, err
					}
				}
				at := began(history, kind.Type, row, l.own.Published)
				row = &start{subscription, at.UTC().Truncate(time.Millisecond), service.Published, l.own.Published}
				changes[subscription.key()] = row
			}
			starts[subscription] = row.Began
		}
	}
	for subscription, row := range stored {
		// A row that is newer than this ledger's manifest belongs to a deploy that it has not seen.
		service, err := l.Manifest.Service(subscription.Subscriber)
		if _, deployed := starts[subscription]; !deployed && (err != nil || !row.AsOf.After(service.Published)) {
			changes[subscription.key()] = nil
		}
	}
	l.followPauses(ctx, starts)
	return starts, changes, nil
}

// followPauses takes a subscriber whose table cannot be read to be listening, so that it hides nothing and holds up no other.
func (l *Ledger) followPauses(ctx context.Context, starts Starts) {
	for _, service := range l.Services(func(s manifest.Service) bool { return s.Pausable }) {
		pause, err := store.Read[layout.Pause](ctx, l.Table(service), layout.PauseKey)
		if err != nil || pause == nil {
			continue
		}
		for _, kind := range service.Subscribes {
			if subscription := (Subscription{service.Name, kind.Type}); pause.Paused {
				delete(starts, subscription)
			} else if pause.Since.After(starts[subscription]) {
				starts[subscription] = pause.Since
			}
		}
	}
}

// RecordStarts is Starts, and brings their rows up to date with the manifest.
func (l *Ledger) RecordStarts(ctx context.Context) (Starts, error) {
	starts, changes, err := l.reckonStarts(ctx)
	if err != nil {
		return nil, err
	}
	const perTransaction = 50
	for keys := range slices.Chunk(slices.Collect(maps.Keys(changes)), perTransaction) {
		err := l.Own().Run(ctx, func(_ context.Context, tx *store.Tx) error {
			for _, key := range keys {
				if row := changes[key]; row != nil {
					tx.Put(key, row)
				} else {
					tx.Delete(key)
				}
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("record when subscriptions began: %w", err)
		}
	}
	return starts, nil
}

// version is a service's manifest entry as one deploy left it.
type version struct {
	manifest.Service
	first bool
}

// began finds the deploy since which a type has been read without a break. History is newest first.
func began(history []version, eventType string, known *start, stack time.Time) (at time.Time) {
	for _, v := range history {
		if !v.Reads(eventType) {
			return at
		}
		// An entry that is newer than the row is of a service that was put back, unless the whole stack is new.
		// A destroy takes the history with the queues, and what those held is still owed.
		if at = v.Published; v.first && (known == nil || known.AsOf.Before(at) && known.Stack.Equal(stack)) {
			return at
		}
	}
	if known != nil && known.Began.Before(at) {
		return known.Began
	}
	return at
}

// history lists a service's entry, and then the earlier ones that Parameter Store still has.
func (l *Ledger) history(ctx context.Context, service manifest.Service) ([]version, error) {
	name := manifest.ServiceParameter(l.Manifest.App, l.Manifest.Stage, service.Name)
	var all []types.ParameterHistory
	for pages := ssm.NewGetParameterHistoryPaginator(l.ssm, &ssm.GetParameterHistoryInput{Name: &name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("read the history of %s: %w", name, err)
		}
		all = append(all, page.Parameters...)
	}
	slices.SortFunc(all, func(a, b types.ParameterHistory) int { return int(b.Version - a.Version) })
	history := []version{{Service: service}}
	for _, parameter := range all {
		v := version{manifest.Service{Published: aws.ToTime(parameter.LastModifiedDate)}, parameter.Version == 1}
		if err := json.Unmarshal([]byte(aws.ToString(parameter.Value)), &v.Service); err != nil {
			return nil, fmt.Errorf("read version %d of %s: %w", parameter.Version, name, err)
		}
		if !v.Published.After(service.Published) {
			history = append(history, v)
		}
	}
	return history, nil
}
