package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/progress"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/ledger"
)

func auditCommand(c *cli) *cobra.Command {
	var since moment
	var options audit.Options
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Prove that every event reached every subscriber, that nothing is stuck, and that the books agree",
		Long: `Compare the log with each subscriber's markers, read the DLQs, look for stuck workflows and overdue timers,
and check the books and each subject's sequence.

Without --since it checks the last day, and everything older that the scheduled audit has not proved.
Work that is under way is listed as not yet proved, and exits 0. Exit status 1 means that something could not be read,
or is missing, parked, stuck, overdue or mismatched, also when --repair has just sent it again.`,
		Example: "  {app} audit\n  {app} audit --since 2h --grace 0s --repair\n  {app} audit --since all --stage prod",
		Args:    cobra.NoArgs,
		RunE: c.onLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			spinner := progress.Bar(c.stderr, "Checking events", -1)
			options.Since, options.Progress = since.Time, func(checked int) { _ = spinner.Set(checked) }
			report, err := audit.Run(ctx, l, options)
			_ = spinner.Finish()
			if err != nil {
				return err
			}
			if err := c.print(report, func(w io.Writer) { c.printAudit(w, report) }); err != nil || report.Clean() {
				return err
			}
			return errFinding
		}),
	}
	cmd.Flags().Var(&since, "since", "where to begin: "+momentHelp+", or all")
	DurationFlag(cmd, &options.Grace, "grace", ledger.DefaultGrace, "how long an event may be pending before it is missing")
	cmd.Flags().BoolVar(&options.Repair, "repair", false, "send what is missing to the subscriber that lacks it")
	cmd.Flags().BoolVar(&options.RestoreMarkers, "restore-markers", false, "mark as done what had taken effect, but has lost its marker")
	cmd.Flags().IntVar(&options.Limit, "limit", audit.DefaultLimit, "list at most this many findings of each kind; all are counted and repaired")
	cmd.AddCommand(acknowledgeCommand(c))
	return cmd
}
