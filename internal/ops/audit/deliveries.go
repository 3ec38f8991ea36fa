package audit

import (
	"context"
	"sync"
	"sync/atomic"

	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/consumer"
)

// delivery is one with its marker, which may be nil.
type delivery struct {
	ledger.Delivery
	marker *consumer.Marker
}

func (d *delivery) finding() Finding {
	return Finding{EventID: d.EventID, Subscriber: d.Subscriber, Type: d.Type, CorrelationID: d.Story, Time: d.Time, Unmarked: d.Unmarked}
}

func rowsOf(deliveries []*delivery, keep func(*delivery) bool) (rows []ledger.Delivery) {
	for _, d := range deliveries {
		if keep(d) {
			rows = append(rows, d.Delivery)
		}
	}
	return rows
}

func (a *audit) owed(events []ledger.Event) (owed []*ledger.Delivery) {
	for _, subscriber := range a.ledger.Subscribers() {
		for _, event := range events {
			if a.starts.Owed(subscriber.Name, event.Type, event.Time) {
				owed = append(owed, new(event.To(subscriber.Name)))
			}
		}
	}
	return owed
}

type (
	visitor      func(context.Context, manifest.Service, []*delivery) error
	markerReader func(context.Context, manifest.Service, []string) ([]*consumer.Marker, error)
)

// eachSubscriber reads the markers of deliveries, and hands each subscriber's to visit. It reports whether all of that worked.
func (a *audit) eachSubscriber(ctx context.Context, all []*ledger.Delivery, visit visitor) bool {
	return a.eachSubscriberBy(ctx, a.ledger.Markers, all, visit)
}

func (a *audit) eachSubscriberBy(ctx context.Context, read markerReader, all []*ledger.Delivery, visit visitor) bool {
	own := map[string][]*delivery{}
	for _, d := range all {
		own[d.Subscriber] = append(own[d.Subscriber], &delivery{Delivery: *d})
	}
	var visits sync.WaitGroup
	var failed atomic.Bool
	for _, subscriber := range a.ledger.Subscribers() {
		if deliveries := own[subscriber.Name]; len(deliveries) > 0 {
			visits.Go(func() {
				table := tableOf(subscriber.Name)
				if a.blindTo(table) || a.unseen(table, read.into(ctx, subscriber, deliveries)) ||
					a.unseen("the deliveries to "+subscriber.Name, visit(ctx, subscriber, deliveries)) {
					failed.Store(true)
				}
			})
		}
	}
	visits.Wait()
	return !failed.Load()
}

func (a *audit) readMarkers(ctx context.Context, subscriber manifest.Service, deliveries []*delivery) error {
	return markerReader(a.ledger.Markers).into(ctx, subscriber, deliveries)
}

func (read markerReader) into(ctx context.Context, subscriber manifest.Service, deliveries []*delivery) error {
	ids := make([]string, len(deliveries))
	for i, d := range deliveries {
		ids[i] = d.EventID
	}
	markers, err := read(ctx, subscriber, ids)
	for i, marker := range markers {
		deliveries[i].marker = marker
	}
	return err
}

// judge reports the state of each delivery, and mends what the options say.
func (a *audit) judge(ctx context.Context, subscriber manifest.Service, deliveries []*delivery) error {
	if !a.scheduled {
		if err := a.findUnmarked(ctx, subscriber, deliveries); err != nil {
			return err
		}
	}
	var lost, unmarked []ledger.Delivery
	for _, d := range deliveries {
		if d.marker != nil {
			d.Unmarked, d.DLQ = "", ""
		}
		verdict, finding := a.parked.Judge(d.Subscriber, d.EventID, d.Time, d.marker, a.overdue), d.finding()
		switch {
		case d.marker.Settled():
			a.proofs.add(d.Delivery)
		case d.Unmarked != "":
			verdict.State, unmarked = ledger.Missing, append(unmarked, d.Delivery)
		case a.parked == nil && d.DLQ != "":
			verdict.State, verdict.DLQ = ledger.Parked, d.DLQ
		case verdict.State == ledger.Missing:
			lost = append(lost, d.Delivery)
		}
		if !d.marker.Settled() {
			a.await(d.Delivery)
		}
		finding.DLQ, finding.Error = verdict.DLQ, verdict.Error
		a.note(verdict.State, d.marker != nil && d.marker.Edit != "", finding)
	}
	if a.RestoreMarkers {
		if err := a.restoreMarkers(ctx, subscriber, unmarked); err != nil {
			return err
		}
	}
	if !a.Repair {
		return nil
	}
	sent, gone, err := a.ledger.Resend(ctx, subscriber, lost)
	if err != nil {
		return err
	}
	a.record(func(r *Report) { r.Repaired += len(sent) })
	return ledger.Forget(ctx, a.ledger, gone) // nothing can send these; what is left of them is a gap
}

func (a *audit) note(state ledger.State, edited bool, finding Finding) {
	a.record(func(r *Report) {
		if r.add(state, finding, a.Limit); edited {
			r.Counts.Edited++
		}
		if finding.DLQ != "" {
			a.reported[[2]string{finding.DLQ, finding.EventID}] = true
		}
	})
}
