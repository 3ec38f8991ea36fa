// Bench measures Orderflow, and prints the tables of docs/performance.md, which explains it.
//
//	go run ./bench [flags] [part...]
//
// It reads /proc, so it needs Linux.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"time"

	sources "orderflow/internal/dev/checkout"
)

// run is one run of the benchmark.
type run struct {
	ctx             context.Context
	source, scratch string

	only      *regexp.Regexp
	rounds    int
	short     bool
	showCalls bool

	opened  *lab
	tours   map[scale]*tour
	summary table
}

type part struct {
	name, times string
	run         func(*run)
}

var parts = []part{
	{"handlers", "every handler, on a small and a large input", benchHandlers},
	{"kitchen", "the round trips from POST /orders to the kitchen's ticket", benchKitchen},
	{"peers", "batches of ten, beside the usual ways to write them", benchPeers},
	{"cold", "cold starts and peak memory", benchCold},
	{"stack", "the local stack, the bill and the commands that act on a stage", benchStack},
	{"first-run", "the README's first command with nothing cached, and the commands for a checkout", benchFirstRun},
	{"tests", "go test, with and without -short", benchTests},
}

func main() {
	r := &run{only: regexp.MustCompile(""), tours: map[scale]*tour{}, summary: newTable("Summary", "what\tfigure\tlimit\t")}
	flag.Func("only", "time only what matches this `pattern`, in any case, such as 'orders: Ticket' or 'loyalty|relay'", func(pattern string) (err error) {
		r.only, err = regexp.Compile("(?i)" + pattern)
		return err
	})
	flag.IntVar(&r.rounds, "rounds", 5, "how many times to take each figure")
	flag.BoolVar(&r.short, "short", false, "leave the long menu and the long history out of the large input")
	flag.BoolVar(&r.showCalls, "calls", false, "list each handler's calls, round trip by round trip")
	flag.Usage = usageText
	flag.Parse()
	chosen := flag.Args()
	known := func(name string) bool { return slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) }
	source, inCheckout := sources.Find()
	if !inCheckout || r.rounds < 1 || slices.ContainsFunc(chosen, func(name string) bool { return !known(name) }) {
		usageText()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	r.ctx, r.source, r.scratch = ctx, source, must(os.MkdirTemp("", "orderflow-bench-"))
	defer os.RemoveAll(r.scratch)
	defer r.closeLab()
	for _, p := range parts {
		if len(chosen) == 0 || slices.Contains(chosen, p.name) {
			log.Printf("%s took %v", p.name, timed(func() { p.run(r) }).Round(time.Second))
		}
	}
	r.summary.end()
}

func usageText() {
	fmt.Fprint(os.Stderr, "In a checkout: go run ./bench [flags] [part...]\n\nWith no part, it runs them all:\n")
	for _, p := range parts {
		fmt.Fprintf(os.Stderr, "  %-10s %s\n", p.name, p.times)
	}
	fmt.Fprintln(os.Stderr, "\nFlags:")
	flag.PrintDefaults()
}

// target adds a figure to the summary, beside its limit.
func (r *run) target(met bool, what, limit, format string, args ...any) {
	r.summary.row("%s\t%s\t%s\t%s", what, fmt.Sprintf(format, args...), limit, map[bool]string{true: "met", false: "MISSED"}[met])
}

// check ends the run by a panic, so that deferred calls stop what it has started. No figure outlives a failure.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(holds bool, format string, args ...any) {
	if !holds {
		panic(fmt.Errorf(format, args...))
	}
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func median(values []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }
