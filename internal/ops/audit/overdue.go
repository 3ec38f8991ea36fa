package audit

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/clock"
	"orderflow/internal/runtime/layout"
)

// How late a timer or a schedule may be: the grace, within these bounds.
const (
	leastLateness = 2 * clock.Interval
	mostLateness  = 5 * clock.Interval
)

// Overdue is a timer, a job or a schedule's run that no tick has taken up. Once one has, the log covers it.
type Overdue struct {
	Service string    `json:"service"`
	Kind    string    `json:"kind"` // timer, job or schedule
	Name    string    `json:"name"`
	ID      string    `json:"id,omitempty"`
	Due     time.Time `json:"due"`
	Reason  string    `json:"reason"`
}

// findOverdue looks in every service, since one that has lost its tick may still have timers.
func (a *audit) findOverdue(ctx context.Context) {
	l := a.ledger
	late := l.Now().Add(-min(max(a.Grace, leastLateness), mostLateness))
	services := l.Services(func(s manifest.Service) bool { return s.Table != "" && s.Name != ledger.Auditor })
	found := make([][]Overdue, len(services))
	var reads sync.WaitGroup
	for i, service := range services {
		reads.Go(func() {
			var err error
			found[i], err = overdueIn(ctx, l, service, late)
			a.unseen(tableOf(service.Name), err)
		})
	}
	reads.Wait()
	a.record(func(r *Report) { list(&r.Overdue, &r.Counts.Overdue, a.Limit, slices.Concat(found...)...) })
}

func overdueIn(ctx context.Context, l *ledger.Ledger, service manifest.Service, late time.Time) (found []Overdue, err error) {
	add := func(due clock.Due, reason string) {
		found = append(found, Overdue{service.Name, strings.TrimPrefix(due.Kind, "_"), due.Name, due.ID, due.At, reason})
	}
	schedules := clock.Names(service.Name, layout.ScheduleKind, service.Subscribes)
	for due, err := range clock.Upcoming(ctx, l.Table(service), late) {
		switch {
		case err != nil:
			return found, err
		case due.Kind != layout.ScheduleKind:
			add(due, "the tick of "+service.Name+" is not running, or is behind")
		case slices.Contains(schedules, due.Name):
			add(due, "the tick of "+service.Name+" is not running, or the run before has not ended")
		}
	}
	if len(schedules) == 0 || service.Published.After(late) {
		return found, nil
	}
	for due, err := range clock.Planned(ctx, l.Table(service)) {
		if err != nil {
			return found, err
		}
		schedules = slices.DeleteFunc(schedules, func(name string) bool { return name == due.Name })
	}
	for _, name := range schedules {
		add(clock.Due{Kind: layout.ScheduleKind, Name: name, At: service.Published}, "the tick of "+service.Name+" has not run since the schedule was deployed")
	}
	return found, nil
}
