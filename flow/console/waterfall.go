package console

import (
	"cmp"
	"slices"
	"time"

	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/timeline"
)

// caught is a step whose error the workflow went on from, as it does from a declined card.
const caught = "caught"

// Waterfall is a timeline as rows of bars on one axis, for the template waterfall.html.
type Waterfall struct {
	ID     string // the correlation ID, as it is stored
	Runs   []runRows
	Events []eventRows
	Axis   axis
	Moving bool // something in it is under way
}

type runRows struct {
	timeline.Execution
	Rows []*span
}

type eventRows struct {
	timeline.Event
	Mark *span
	Rows []*span // its subscribers, the quickest first
}

// span is one row. X and Width are shares of the axis.
type span struct {
	Name, State, Error string
	Attempts           int
	Edited             bool
	DLQ                string
	Offset, Took       time.Duration
	X, Width           float64

	from, to time.Time
}

func drawWaterfall(told timeline.Timeline, now time.Time) Waterfall {
	var w Waterfall
	var spans []*span
	for _, run := range told.Workflows {
		rows := runRows{Execution: run}
		for i, step := range run.Steps {
			if run.Caught(i) {
				step.State = caught
			}
			rows.Rows = append(rows.Rows, &span{
				Name: step.Name, State: string(step.State), Error: step.Error, Attempts: step.Attempts, from: step.Started, to: cmp.Or(step.Ended, now),
			})
		}
		w.Runs, spans, w.Moving = append(w.Runs, rows), append(spans, rows.Rows...), w.Moving || run.Status == "RUNNING"
	}
	for _, event := range told.Events {
		rows := eventRows{Event: event, Mark: &span{from: event.Time, to: event.Time}}
		for _, subscriber := range event.Subscribers {
			rows.Rows = append(rows.Rows, delivery(event, subscriber, now))
			w.Moving = w.Moving || subscriber.State == ledger.Pending
		}
		slices.SortStableFunc(rows.Rows, func(a, b *span) int { return a.to.Compare(b.to) })
		w.Events, spans = append(w.Events, rows), append(append(spans, rows.Mark), rows.Rows...)
	}

	var moments []time.Time
	for _, s := range spans {
		moments = append(moments, s.from, s.to)
	}
	w.Axis = newAxis(moments)
	// A timeline is several reads, and the last event may have come between them.
	w.Moving = w.Moving || now.Sub(w.Axis.start().Add(w.Axis.Length)) < 5*time.Second
	for _, s := range spans {
		s.Offset, s.Took, s.X = s.from.Sub(w.Axis.start()), s.to.Sub(s.from), w.Axis.place(s.from)
		s.Width = max(w.Axis.place(s.to)-s.X, 0.003)
	}
	return w
}

// delivery runs from the event to its effect. One that has stopped short has no length.
func delivery(event timeline.Event, subscriber timeline.Subscriber, now time.Time) *span {
	s := &span{
		Name: subscriber.Name, State: string(subscriber.State), Attempts: subscriber.Attempts, Edited: subscriber.Edited, DLQ: subscriber.DLQ,
		from: event.Time, to: event.Time,
	}
	if subscriber.DelayMS != nil {
		s.to = event.Time.Add(time.Duration(*subscriber.DelayMS) * time.Millisecond)
		return s
	}
	if s.Error = subscriber.Error; subscriber.State == ledger.Pending {
		s.to = now
	}
	return s
}
