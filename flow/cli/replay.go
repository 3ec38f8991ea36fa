package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/progress"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/replay"
)

type replayed struct {
	*replay.Plan
	DryRun bool `json:"dry_run,omitempty"`
	Sent   int  `json:"sent"`
}

func replayCommand(c *cli) *cobra.Command {
	var request replay.Request
	var since, until moment
	var rate int
	var dryRun, yes bool
	cmd := &cobra.Command{
		Use:   "replay --to SERVICE",
		Short: "Send logged events to one subscriber",
		Long: `Send logged events straight to one subscriber's queue. No other subscriber sees them.

The subscriber skips what it has already handled or discarded, so a replay can be stopped and run again.`,
		Example: "  {app} replay --to SERVICE --dry-run\n  {app} replay --to SERVICE --since 7d --type TYPE --rate 50",
		Args:    cobra.NoArgs,
		RunE: c.onLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) (err error) {
			if rate < 1 {
				return misuse("--rate must be at least 1")
			}
			request.Since, request.Until = since.Time, until.Time
			result := replayed{DryRun: dryRun}
			spinner := progress.Bar(c.stderr, "Counting events", -1)
			result.Plan, err = replay.Prepare(ctx, l, request)
			_ = spinner.Finish()
			if err == nil && !dryRun && result.Events > 0 {
				result.Sent, err = c.runReplay(ctx, result.Plan, rate, yes)
			}
			if err != nil {
				return err
			}
			return c.print(result, result.text)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&request.To, "to", "", "the subscriber")
	flags.Var(&since, "since", "where to begin, if not at the log's beginning: "+momentHelp)
	flags.Var(&until, "until", "where to end, if not now")
	flags.StringSliceVar(&request.Types, "type", nil, "only these types of event")
	flags.IntVar(&rate, "rate", replay.DefaultRate, "at most this many events a second")
	flags.BoolVar(&dryRun, "dry-run", false, "count the events, and send none")
	flags.BoolVarP(&yes, "yes", "y", false, "do not ask, even if the subscriber has outside effects")
	_ = cmd.MarkFlagRequired("to")
	return cmd
}

func (c *cli) runReplay(ctx context.Context, plan *replay.Plan, rate int, yes bool) (int, error) {
	question := fmt.Sprintf("%s calls other systems, and will do so for each of these events that it has never handled. Send %s?",
		plan.To, counted(plan.Events, "event"))
	if err := c.confirm(ctx, yes || !plan.Outside, question); err != nil {
		return 0, err
	}
	bar := progress.Bar(c.stderr, "Replaying to "+plan.To, plan.Events)
	defer func() { _ = bar.Finish() }()
	return plan.Run(ctx, rate, func(sent int) { _ = bar.Set(sent) })
}

func (r replayed) text(w io.Writer) {
	for _, eventType := range slices.Sorted(maps.Keys(r.ByType)) {
		row(w, eventType, r.ByType[eventType])
	}
	if r.DryRun {
		fmt.Fprintf(w, "Would send %s to %s.\n", counted(r.Events, "event"), r.To)
	} else {
		fmt.Fprintf(w, "Sent %s to %s.\n", counted(r.Sent, "event"), r.To)
	}
}
