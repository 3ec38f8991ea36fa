package cli

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"orderflow/internal/ops/logs"
	"orderflow/internal/ops/manifest"
)

func logsCommand(c *cli) *cobra.Command {
	var since time.Duration
	var follow bool
	cmd := &cobra.Command{
		Use:     "logs [SERVICE]",
		Short:   "Print the functions' logs, oldest first",
		Long:    "Print the logs of one service or of all, oldest first. With --json, each line is one object.",
		Example: "  {app} logs\n  {app} logs SERVICE --since 5m --follow",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			t, err := c.target(ctx)
			if err != nil {
				return err
			}
			services := t.Services
			if len(args) == 1 {
				service, err := t.Service(args[0])
				if err != nil {
					return misuse("%v", err)
				}
				services = []manifest.Service{service}
			}
			reader := logs.NewReader(t.AWS, services, time.Now().Add(-since))
			for {
				lines, err := reader.Next(ctx)
				if err == nil {
					err = c.printLog(lines)
				}
				if !follow || (err != nil && ctx.Err() == nil) {
					return err
				}
				select {
				case <-ctx.Done(): // the way to end --follow
					return nil
				case <-time.After(time.Second):
				}
			}
		},
	}
	DurationFlag(cmd, &since, "since", time.Hour, "how far back to begin")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing new lines")
	return cmd
}

func (c *cli) printLog(lines []logs.Line) (err error) {
	for _, line := range lines {
		if c.json {
			err = json.NewEncoder(c.stdout).Encode(line)
		} else {
			_, err = fmt.Fprintf(c.stdout, "%s %-13s %s\n", line.Time.Local().Format(time.TimeOnly), line.Service, plain(line.Message))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
