package dlq

import (
	"cmp"
	"context"
	"slices"
	"time"

	"orderflow/internal/dev/human"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/consumer"
)

// Index says which events are in the DLQs. Markers alone cannot: neither EventBridge, the relay nor
// a queue's redrive policy writes one, and an entry can expire while its marker stays.
// A nil Index knows of no DLQ.
type Index struct {
	Queues  []Contents
	taken   time.Time
	entries map[place]*Entry
	whole   map[string]bool
	// Unseen has each DLQ that could not be read whole.
	Unseen []ledger.Unseen
}

type place struct{ service, eventID string }

// NewIndex reads the DLQs of some subscribers, and the relay's. With an error, it still has those that it could read.
func NewIndex(ctx context.Context, l *ledger.Ledger, subscribers []manifest.Service) (*Index, error) {
	index := &Index{taken: l.Now(), entries: map[place]*Entry{}, whole: map[string]bool{}}
	var errs []error
	index.Queues, errs = lookAt(ctx, l, slices.DeleteFunc(owners(l), func(owner manifest.Service) bool {
		return owner.Name != ledger.Relay && !slices.ContainsFunc(subscribers, func(s manifest.Service) bool { return s.Name == owner.Name })
	}))
	for i, queue := range index.Queues {
		why := ""
		if hidden := queue.Unseen + queue.Elsewhere; errs[i] != nil {
			why = errs[i].Error()
		} else if hidden > 0 {
			why = "about " + human.Counted(hidden, "message") + " could not be read: another reader holds them, or they are too many for one look"
		}
		if index.whole[queue.Service] = why == ""; why != "" {
			index.Unseen = append(index.Unseen, ledger.Unseen{What: "the DLQ of " + queue.Service, Error: why})
		}
		for _, entry := range queue.Items {
			index.entries[place{queue.Service, entry.ID}] = entry
		}
	}
	return index, cmp.Or(errs...)
}

// Whole reports whether the index has all that can be parked for a subscriber.
func (x *Index) Whole(subscriber string) bool { return x.whole[subscriber] && x.whole[ledger.Relay] }

// Verdict is the state of one event at one subscriber.
type Verdict struct {
	State    ledger.State `json:"state"`
	DLQ      string       `json:"dlq,omitempty"` // the service in whose DLQ it is parked
	Error    string       `json:"error,omitempty"`
	Attempts int          `json:"attempts,omitempty"`
}

func verdictOf(subscriber string, state ledger.State, marker *consumer.Marker) Verdict {
	verdict := Verdict{State: state}
	if marker != nil {
		verdict.Error, verdict.Attempts = marker.Error, marker.EarlierAttempts+marker.Attempts
	}
	if state == ledger.Parked {
		verdict.DLQ = subscriber
	}
	return verdict
}

// Judge is ledger.Judge, corrected by what the DLQs hold.
func (x *Index) Judge(subscriber, eventID string, published time.Time, marker *consumer.Marker, overdue time.Time) Verdict {
	verdict := verdictOf(subscriber, ledger.Judge(published, marker, overdue), marker)
	if x == nil || marker.Settled() {
		return verdict
	}
	for _, service := range []string{subscriber, ledger.Relay} {
		if entry := x.entries[place{service, eventID}]; entry != nil {
			return Verdict{ledger.Parked, service, entry.Error, entry.Attempts}
		}
	}
	// A message is parked before it is marked, so this one has expired or was purged. Only the log has it now.
	if verdict.State == ledger.Parked && x.whole[subscriber] && marker.At.Before(x.taken) {
		verdict.State, verdict.DLQ = ledger.Missing, ""
	}
	return verdict
}
