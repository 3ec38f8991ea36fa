package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"orderflow/flow/stage"
	"orderflow/internal/dev/progress"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/private"
)

// Session is what a demo or a command works with: the stage that it acts on, and the terminal.
type Session struct {
	*stage.Stage

	cli   *cli
	steps *progress.Steps
	print func(result any, text func(io.Writer)) error
}

type cliKey struct{}

// OnStage makes the RunE of a command that acts on the local stack, or on the stage that --stage names.
// An error ends it with status 1, or with 2 if it is from [stage.Misuse].
func OnStage(body func(ctx context.Context, s *Session, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, ok := cmd.Context().Value(cliKey{}).(*cli)
		if !ok {
			return errors.New("this command runs only as one of cli.Options.Commands")
		}
		s, err := c.session(cmd.Context())
		if err != nil {
			return err
		}
		return body(cmd.Context(), s, args)
	}
}

func (c *cli) session(ctx context.Context) (*Session, error) {
	s, err := c.open(ctx)
	return &Session{Stage: s, cli: c, steps: progress.NewSteps(c.stderr), print: c.print}, err
}

func (c *cli) open(ctx context.Context) (*stage.Stage, error) {
	t, err := c.target(ctx)
	if err != nil {
		return nil, err
	}
	l, err := ledger.New(t.AWS, t.Manifest)
	if err != nil {
		return nil, err
	}
	return stage.Over(private.Key{}, l, t.Local), nil
}

// Step shows on standard error that slow work is under way, and names it in the error if it fails.
func (s *Session) Step(name string, do func() error) error { return s.steps.Run(name, do) }

// Progress shows a bar that counts to total, on standard error if that is a terminal, while do reports how far it has got.
func (s *Session) Progress(name string, total int, do func(report func(done int)) error) error {
	bar := progress.Bar(s.cli.stderr, name, total)
	defer func() { _ = bar.Finish() }()
	return do(func(done int) { _ = bar.Set(done) })
}

// Print writes result as JSON under --json. Otherwise it calls text, whose rows line up in columns: see [Row].
// A command prints once. A demo may print often, and its JSON then lists the results as items.
func (s *Session) Print(result any, text func(w io.Writer)) error { return s.print(result, text) }

// Confirm asks a question unless yes is set, and returns an error unless the answer is yes.
func (s *Session) Confirm(ctx context.Context, yes bool, question string) error {
	return s.cli.confirm(ctx, yes, question)
}

// PrintTimeline waits for the story of a correlation ID to finish, as [stage.Stage.AwaitTimeline] does, and prints it.
func (s *Session) PrintTimeline(ctx context.Context, correlationID string) error {
	told, err := s.AwaitTimeline(ctx, correlationID)
	if err != nil {
		return err
	}
	return s.Print(told, func(w io.Writer) { s.WriteTimeline(w, told) })
}

// WriteTimeline writes a timeline as part of the text of [Session.Print].
func (s *Session) WriteTimeline(w io.Writer, told stage.Timeline) { s.cli.printTimeline(w, told) }

// PrintAudit runs the audit and prints it. It returns an error if something is missing, parked or stuck.
func (s *Session) PrintAudit(ctx context.Context) error {
	report, err := s.Audit(ctx)
	if err != nil {
		return err
	}
	if err := s.Print(report, func(w io.Writer) { s.cli.printAudit(w, report) }); err != nil || report.Clean() {
		return err
	}
	return errFinding
}

// Row writes one line of a table, for [Session.Print]. Nothing in a cell can break the table or steer the terminal.
func Row(w io.Writer, cells ...any) { row(w, cells...) }
