package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/progress"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/rebuild"
	"orderflow/internal/runtime/layout"
)

func rebuildCommand(c *cli) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "rebuild SERVICE",
		Short: "Derive a read model's rows again from the whole log",
		Long: `Derive a read model's rows again from the whole log, and wait until they have replaced the old ones.
Edits and discards hold, and live traffic may go on. Any service that does not declare itself a read model is refused.

Readers see the old rows meanwhile, and those stand still. So if the command is stopped, run it again.`,
		Example: "  {app} rebuild SERVICE\n  {app} rebuild SERVICE --yes --stage prod",
		Args:    cobra.ExactArgs(1),
		RunE: c.onLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			r, err := rebuild.Prepare(l, args[0])
			if err != nil {
				return err
			}
			name := r.Service.Name
			if err := c.confirm(ctx, yes, "Replace the rows of "+name+" with what the log gives? They stand still until that is done."); err != nil {
				return err
			}
			doing := map[layout.Phase]string{layout.Deriving: "Handling events", layout.Swapping: "Replacing rows", layout.Sweeping: "Tidying up"}
			spinner := progress.Bar(c.stderr, "Rebuilding "+name, -1)
			r.Progress = func(phase layout.Phase, done int) {
				spinner.Describe(doing[phase])
				_ = spinner.Set(done)
			}
			result, err := r.Run(ctx)
			_ = spinner.Finish()
			if err != nil {
				return fmt.Errorf("the rebuild has stopped, and `%s rebuild %s` must be run again: %w", c.again(), name, err)
			}
			return c.print(result, func(w io.Writer) { c.printRebuilt(w, result) })
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func (c *cli) printRebuilt(w io.Writer, r rebuild.Result) {
	fmt.Fprintf(w, "Rebuilt %s from %s, %d of them as edited.\n", r.Service, counted(r.Events, "event"), r.Edited)
	if r.Discarded > 0 {
		row(w, "Left out", counted(r.Discarded, "discarded event"))
	}
	if r.Parked > 0 {
		row(w, "Left out", counted(r.Parked, "parked event")+", until redriven: "+c.again()+" dlq show "+r.Service)
	}
	if r.Unlogged > 0 {
		row(w, "Left out", counted(r.Unlogged, "event")+" that it once handled, but that no log holds or it no longer reads")
	}
}
