package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/checkout"
	"orderflow/internal/ops/ledger"
	"orderflow/localstack"
)

// version is set by the release build.
var version string

// cli is what every command shares: the application, the global flags and the standard streams.
type cli struct {
	Options
	stage          string
	json           bool
	stdin          io.Reader
	stdout, stderr io.Writer
}

// commands are the library's own.
var commands = []func(*cli) *cobra.Command{
	initCommand, upgradeCommand, newCommand, schemaCommand, buildCommand,
	upCommand, downCommand, demoCommand, statusCommand, envCommand, tokenCommand, mailCommand,
	consoleCommand, logsCommand, timelineCommand, auditCommand, dlqCommand, replayCommand, rebuildCommand, workflowCommand, migrateCommand,
	userCommand, loginCommand, mfaCommand,
}

// errFinding ends a command with status 1 and no further message, after it has printed what it found.
var errFinding = errors.New("a finding")

// misuse ends a command with status 2.
func misuse(format string, args ...any) error { return ledger.Misuse(format, args...) }

// run runs one command line, and returns its exit status.
func (c *cli) run(ctx context.Context, args []string) int {
	root := c.root()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	understood := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		c.stage = strings.ToLower(strings.TrimSpace(c.stage))
		err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		if c.stage == "" {
			err = errors.New("--stage needs a name")
		}
		if err == nil && !runsAnywhere(cmd) {
			err = checkout.RefuseOther(c.Name)
		}
		understood = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(context.WithValue(ctx, cliKey{}, c))
	_, misused := errors.AsType[ledger.MisuseError](err)
	switch {
	case err == nil:
		return 0
	case misused || !understood:
		fmt.Fprintf(c.stderr, "%s: %s\nSee `%s --help`.\n", c.Name, strings.TrimSpace(err.Error()), cmd.CommandPath())
		return 2
	case ctx.Err() != nil:
		fmt.Fprintln(c.stderr, c.Name+": interrupted")
	case !errors.Is(err, errFinding):
		fmt.Fprintln(c.stderr, c.Name+":", err)
	}
	return 1
}

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   c.Name,
		Short: "Run {App} on this machine, and operate it here or on AWS",
		Long: `Run {App} on this machine, and operate it here or on AWS.

Commands act on the local stack in ORDERFLOW_HOME unless given --stage.
Exit status: 0 fine, 1 a finding or failure, 2 misuse.`,
		Example:       "  {app} demo\n  {app} audit --stage prod",
		Version:       versionName(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	root.PersistentFlags().StringVar(&c.stage, "stage", localstack.Stage, "act on this stage, with the usual AWS credentials")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print the result as JSON")
	for _, command := range commands {
		root.AddCommand(command(c))
	}
	for _, cmd := range c.Commands {
		if i := slices.IndexFunc(root.Commands(), func(other *cobra.Command) bool { return other.Name() == cmd.Name() }); i >= 0 {
			root.RemoveCommand(root.Commands()[i])
		}
		root.AddCommand(cmd)
	}
	c.reword(root)
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if !cmd.Runnable() {
			completeGroup(cmd)
		}
	}
	return root
}

// runsAnywhere reports whether a command acts on no stage, and so may be run in another application's folder.
func runsAnywhere(cmd *cobra.Command) bool {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	return slices.Contains([]string{"init", "upgrade", "new", "schema", "help", "completion", cobra.ShellCompRequestCmd}, cmd.Name())
}

// completeGroup finishes a command that only holds others.
func completeGroup(group *cobra.Command) {
	// Cobra would answer a mistyped subcommand with help and status 0.
	group.Args = cobra.NoArgs
	group.RunE = func(*cobra.Command, []string) error { return group.Help() }
	var examples []string
	for _, cmd := range group.Commands() {
		if first, _, _ := strings.Cut(cmd.Example, "\n"); first != "" {
			examples = append(examples, first)
		}
	}
	group.Example = cmp.Or(group.Example, strings.Join(examples, "\n"))
}

func versionName() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
