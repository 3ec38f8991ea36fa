package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"orderflow/flow/servicetest"
)

const (
	// callTime is what each call to AWS is made to take.
	callTime = 5 * time.Millisecond
	// slowCall is long enough for calls that are made together to overlap, on a busy machine too.
	slowCall = 40 * time.Millisecond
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
	return slices.DeleteFunc(slices.Clone(all), func(one *recording) bool { return !r.only.MatchString(one.function + ": " + one.name) })
}

func benchPeers(r *run) {
	l, many := r.lab(), r.tour(large)
	batch := many.find("loyalty", "OrderDelivered")
	compareWarm(l, r.rounds, append(recordPeers(l, batch), batch, many.find("analytics", "OrderDelivered"), many.find("relay", "stream")))
}

func benchCold(r *run) {
	l, one := r.lab(), r.tour(small)
	compareCold(l, r.rounds, r.chosen(append(recordPeers(l, one.find("loyalty", "OrderDelivered")), coldCases(one)...)))
}

// recordPeers gives each peer loyalty's batch, and checks that it awarded the points.
func recordPeers(l *lab, batch *recording) (recordings []*recording) {
	for _, peer := range peers {
		r := l.record(peer, batch.name, decode[any](batch.payload))
		expect(outcome(r.reply) == "", "%s: %s\n%s", peer, r.reply, l.process(peer).tail())
		awarded := 0
		db := dynamodb.NewFromConfig(servicetest.AWS(l.proxy.URL))
		for _, row := range must(db.Scan(l.ctx, &dynamodb.ScanInput{TableName: new(l.tableOf(peer))})).Items {
			if row["points"] != nil {
				awarded++
			}
		}
		expect(awarded == len(decode[struct{ Records []any }](batch.payload).Records), "%s gave points to %d customers", peer, awarded)
		recordings = append(recordings, r)
	}
	return recordings
}

// figures describe a warm invocation.
type figures struct {
	time, cpu time.Duration // the time is at callTime a call, and the CPU with none
	trips     int
}

func (l *lab) trips(r *recording) int {
	_, calls := r.play(l, l.process(r.function), slowCall)
	return roundTrips(calls)
}

// measure returns the median time and the mean CPU, which so includes garbage collection.
func (l *lab) measure(p *process, r *recording, delay time.Duration, times int) (took, cpu time.Duration) {
	before, all := cpuTime(p.cmd.Process.Pid), make([]time.Duration, times)
	for i := range all {
		all[i], _ = r.play(l, p, delay)
	}
	return median(all), (cpuTime(p.cmd.Process.Pid) - before) / time.Duration(times)
}

// benchHandlers prints every handler, the slowest first.
func benchHandlers(r *run) {
	l, one, many := r.lab(), r.tour(small), r.tour(large)
	var rows []string
	slowness := map[string]time.Duration{}
	for _, large := range r.chosen(many.recordings) {
		row, took := large.function+"\t"+large.name, time.Duration(0)
		for _, recorded := range []*recording{one.find(large.function, large.name), large} {
			if recorded == nil { // only a large input reaches it
				row += "\t-\t-\t-\t-"
				continue
			}
			var cpu time.Duration
			took, cpu = l.measure(l.process(recorded.function), recorded, callTime, r.rounds)
			row += fmt.Sprintf("\t%d\t%d\t%.1f\t%.1f", l.trips(recorded), len(recorded.calls), ms(took), ms(cpu))
		}
		rows, slowness[row] = append(rows, row), took
		if r.showCalls {
			l.printCalls(large)
		}
	}
	slices.SortFunc(rows, func(a, b string) int { return cmp.Compare(slowness[b], slowness[a]) })
	t := newTable("Every handler at 5 ms a call", "function\thandler\tsmall: round trips\tcalls\tms\tCPU ms\tlarge: round trips\tcalls\tms\tCPU ms")
	for _, row := range rows {
		t.row("%s", row)
	}
	t.end()
	fmt.Println("Not reached:", strings.Join(many.missed(), "; "))
}

// printCalls counts the calls of each action that begin in each round trip.
func (l *lab) printCalls(r *recording) {
	_, calls := r.play(l, l.process(r.function), slowCall)
	trips := map[int]map[string]int{}
	for _, call := range calls {
		earlier := slices.DeleteFunc(slices.Clone(calls), func(other exchange) bool { return !other.ended.Before(call.began) })
		trip := roundTrips(earlier)
		if trips[trip] == nil {
			trips[trip] = map[string]int{}
		}
		trips[trip][cmp.Or(call.Action, "a webhook")]++
	}
	fmt.Printf("%s: %s\n", r.function, r.name)
	for _, trip := range slices.Sorted(maps.Keys(trips)) {
		fmt.Printf("  %d. %s\n", trip+1, strings.TrimPrefix(fmt.Sprint(trips[trip]), "map"))
	}
}
