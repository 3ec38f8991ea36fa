package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// benchCold times a new process up to its first reply, with calls answered at once, and prints each function's worst case.
func benchCold(r *run) {
	peaks := map[string]float64{}
	if r.opened != nil { // earlier parts have given its processes the large inputs
		for name, p := range r.opened.running {
			peaks[name] = p.peakMB()
		}
	}
	r.closeLab()
	l := r.lab()
	defer r.closeLab()
	l.alwaysCold = true
	one := r.tour(small)
	rivals := append(recordLoyaltyPeers(l, one.find("loyalty", "OrderDelivered")), recordOrdersPeer(l, one.find("orders", "TicketAccepted")))
	cases := coldCases(r.chosen(append(rivals, one.recordings...)))
	times, cpus := map[*recording][]time.Duration{}, map[*recording][]time.Duration{}
	for range r.rounds {
		for _, c := range cases {
			var p *process
			took := timed(func() {
				p = l.programs[c.function].start(l.ctx, l.scratch)
				c.play(l, p, 0)
			})
			times[c], cpus[c] = append(times[c], took), append(cpus[c], cpuTime(p.cmd.Process.Pid))
			peaks[c.function] = max(peaks[c.function], p.peakMB())
			p.stop()
		}
	}
	slices.SortFunc(cases, func(a, b *recording) int { return cmp.Compare(median(times[b]), median(times[a])) })
	worst := map[string]time.Duration{}
	t := newTable("Cold start, up to the first reply", "function\tslowest first invocation\tms\tCPU ms\tpeak MB")
	for _, c := range cases {
		if worst[c.function] == 0 {
			worst[c.function] = median(times[c])
			t.row("%s\t%s\t%.1f\t%.1f\t%.0f", c.function, c.name, ms(worst[c.function]), ms(median(cpus[c])), peaks[c.function])
		}
	}
	t.end()

	ours := slices.DeleteFunc(slices.Collect(maps.Keys(worst)), func(name string) bool { return slices.Contains(peers, name) })
	if peer := worst[powertoolsLoyalty]; peer > 0 && len(ours) > 0 {
		quick := slices.DeleteFunc(slices.Clone(ours), func(name string) bool { return 10*worst[name] > peer })
		r.target(len(quick) == len(ours), "cold starts, beside Powertools", "all 10 times faster", "%d of %d", len(quick), len(ours))
		largest := slices.MaxFunc(ours, func(a, b string) int { return cmp.Compare(peaks[a], peaks[b]) })
		r.target(peaks[largest] < 40, "the most memory that a function takes", "40 MB", "%.0f MB, for %s", peaks[largest], largest)
	}
}

// coldCases picks each function's message, step and route that make the most calls: each kind starts different code.
// It leaves out background work, whose time follows from how many rows it meets.
func coldCases(all []*recording) (cases []*recording) {
	kind := func(r *recording) string {
		firstField, _, _ := strings.Cut(string(r.payload), ":")
		return r.function + firstField
	}
	slices.SortStableFunc(all, func(a, b *recording) int { return len(b.calls) - len(a.calls) })
	for _, r := range all {
		if !r.background() && !slices.ContainsFunc(cases, func(chosen *recording) bool { return kind(chosen) == kind(r) }) {
			cases = append(cases, r)
		}
	}
	return cases
}
