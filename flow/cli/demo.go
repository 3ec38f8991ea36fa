package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"orderflow/localstack"
)

// demoTime is generous: a story takes seconds.
const demoTime = 5 * time.Minute

func demoCommand(c *cli) *cobra.Command {
	help := cmp.Or(c.DemoHelp, "Show {App} at work on the local stack")
	if c.Demo == nil {
		help = "Start the local stack, and audit it"
	}
	short, _, _ := strings.Cut(help, "\n")
	return &cobra.Command{
		Use:     "demo",
		Short:   short,
		Long:    help + "\n\nThe local stack is started if it is not running, and is left running.",
		Example: "  {app} demo\n  {app} demo --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := c.localStack()
			if errors.Is(err, localstack.ErrNotRunning) {
				_, err = c.up(cmd.Context(), localstack.Options{})
			}
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), demoTime)
			defer cancel()
			s, err := c.session(ctx)
			if err != nil {
				return err
			}
			return c.play(ctx, s)
		},
	}
}

// play runs the demo. What it prints is shown at once as text, and gathered for one document as JSON.
func (c *cli) play(ctx context.Context, s *Session) error {
	items := []any{}
	s.print = func(result any, text func(io.Writer)) error {
		if items = append(items, result); c.json {
			return nil
		}
		row(c.stdout)
		return c.print(result, text)
	}
	demo := c.Demo
	if demo == nil {
		demo = noDemo
	}
	err := demo(ctx, s)
	if err != nil && !errors.Is(err, errFinding) {
		return err
	}
	return cmp.Or(c.print(map[string]any{"api_url": s.APIURL, "items": items}, func(w io.Writer) {
		row(w)
		row(w, "The stack is still running, with its API at "+s.APIURL)
		row(w, c.say("  {app} console"), "browse it")
		row(w, c.say("  {app} audit"), "prove that every event reached every subscriber")
		row(w, c.say("  {app} down"), "stop it")
	}), err)
}

func noDemo(ctx context.Context, s *Session) error {
	row(s.cli.stderr, s.cli.say("{App} has no story to play yet: give one as Demo in cmd/{app}/main.go."))
	return s.PrintAudit(ctx)
}
