package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"orderflow/internal/ops/dlq"
)

func dlqEditCommand(c *cli) *cobra.Command {
	var file string
	var assignments []string
	cmd := dlqActionCommand(c, &cobra.Command{
		Use:   "edit SERVICE [ID]...",
		Short: "Correct parked messages, to be redriven",
		Long: `Correct the envelope of parked messages: with --set, from --file or standard input, or else in $VISUAL or $EDITOR.

An edit must follow the event's schema and keeps its ID, so only one of original and edit can take effect.
It is recorded with the original, who and when. The message stays parked until it is redriven.`,
		Example: `  {app} dlq edit SERVICE 0194f3a2-7c1e-7b52-9d4e-3f6a8c0b1d27
  {app} dlq edit SERVICE --error currency --set data.currency=GBP --dry-run`,
	}, func(ctx context.Context, q dlq.Queue, action dlqAction) (dlq.Report, error) {
		rewrite, err := dlq.Assign(assignments...)
		if len(assignments) == 0 {
			var text []byte
			text, action.IDs, err = c.replacement(ctx, q, action.Selection, file)
			rewrite = func([]byte) ([]byte, error) { return text, nil }
		}
		if err != nil {
			return dlq.Report{}, err
		}
		return c.waiting(func() (dlq.Report, error) { return q.Edit(ctx, action.Action, rewrite) })
	})
	cmd.Flags().StringArrayVar(&assignments, "set", nil, "set one field, as PATH=VALUE: data.rooms.0.beds=2; null removes it")
	cmd.Flags().StringVarP(&file, "file", "f", "", "the new envelope of one message; - is standard input")
	cmd.MarkFlagsMutuallyExclusive("set", "file")
	return cmd
}

// replacement gets a whole new envelope for the one event that is chosen. The DLQ is not held meanwhile.
func (c *cli) replacement(ctx context.Context, q dlq.Queue, selection dlq.Selection, file string) (text []byte, ids []string, err error) {
	contents, err := q.Look(ctx, selection)
	if err != nil {
		return nil, nil, err
	}
	if contents.Count == 0 {
		return nil, nil, fmt.Errorf("no parked message of %s matches", contents.Service)
	}
	entry := contents.Items[0]
	if slices.ContainsFunc(contents.Items, func(other *dlq.Entry) bool { return other.ID != entry.ID }) {
		return nil, nil, misuse("%d messages match, and a whole envelope fits only one: name it, or use --set", contents.Count)
	}
	if file != "" && file != "-" {
		text, err = os.ReadFile(file)
		return text, []string{entry.ID}, err
	}
	if input, ok := c.stdin.(*os.File); file == "-" || !ok || !isatty.IsTerminal(input.Fd()) {
		text, err = io.ReadAll(c.stdin)
	}
	if err == nil && len(text) == 0 && file == "" {
		text, err = c.inEditor(ctx, entry.Envelope())
	}
	return text, []string{entry.ID}, err
}

func (c *cli) inEditor(ctx context.Context, envelope []byte) ([]byte, error) {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if editor == "" {
		return nil, misuse("give the edit with --set or --file, or set EDITOR")
	}
	envelope = append(envelope, '\n')
	file, err := os.CreateTemp("", c.Name+"-edit-*.json")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(envelope)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	// Through the shell, since the variable may hold arguments too.
	process := exec.CommandContext(ctx, "sh", "-c", editor+` "$1"`, "editor", file.Name())
	process.Stdin, process.Stdout, process.Stderr = c.stdin, c.stderr, c.stderr
	if err := process.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w", editor, err)
	}
	edited, err := os.ReadFile(file.Name())
	if err == nil && bytes.Equal(edited, envelope) {
		return nil, errors.New("the file was not changed, so nothing was edited")
	}
	return edited, err
}
