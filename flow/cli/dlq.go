package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
)

func dlqCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "dlq", Short: "See, redrive, edit and discard parked messages"}
	cmd.AddCommand(dlqListCommand(c), dlqShowCommand(c), dlqHistoryCommand(c), dlqRedriveCommand(c), dlqEditCommand(c), dlqDiscardCommand(c), dlqUndiscardCommand(c))
	return cmd
}

// onQueue makes the body of a command whose arguments are a service and the IDs of events.
func (c *cli) onQueue(body func(ctx context.Context, l *ledger.Ledger, q dlq.Queue, ids []string) error) func(*cobra.Command, []string) error {
	return c.onLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		q, err := dlq.Of(l, args[0])
		if err != nil {
			return err
		}
		return body(ctx, l, q, args[1:])
	})
}

func selectionFlags(cmd *cobra.Command, selection *dlq.Selection) {
	cmd.Flags().StringVar(&selection.Error, "error", "", "only messages whose error contains this text")
	cmd.Flags().StringVar(&selection.Type, "type", "", "only events of this type")
}

func dlqListCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "Count each service's parked messages, by error",
		Example: "  {app} dlq list",
		Args:    cobra.NoArgs,
		RunE: c.onLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			queues, err := dlq.LookAll(ctx, l)
			if err != nil {
				return err
			}
			for i, queue := range queues {
				c.warnUnseen(queue.Service, 0, queue.Elsewhere) // the list itself has what is unseen
				queues[i].Items = nil
			}
			return c.print(listOf(queues), func(w io.Writer) {
				row(w, "SERVICE", "PARKED", "TYPES", "ERROR")
				for _, queue := range queues {
					for _, group := range queue.Groups {
						row(w, queue.Service, group.Count, cmp.Or(strings.Join(group.Types, ", "), "-"), group.Error)
					}
					if queue.Unseen > 0 {
						row(w, queue.Service, queue.Unseen, "-", "(about this many more could not be read just now)")
					} else if queue.Count == 0 {
						row(w, queue.Service, 0, "-", "-")
					}
				}
			})
		}),
	}
}

func dlqShowCommand(c *cli) *cobra.Command {
	var selection dlq.Selection
	cmd := &cobra.Command{
		Use:     "show SERVICE [ID]...",
		Short:   "Show a service's parked messages, grouped by error",
		Long:    "Show a service's parked messages, grouped by error. Looking consumes nothing.",
		Example: "  {app} dlq show SERVICE\n  {app} dlq show relay --error 'breaks its schema' --json",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.onQueue(func(ctx context.Context, _ *ledger.Ledger, q dlq.Queue, ids []string) error {
			selection.IDs = ids
			contents, err := q.Look(ctx, selection)
			if err != nil {
				return err
			}
			c.warnUnseen(contents.Service, contents.Unseen, contents.Elsewhere)
			return c.print(contents, func(w io.Writer) { printContents(w, contents, len(ids) > 0) })
		}),
	}
	selectionFlags(cmd, &selection)
	return cmd
}

func (c *cli) warnUnseen(service string, unseen, elsewhere int) {
	if elsewhere > 0 {
		fmt.Fprintf(c.stderr, "SQS estimates that another program is hiding %d in the DLQ of %s. The estimate can be a minute old.\n", elsewhere, service)
	}
	if unseen > 0 {
		fmt.Fprintf(c.stderr, "About %d more could not be read just now: another reader holds them, or one look does not reach them. Run this again.\n", unseen)
	}
}

func printContents(w io.Writer, contents dlq.Contents, named bool) {
	if contents.Count == 0 {
		row(w, "No parked message of "+contents.Service+" matches.")
	}
	byCause := contents.ByCause()
	const fewEnoughToShowWhole = 5
	for _, group := range contents.Groups {
		row(w, fmt.Sprintf("%d × %s", group.Count, group.Error))
		for _, entry := range byCause[group.Error] {
			printEntry(w, entry, named || contents.Count <= fewEnoughToShowWhole)
		}
		row(w)
	}
}

func printEntry(w io.Writer, entry *dlq.Entry, whole bool) {
	notes := counted(entry.Attempts, "attempt")
	if entry.Edit != nil {
		notes += ", edited"
	}
	if entry.Settled {
		notes += ", settled by another copy"
	}
	row(w, "  "+entry.ID, cmp.Or(entry.Type, "-"), cmp.Or(entry.CorrelationID, "-"), stamp(entry.Time), notes)
	if !whole {
		return
	}
	if entry.Error != entry.Cause() {
		row(w, "    error: "+entry.Error)
	}
	if entry.Original != "" {
		row(w, "    original: "+entry.Original)
	}
	row(w, "    body: "+entry.Body)
	if entry.Edit != nil {
		row(w, "    edit: "+string(entry.Edit))
	}
}

func dlqHistoryCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:     "history SERVICE [ID]",
		Short:   "List the edits and discards of a service's messages",
		Long:    "List the edits and discards of a service's messages, and the discards taken back: who and when, and with an ID or --json the original too.",
		Example: "  {app} dlq history SERVICE",
		Args:    cobra.RangeArgs(1, 2),
		RunE: c.onQueue(func(ctx context.Context, _ *ledger.Ledger, q dlq.Queue, ids []string) error {
			changes, err := q.History(ctx, cmp.Or(ids...))
			if err != nil {
				return err
			}
			return c.print(listOf(changes), func(w io.Writer) {
				if len(changes) == 0 {
					row(w, "Nothing was edited or discarded.")
				}
				for _, change := range changes {
					row(w, stamp(change.At), change.EventID, string(change.Action)+" by "+change.By)
					if len(ids) > 0 {
						row(w, "  original: "+change.Original)
						row(w, "  edit: "+cmp.Or(change.Edit, "none"))
					}
				}
			})
		}),
	}
}
