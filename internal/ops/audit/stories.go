package audit

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/flow/store"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/layout"
)

const (
	storyPartition      = "story"
	parallelComparisons = 4
	// remembered bounds what a run keeps of the stories and subjects that it has met. Past that it checks some twice.
	remembered = 100_000
)

// openStory is the row of a story whose books did not agree, or could not yet be compared.
type openStory struct {
	ID     string    `json:"id"`
	Latest time.Time `json:"latest"`
}

// Key addresses the row.
func (s openStory) Key() store.Key { return store.NewKey("open-story", s.ID) }

// Entries lists it in the unresolved set.
func (s openStory) Entries() []store.Entry {
	return []store.Entry{{Index: layout.LedgerIndex, Partition: storyPartition, Sort: store.Join(store.Time(s.Latest), s.ID)}}
}

// review checks the sequences and the stories of some events. It reports whether the scheduled audit may pass them.
func (a *audit) review(ctx context.Context, events []ledger.Event) bool {
	var stories []*openStory
	met := map[string]bool{}
	for _, event := range slices.Backward(events) {
		// The story of a private event may be no correlation ID, but the name of a schedule.
		if id := event.Story(); !met[id] && !layout.IsPrivate(id) {
			met[id], stories = true, append(stories, &openStory{id, event.Time})
		}
	}
	var numbered, compared bool
	together(ctx,
		func(ctx context.Context) { numbered = a.checkSequences(ctx, events) },
		func(ctx context.Context) { compared = a.compare(ctx, a.comparable(stories), false) })
	a.record(func(r *Report) {
		if r.Checked += len(events); a.Progress != nil {
			a.Progress(r.Checked)
		}
	})
	return numbered && compared
}

// await notes a delivery that is reported as pending, parked or missing. No difference in its story's books could count yet.
// The scheduled audit compares them all the same, since it must keep the stories that it has not proved.
func (a *audit) await(d ledger.Delivery) {
	if a.scheduled || slices.Contains(a.checker.Books.Bystanders, d.Subscriber) {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.awaiting) > remembered {
		clear(a.awaiting)
	}
	a.awaiting[d.Story] = true
}

// comparable leaves out the stories that await a delivery. After an outage those are thousands, and each would cost some 30 reads.
func (a *audit) comparable(stories []*openStory) []*openStory {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(stories, func(story *openStory) bool { return a.awaiting[story.ID] })
}

// compare checks the books of the stories that the run has not met. It reports whether each is now proved or kept.
func (a *audit) compare(ctx context.Context, stories []*openStory, kept bool) bool {
	if len(a.compared) > remembered {
		clear(a.compared)
	}
	var fresh []ledger.Story
	for _, story := range stories {
		if !a.compared[story.ID] {
			a.compared[story.ID], fresh = true, append(fresh, ledger.Story{ID: story.ID, Latest: story.Latest})
		}
	}
	var calls errgroup.Group
	calls.SetLimit(parallelComparisons)
	for some := range slices.Chunk(fresh, storiesAtOnce) {
		calls.Go(func() error {
			open, proved := a.sortStories(ctx, some)
			switch {
			case !a.scheduled:
				return nil
			case kept:
				return ledger.Forget(ctx, a.ledger, proved)
			}
			return ledger.Keep(ctx, a.ledger, open)
		})
	}
	return !a.unseen(tableOf(ledger.Auditor), calls.Wait())
}

func (a *audit) sortStories(ctx context.Context, stories []ledger.Story) (open, proved []openStory) {
	comparison, err := a.compareBooks(ctx, stories)
	blind := a.unseen("the books", err)
	for _, unseen := range comparison.Unseen {
		blind = a.unseen(unseen.What, errors.New(unseen.Error))
	}
	a.unproved(comparison.UnderWay...)
	unresolved := map[string]bool{}
	for _, mismatch := range a.mismatch(ctx, comparison.Mismatched) {
		unresolved[mismatch.CorrelationID] = true
	}
	for _, work := range comparison.UnderWay {
		unresolved[work.CorrelationID] = true
	}
	for _, story := range stories {
		if row := (openStory{story.ID, story.Latest}); blind || unresolved[story.ID] {
			open = append(open, row)
		} else {
			proved = append(proved, row)
		}
	}
	return open, proved
}

// mismatch reports, and returns, those that nobody has acknowledged.
func (a *audit) mismatch(ctx context.Context, found []ledger.Mismatch) []ledger.Mismatch {
	if len(found) == 0 {
		return nil
	}
	open, acknowledged, err := a.checker.Sift(ctx, found)
	if a.unseen("the acknowledgements", err) {
		open, acknowledged = found, nil
	}
	a.record(func(r *Report) {
		list(&r.Acknowledged, &r.Counts.Acknowledged, a.Limit, acknowledged...)
		list(&r.Mismatched, &r.Counts.Mismatched, a.Limit, open...)
	})
	return open
}

func (a *audit) unproved(work ...ledger.Unproved) {
	a.record(func(r *Report) { list(&r.Unproved, &r.Counts.Unproved, a.Limit, work...) })
}
