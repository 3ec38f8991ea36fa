package main

import (
	"slices"
	"strings"
	"time"
)

// unexported is loyalty as on the local stack: its spans have IDs, for logs and events, but go nowhere.
const unexported = "loyalty, no exporter"

// compareWarm takes the recordings in turn, round after round, so that a busy moment falls on all alike.
func compareWarm(l *lab, rounds int, recordings []*recording) map[string]figures {
	const slowPlays, quickPlays = 15, 100
	quiet := *recordings[slices.IndexFunc(recordings, func(r *recording) bool { return r.function == "loyalty" })]
	quiet.function = unexported
	l.programs[unexported] = program{l.programs["loyalty"].args, append(slices.Clone(l.programs["loyalty"].env), xrayDaemon)}
	recordings = append(recordings, &quiet)

	times, cpus := map[string][]time.Duration{}, map[string][]time.Duration{}
	for range rounds {
		for _, r := range recordings {
			p, exports := l.process(r.function), l.exports.Load()
			_, cpu := l.measure(p, r, 0, quickPlays)
			took, _ := l.measure(p, r, callTime, slowPlays)
			expect(r.function != "loyalty" || l.exports.Load() >= exports+quickPlays, "loyalty did not export its spans")
			times[r.function], cpus[r.function] = append(times[r.function], took), append(cpus[r.function], cpu)
		}
	}
	all := map[string]figures{}
	t := newTable("A batch of ten, warm; for the relay, 100 rows", "\tms at 5 ms a call\tCPU ms\tcalls\ttrips")
	defer t.end()
	for _, r := range recordings {
		f := figures{median(times[r.function]), median(cpus[r.function]), l.trips(r)}
		all[r.function] = f
		t.row("%s\t%.1f\t%.2f\t%d\t%d", r.function, ms(f.time), ms(f.cpu), len(r.calls), f.trips)
	}
	return all
}

// coldCases picks each function's message, step and route that make the most calls: each kind starts different code.
func coldCases(t *tour) (cases []*recording) {
	kind := func(r *recording) string {
		firstField, _, _ := strings.Cut(string(r.payload), ":")
		return r.function + firstField
	}
	byCalls := slices.Clone(t.recordings)
	slices.SortStableFunc(byCalls, func(a, b *recording) int { return len(b.calls) - len(a.calls) })
	for _, r := range byCalls {
		if !slices.ContainsFunc(cases, func(chosen *recording) bool { return kind(chosen) == kind(r) }) {
			cases = append(cases, r)
		}
	}
	return cases
}

// compareCold times a new process up to its first reply, with calls answered at once. It returns each function's worst case.
func compareCold(l *lab, rounds int, cases []*recording) map[string]time.Duration {
	times, cpus := map[*recording][]time.Duration{}, map[*recording][]time.Duration{}
	for range rounds {
		for _, r := range cases {
			var p *process
			took := timed(func() {
				p = l.programs[r.function].start(l.ctx, l.scratch)
				r.play(l, p, 0)
			})
			cpus[r] = append(cpus[r], cpuTime(p.cmd.Process.Pid))
			times[r] = append(times[r], took)
			p.stop()
		}
	}
	slices.SortFunc(cases, func(a, b *recording) int { return int(median(times[b]) - median(times[a])) })
	worst := map[string]time.Duration{}
	t := newTable("Cold start to first reply", "\tslowest first invocation\tms\tCPU ms\tpeak MB in the whole run")
	defer t.end()
	for _, r := range cases {
		if worst[r.function] == 0 {
			worst[r.function] = median(times[r])
			t.row("%s\t%s\t%.1f\t%.1f\t%.0f", r.function, r.name, ms(worst[r.function]), ms(median(cpus[r])), l.process(r.function).peakMB())
		}
	}
	return worst
}
