package cli

import (
	"io"

	"github.com/spf13/cobra"

	"orderflow/localstack"
)

func downCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "down",
		Short: "Stop the local stack and discard its data",
		Long: `Stop the local stack and discard its data.
After "up --endpoint", delete {App} from that LocalStack and leave it running.`,
		Example: "  {app} down",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := c.home()
			if err != nil {
				return err
			}
			if err := localstack.Down(cmd.Context(), home); err != nil {
				return err
			}
			return c.print(status{Stage: c.stage}, func(w io.Writer) { row(w, "The local stack is down.") })
		},
	}
}
