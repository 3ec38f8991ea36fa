package dlq

import (
	"context"
	"slices"
	"time"

	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/consumer"
)

// Fate is what has become of a message that was sent again. Its state is Pending while it is under way,
// Done if it took effect, and Parked if it came back. For one of the relay's, it is that of the subscriber furthest behind.
type Fate struct {
	Service, ID, Type string
	Verdict
}

// Sent lists the messages that a redrive or an undiscard sent, each once, as under way.
func (r Report) Sent() (sent []Fate) {
	seen := map[string]bool{}
	for _, result := range r.Items {
		if (result.Outcome == Redriven || result.Outcome == Undiscarded) && !seen[result.ID] {
			seen[result.ID] = true
			sent = append(sent, Fate{r.Service, result.ID, result.Type, Verdict{State: ledger.Pending}})
		}
	}
	return sent
}

// UnderWay says that the message has neither taken effect nor come back.
func (f Fate) UnderWay() bool { return f.State == ledger.Pending }

var furthestBehindLast = []ledger.State{"", ledger.Discarded, ledger.Done, ledger.Pending, ledger.Parked}

// Follow brings fates up to date. It reads only markers, so it hides no message.
func Follow(ctx context.Context, l *ledger.Ledger, fates []Fate) error {
	verdicts := make([]Verdict, len(fates))
	for _, subscriber := range l.Subscribers() {
		var places []int
		var ids []string
		for i, fate := range fates {
			if owes(fate.Service, subscriber, fate.Type) {
				places, ids = append(places, i), append(ids, fate.ID)
			}
		}
		markers, err := l.Markers(ctx, subscriber, ids)
		if err != nil {
			return err
		}
		for n, marker := range markers {
			if marker == nil {
				marker = &consumer.Marker{State: consumer.Pending}
			}
			own := verdictOf(subscriber.Name, ledger.State(marker.State), marker)
			if so := &verdicts[places[n]]; slices.Index(furthestBehindLast, own.State) > slices.Index(furthestBehindLast, so.State) {
				*so = own
			}
		}
	}
	for i, verdict := range verdicts {
		if fates[i].Verdict = verdict; verdict.State == "" {
			fates[i].State = ledger.Done // no subscriber is owed it
		}
	}
	return nil
}

// Await follows fates until none is under way, or its patience ends.
func Await(ctx context.Context, l *ledger.Ledger, fates []Fate, patience time.Duration) error {
	for giveUp, pause := time.Now().Add(patience), 100*time.Millisecond; ; pause = min(2*pause, time.Second) {
		if err := Follow(ctx, l, fates); err != nil || !slices.ContainsFunc(fates, Fate.UnderWay) || time.Now().After(giveUp) {
			return err
		}
		if err := ledger.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}
