package main

import (
	"slices"
	"time"
)

const (
	// callTime is what each call to AWS is made to take.
	callTime = 5 * time.Millisecond
	// slowCall is long enough for calls that are made together to overlap, on a busy machine too.
	slowCall = 25 * time.Millisecond
)

// lab opens the lab on first use.
func (r *run) lab() *lab {
	if r.opened == nil {
		r.opened = newLab(r.ctx, r.source, r.scratch)
	}
	return r.opened
}

func (r *run) closeLab() {
	if r.opened != nil {
		r.opened.close()
		r.opened = nil
		clear(r.tours)
	}
}

// tour records a scale's tour on first use.
func (r *run) tour(s scale) *tour {
	if r.short && s == large {
		s.menu, s.history = s.dishes, s.batch
	}
	if r.tours[s] == nil {
		r.tours[s] = newTour(r.lab(), s).run()
	}
	return r.tours[s]
}

// chosen keeps the recordings that the run is to time.
func (r *run) chosen(all []*recording) []*recording {
	return slices.DeleteFunc(slices.Clone(all), func(one *recording) bool { return !r.only.MatchString(one.title()) })
}

func (l *lab) trips(r *recording) int { return roundTrips(l.playSlowly(r)) }

// playSlowly returns the calls of a play in which it is plain which were made together.
func (l *lab) playSlowly(r *recording) []exchange {
	delay := slowCall
	if r.overManyRows() { // it would stop after a few seconds, and leave the rest to another invocation
		delay = 2 * callTime
	} else if slices.Contains(peers, r.function) { // Node takes long to send ten calls
		delay *= 4
	}
	_, calls := r.play(l, l.process(r.function), delay)
	return calls
}

// measure returns the median time and the mean CPU, which so includes garbage collection.
func (l *lab) measure(p *process, r *recording, delay time.Duration, times int) (took, cpu time.Duration) {
	before, all := cpuTime(p.cmd.Process.Pid), make([]time.Duration, times)
	for i := range all {
		all[i], _ = r.play(l, p, delay)
	}
	return median(all), (cpuTime(p.cmd.Process.Pid) - before) / time.Duration(times)
}
