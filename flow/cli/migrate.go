package cli

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/progress"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/migrations"
	"orderflow/internal/runtime/clock"
)

func migrateCommand(c *cli) *cobra.Command {
	var again bool
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Wait for the services' migrations, or run them all once more",
		Long: `Start the migrations that are yet to run, and wait for them. They also run by themselves after a deploy.

With --again, run all of them once more from the beginning, as after a restore or a rollback.
They go on if this command is stopped. Exit status 1 means that one has stopped, or has not ended in time.`,
		Example: "  {app} migrate\n  {app} migrate --again --stage prod",
		Args:    cobra.NoArgs,
		RunE: c.onLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			if err := migrations.Start(ctx, l, again); err != nil {
				return err
			}
			spinner := progress.Bar(c.stderr, "Migrating rows", -1)
			all, err := migrations.Wait(ctx, l, timeout, func(rows int) { _ = spinner.Set(rows) })
			_ = spinner.Finish()
			if err != nil {
				return err
			}
			err = c.print(listOf(all), func(w io.Writer) {
				if c.printMigrations(w, all); len(all) == 0 {
					row(w, "No service declares a migration.")
				}
			})
			if err == nil && slices.ContainsFunc(all, func(p clock.Progress) bool { return p.State != clock.Done }) {
				return errFinding
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&again, "again", false, "run every migration once more")
	DurationFlag(cmd, &timeout, "timeout", time.Hour, "how long to wait")
	return cmd
}

func (c *cli) printMigrations(w io.Writer, all []clock.Progress) {
	for _, p := range all {
		state := p.Service + " " + p.Name + ": " + p.State + ", " + counted(p.Rows, "row")
		if p.Error != "" {
			state += ". " + p.Error
		}
		if p.State == clock.Stopped {
			state += ". To go on, redrive it from the DLQ of " + p.Service + "; to begin anew: " + c.again() + " migrate --again"
		}
		row(w, "Migration", state)
	}
}
