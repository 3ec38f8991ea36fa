package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	child "orderflow/internal/dev/process"
	"orderflow/localstack"
)

// What a newcomer types, in this order.
const (
	firstCommand = "demo"
	buildCommand = "build --out dist"
	initCommand  = "init clinic --module example.com/clinic"
)

var (
	withStackUp      = []string{"up", "down"}
	inNewApplication = []string{"schema check", "new subscriber stamps --on BookingMade", "schema generate", "upgrade"}
)

// benchFirstRun gives Go, npm, uv and Orderflow empty caches, so its time includes every download.
func benchFirstRun(r *run) {
	r.closeLab()
	caches, bin, home := filepath.Join(r.scratch, "caches"), filepath.Join(r.scratch, "first-bin"), filepath.Join(r.scratch, "first-home")
	env := []string{"XDG_CACHE_HOME=" + caches, "ORDERFLOW_HOME=" + home, "GOBIN=" + bin, "GOFLAGS=-modcacherw"} // so that they can be removed
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "npm_config_cache", "UV_CACHE_DIR", "PIP_CACHE_DIR"} {
		env = append(env, name+"="+filepath.Join(caches, name))
	}
	defer func() { check(localstack.Down(context.WithoutCancel(r.ctx), home)) }()
	t := newTable("A first run, from empty caches", "command\ts")
	defer t.end()
	typed := func(dir, program, line string) time.Duration {
		took := timed(func() { check(child.Run(child.New(r.ctx, dir, env, program, strings.Fields(line)...))) })
		t.row("`%s %s`\t%.1f", filepath.Base(program), line, took.Seconds())
		return took
	}

	cli := filepath.Join(bin, "orderflow")
	first := typed(r.source, "go", "install ./cmd/orderflow") + typed(r.source, cli, firstCommand)
	r.target(first <= 2*time.Minute, "the README's install and demo, with nothing cached", "120 s", "%.0f s", first.Seconds())
	for _, line := range withStackUp {
		typed(r.source, cli, line)
	}
	typed(r.scratch, cli, buildCommand) // from the source that the command carries
	typed(r.scratch, cli, initCommand)
	for _, line := range inNewApplication {
		typed(filepath.Join(r.scratch, "clinic"), cli, line)
	}
}

// benchTests compiles the tests first, and then runs them with no result taken from Go's cache.
func benchTests(r *run) {
	r.closeLab()
	goTest := func(flags ...string) {
		output, err := child.New(r.ctx, r.source, nil, "go", append(append([]string{"test"}, flags...), "./...")...).CombinedOutput()
		expect(err == nil, "go test: %v\n%s", err, output) // whole, since a failure is seldom in the last package
	}
	t := newTable("The tests, with Go's cache warm", "command\ts")
	defer t.end()
	goTest("-exec", must(exec.LookPath("true")))
	for _, suite := range []struct {
		flag  string
		limit time.Duration
	}{{"-short", time.Minute}, {"-timeout=60m", 10 * time.Minute}} {
		if line := "go test " + suite.flag + " ./..."; r.only.MatchString(line) {
			took := timed(func() { goTest("-count=1", suite.flag) })
			t.row("`%s`\t%.0f", line, took.Seconds())
			r.target(took <= suite.limit, line+", with Go's cache warm", suite.limit.String(), "%v", took.Round(time.Second))
		}
	}
}
