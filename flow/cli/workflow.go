package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/retry"
)

func workflowCommand(c *cli) *cobra.Command {
	var all bool
	again := &cobra.Command{
		Use:   "retry ({ID}... | --all)",
		Short: "Finish the stuck workflows of {a noun}",
		Long: `Finish the stuck workflows of {a noun}.

An execution that has ended is run again from the top, which repeats no effect. One that still runs is
sent the answer that it missed. A workflow that is not stuck is left as it is. So is one that needs
a person's decision, and the command says what that person can do.`,
		Example: "  {app} workflow retry {ID}\n  {app} workflow retry --all",
		PreRunE: func(_ *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return misuse("%s", c.say("give either {noun} IDs or --all"))
			}
			return nil
		},
		RunE: c.onLedger(func(ctx context.Context, l *ledger.Ledger, ids []string) (err error) {
			retries := retry.Run(ctx, l, ids...)
			if all {
				if retries, err = retry.All(ctx, l); err != nil {
					return err
				}
			}
			err = c.print(listOf(retries), func(w io.Writer) { printRetries(w, retries) })
			if err == nil && slices.ContainsFunc(retries, func(r retry.Result) bool { return r.Error != "" || len(r.Stopped) > 0 }) {
				return errFinding
			}
			return err
		}),
	}
	again.Flags().BoolVar(&all, "all", false, "every {noun} that is stuck")
	cmd := &cobra.Command{Use: "workflow", Short: "Finish stuck workflows"}
	cmd.AddCommand(again)
	return cmd
}

func printRetries(w io.Writer, retries []retry.Result) {
	if len(retries) == 0 {
		row(w, "Nothing is stuck.")
	}
	for _, r := range retries {
		if len(r.Started) > 0 {
			row(w, r.CorrelationID, "started "+strings.Join(r.Started, ", "))
		}
		if len(r.Resumed) > 0 {
			row(w, r.CorrelationID, "resumed "+strings.Join(r.Resumed, ", "))
		}
		if len(r.Advice) == 0 && len(r.Stopped) > 0 {
			row(w, r.CorrelationID, "left for a person to decide: "+strings.Join(r.Stopped, ", "))
		}
		for _, advice := range r.Advice {
			row(w, r.CorrelationID, advice)
		}
		if r.Error != "" {
			row(w, r.CorrelationID, "failed: "+r.Error)
		} else if len(r.Started)+len(r.Resumed)+len(r.Stopped) == 0 {
			row(w, r.CorrelationID, "nothing to start or resume")
		}
	}
}
