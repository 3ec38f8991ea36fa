package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/user"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/spf13/cobra"

	"orderflow/internal/dev/progress"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/names"
)

// dlqAction is a command line of redrive, edit or discard.
type dlqAction struct {
	dlq.Action
	all, yes bool
}

// dlqActionCommand gives cmd the flags, checks and output that the three share.
func dlqActionCommand(c *cli, cmd *cobra.Command, act func(context.Context, dlq.Queue, dlqAction) (dlq.Report, error)) *cobra.Command {
	var action dlqAction
	selectionFlags(cmd, &action.Selection)
	cmd.Flags().BoolVar(&action.all, "all", false, "every parked message of the service")
	cmd.Flags().BoolVar(&action.DryRun, "dry-run", false, "say what would be done, and change nothing")
	cmd.Flags().BoolVarP(&action.yes, "yes", "y", false, "do not ask")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return misuse("name the service whose DLQ to act on")
		case len(args) > 1 && action.all:
			return misuse("give either IDs or --all")
		case len(args) == 1 && !action.all && action.Error == "" && action.Type == "":
			return misuse("choose messages with IDs, --error, --type or --all")
		}
		return nil
	}
	cmd.RunE = c.onQueue(func(ctx context.Context, l *ledger.Ledger, q dlq.Queue, ids []string) (err error) {
		action.IDs = ids
		if action.By, err = operatorName(ctx, l); err != nil {
			return err
		}
		report, err := act(ctx, q, action)
		return c.reportAction(report, err, len(ids) > 0)
	})
	return cmd
}

// reportAction also tells what was done before an error.
func (c *cli) reportAction(report dlq.Report, err error, named bool) error {
	if err != nil && len(report.Items) == 0 {
		return err
	}
	c.warnUnseen(report.Service, report.Unseen, report.Elsewhere)
	err = cmp.Or(err, c.print(report, func(w io.Writer) { c.printActed(w, report) }))
	if err == nil && (report.Count(dlq.Refused) > 0 || report.Unseen > 0 && !named) {
		return errFinding
	}
	return err
}

// operatorName is who AWS says is calling, or on the local stack the user of this machine.
func operatorName(ctx context.Context, l *ledger.Ledger) (string, error) {
	if l.Manifest.Stage == names.LocalStage {
		if current, err := user.Current(); err == nil {
			return current.Username, nil
		}
		return fmt.Sprint("uid ", os.Getuid()), nil
	}
	caller, err := sts.NewFromConfig(l.AWS).GetCallerIdentity(ctx, nil)
	if err != nil {
		return "", err
	}
	return aws.ToString(caller.Arn), nil
}

func (c *cli) printActed(w io.Writer, report dlq.Report) {
	if len(report.Items) == 0 {
		row(w, "No parked message of "+report.Service+" matches.")
	}
	for _, result := range report.Items {
		outcome := string(result.Outcome)
		if report.DryRun {
			outcome = "would be " + outcome
		}
		if result.Reason != "" {
			outcome += ": " + result.Reason
		}
		row(w, result.ID, cmp.Or(result.Type, "-"), outcome)
	}
	if !report.DryRun && report.Count(dlq.Edited) > 0 {
		fmt.Fprintf(w, "An edited message stays parked until: %s dlq redrive %s ID\n", c.again(), report.Service)
	}
}

// waiting shows a spinner while an action works through a DLQ.
func (c *cli) waiting(act func() (dlq.Report, error)) (dlq.Report, error) {
	spinner := progress.Bar(c.stderr, "Working through the DLQ", -1)
	defer func() { _ = spinner.Finish() }()
	return act()
}

func dlqRedriveCommand(c *cli) *cobra.Command {
	return dlqActionCommand(c, &cobra.Command{
		Use:   "redrive SERVICE [ID]...",
		Short: "Send parked messages to their subscriber again",
		Long: `Send parked messages to their subscriber again, as edited if they were. The relay's go to every subscriber of their type.

Each is deleted only after it is sent, so stopping a redrive loses nothing.`,
		Example: "  {app} dlq redrive SERVICE --all\n  {app} dlq redrive SERVICE --error timeout --dry-run",
	}, func(ctx context.Context, q dlq.Queue, action dlqAction) (dlq.Report, error) {
		return c.waiting(func() (dlq.Report, error) { return q.Redrive(ctx, action.Action) })
	})
}

func dlqDiscardCommand(c *cli) *cobra.Command {
	return dlqActionCommand(c, &cobra.Command{
		Use:     "discard SERVICE [ID]...",
		Short:   "Give up on parked messages",
		Long:    "Give up on parked messages: no copy, repair or replay will take effect, until `dlq undiscard`. `dlq history` keeps the original.",
		Example: "  {app} dlq discard SERVICE 0194f3a2-7c1e-7b52-9d4e-3f6a8c0b1d27\n  {app} dlq discard SERVICE --all --yes",
	}, func(ctx context.Context, q dlq.Queue, action dlqAction) (dlq.Report, error) {
		if !action.yes && !action.DryRun {
			contents, err := q.Look(ctx, action.Selection)
			if err != nil || contents.Count == 0 {
				return dlq.Report{Service: q.Service.Name, Items: []dlq.Result{}, Unseen: contents.Unseen, Elsewhere: contents.Elsewhere}, err
			}
			for _, group := range contents.Groups {
				row(c.stderr, fmt.Sprintf("%d × %s", group.Count, group.Error))
			}
			question := fmt.Sprintf("Discard %s of %s?", counted(contents.Count, "message"), contents.Service)
			if err := c.confirm(ctx, false, question); err != nil {
				return dlq.Report{}, err
			}
			// The answer was about these, and not about what is parked meanwhile.
			action.IDs, action.Listed = nil, true
			for _, entry := range contents.Items {
				action.IDs = append(action.IDs, entry.ID)
			}
		}
		return c.waiting(func() (dlq.Report, error) { return q.Discard(ctx, action.Action) })
	})
}

func dlqUndiscardCommand(c *cli) *cobra.Command {
	var action dlq.Action
	cmd := &cobra.Command{
		Use:     "undiscard SERVICE ID...",
		Aliases: []string{"restore"},
		Short:   "Take back a discard, and send the event again",
		Long:    "Take back a discard, and send the event again, as edited if it was. One that still fails is parked again. `dlq history` lists the discards.",
		Example: "  {app} dlq undiscard SERVICE 0194f3a2-7c1e-7b52-9d4e-3f6a8c0b1d27",
		Args:    cobra.MinimumNArgs(2),
		RunE: c.onQueue(func(ctx context.Context, l *ledger.Ledger, q dlq.Queue, ids []string) (err error) {
			action.IDs = ids
			if action.By, err = operatorName(ctx, l); err != nil {
				return err
			}
			report, err := q.Undiscard(ctx, action)
			return c.reportAction(report, err, true)
		}),
	}
	cmd.Flags().BoolVar(&action.DryRun, "dry-run", false, "say what would be done, and change nothing")
	return cmd
}
