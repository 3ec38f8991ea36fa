package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/timeline"
	"orderflow/internal/runtime/names"
)

func timelineCommand(c *cli) *cobra.Command {
	var grace time.Duration
	cmd := &cobra.Command{
		Use:     "timeline {ID}",
		Short:   "Tell {a noun}'s story: its events, their subscribers and its workflow",
		Example: "  {app} timeline {ID}",
		Args:    cobra.ExactArgs(1),
		RunE: c.onLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			story, err := timeline.Of(ctx, l, args[0], grace)
			if err != nil {
				return err
			}
			return c.print(story, func(w io.Writer) { c.printTimeline(w, story) })
		}),
	}
	DurationFlag(cmd, &grace, "grace", ledger.DefaultGrace, "how long an event may be pending before it is missing")
	return cmd
}

// printTimeline writes tables, so w must line up cells.
func (c *cli) printTimeline(w io.Writer, t timeline.Timeline) {
	began := t.Events[0].Time
	offset := func(at time.Time) string { return "+" + brief(at.Sub(began)) }
	row(w, c.say("{Noun} ")+t.CorrelationID+", from "+stamp(began))
	row(w)
	row(w, "TIME", "EVENT", "FROM", "CAUSED BY", "SUBSCRIBERS")
	var troubles []string
	for _, event := range t.Events {
		states := make([]string, len(event.Subscribers))
		for i, s := range event.Subscribers {
			if states[i] = s.Name + " " + strings.ToUpper(string(s.State)); s.DelayMS != nil {
				states[i] = s.Name + " ✓ " + brief(time.Duration(*s.DelayMS)*time.Millisecond)
			} else if s.Error != "" {
				troubles = append(troubles, fmt.Sprintf("%s, %s %s: %s", s.Name, event.Type, event.ID, s.Error))
			}
		}
		row(w, offset(event.Time), event.Type, names.ServiceOf(event.Source),
			event.Cause(), cmp.Or(strings.Join(states, ", "), "none"))
	}
	for _, trouble := range troubles {
		row(w, "! "+trouble)
	}
	for _, run := range t.Workflows {
		row(w)
		row(w, "Workflow "+run.Workflow+" "+run.Name+": "+strings.ToLower(run.Status))
		for i, step := range run.Steps {
			outcome := string(step.State)
			if run.Caught(i) {
				outcome = "went on"
			}
			if !step.Ended.IsZero() {
				outcome += " after " + brief(step.Ended.Sub(step.Started))
			}
			if step.Attempts > 1 {
				outcome += ", " + counted(step.Attempts, "attempt")
			}
			row(w, offset(step.Started), step.Name, strings.TrimSuffix(outcome+": "+step.Error, ": "))
		}
	}
}
