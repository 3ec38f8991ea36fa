package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"orderflow/flow/servicetest/faultproxy"
	child "orderflow/internal/dev/process"
	"orderflow/localstack"
)

// command is a line for the CLI, in which the terminal fills in each word in capitals.
type command struct {
	line    string
	status  int
	prepare func(*terminal)
}

const consoleCommand = "console --no-browser"

var (
	onQuietStage = []command{
		{line: "help"}, {line: "completion bash"}, {line: "completion zsh"}, {line: "completion fish"}, {line: "completion powershell"},
		{line: "status"}, {line: "env"}, {line: "token --sub ada"}, {line: "logs"}, {line: "mail"},
		{line: "intake pause"}, {line: "intake status"}, {line: "intake resume"},
		{line: "audit"}, {line: "smoke"}, {line: "workflow retry ORDER"}, {line: "migrate --again"}, {line: "export invoices --month MONTH"},
		{line: "customer export CUSTOMER", prepare: (*terminal).findCustomer}, {line: "customer erase CUSTOMER --yes"},
		{line: "audit acknowledge ORDER --why benchmark", prepare: (*terminal).chargeTwice},
		{line: "refund resend ORDER REFUND", prepare: (*terminal).stopRefund},
	}
	onOneParked = slices.Concat([]command{
		{line: "dlq edit loyalty EVENT --set data.total_minor=100"}, {line: "dlq discard loyalty --all --yes"},
		{line: "dlq history loyalty"}, {line: "dlq undiscard loyalty EVENT"},
		{line: "dlq list", prepare: func(t *terminal) { t.park(1) }},
	}, onManyParked[1:])
	onManyParked = []command{
		{line: "dlq list"}, {line: "dlq show loyalty"}, {line: "audit", status: 1}, {line: "timeline ORDER"},
		{line: "replay --to analytics --dry-run"}, {line: "dlq redrive loyalty --all --yes"},
		{line: "rebuild loyalty --yes", prepare: (*terminal).awaitLoyalty},
		{line: "audit --since THEN", prepare: (*terminal).logSettledOrders},
	}
)

// terminal runs the CLI against the site, through a proxy.
type terminal struct {
	*site
	cli, home string
	proxy     *faultproxy.Proxy
	words     map[string]string
	parked    []string // the IDs of the events that were parked last
}

// timeCommands runs the commands that act on a stage: all on a quiet one, and those that grow with it on 5,000 parked events too.
func (r *run) timeCommands(s *site, orderID string) {
	const many = 5000
	t := &terminal{
		site: s, cli: buildCLI(r.ctx, r.source, r.scratch), home: filepath.Join(r.scratch, "proxied"), proxy: faultproxy.New(s.Endpoint),
		words: map[string]string{"ORDER": orderID, "MONTH": time.Now().Format("2006-01")},
	}
	defer t.proxy.Close()
	missed := untimedCommands(r.ctx, t.cli)
	expect(len(missed) == 0, "no part runs orderflow %s", strings.Join(missed, ", "))
	t.makeHome()

	quiet := newTable("Commands, at 5 ms a call and with the local stack's own time", "command\tround trips\tcalls\ts")
	quiet.row("`%s`, until it prints its link\t-\t-\t%.2f", consoleCommand, t.openConsole().Seconds())
	for _, c := range onQuietStage {
		quiet.row("`%s`\t%s", c.line, t.run(c))
	}
	t.timePeople(quiet, r.scratch)
	quiet.end()
	t.withdrawRefund()

	t.park(1)
	onOne := map[string]string{}
	for _, c := range onOneParked {
		onOne[c.line] = t.run(c)
	}
	parked := newTable("Commands on parked events", "command\tone: round trips\tcalls\ts\t5,000: round trips\tcalls\ts")
	defer parked.end()
	if !r.short {
		t.park(many)
	}
	for _, c := range onOneParked {
		onMany := "-\t-\t-"
		if i := slices.IndexFunc(onManyParked, func(other command) bool { return other.line == c.line }); i >= 0 && !r.short {
			onMany = t.run(onManyParked[i])
		}
		parked.row("`%s`\t%s\t%s", c.line, onOne[c.line], onMany)
	}
}

// makeHome makes a home whose stack is the site's, behind the proxy.
func (t *terminal) makeHome() {
	folder := filepath.Join(t.home, "local-stack")
	check(os.MkdirAll(filepath.Join(folder, "run"), 0o700))
	check(os.WriteFile(filepath.Join(folder, "run", "state.json"), encode(localstack.Stack{App: t.App, Endpoint: t.proxy.URL, APIURL: t.APIURL}), 0o600))
	check(os.Symlink(filepath.Join(filepath.Dir(t.LogFile()), "key.pem"), filepath.Join(folder, "key.pem")))
}

func (t *terminal) command(line string) *exec.Cmd {
	args := strings.Fields(line)
	for i, arg := range args {
		if value, isWord := t.words[arg]; isWord {
			args[i] = value
		}
	}
	return child.New(t.ctx, "", []string{"ORDERFLOW_HOME=" + t.home}, t.cli, args...)
}

func (t *terminal) run(c command) string {
	if c.prepare != nil {
		c.prepare(t)
	}
	cmd := t.command(c.line)
	return measure(t.proxy, func() {
		err := child.Run(cmd)
		expect(cmd.ProcessState.ExitCode() == c.status, "orderflow %s ended with %v: %v", c.line, cmd.ProcessState, err)
	})
}

// measure returns the round trips, calls and seconds of work whose calls pass a proxy, as cells of a table.
func measure(proxy *faultproxy.Proxy, work func()) string {
	calls := watch(proxy, faultproxy.Delay(callTime))
	took := timed(work)
	made := calls()
	return fmt.Sprintf("%d\t%d\t%.2f", roundTrips(made), len(made), took.Seconds())
}

func (t *terminal) openConsole() time.Duration {
	cmd := t.command(consoleCommand)
	printed := bufio.NewReader(must(cmd.StdoutPipe()))
	took := timed(func() {
		check(cmd.Start())
		must(printed.ReadString('\n'))
	})
	check(cmd.Process.Signal(syscall.SIGINT))
	_ = cmd.Wait() // it was interrupted
	return took
}
