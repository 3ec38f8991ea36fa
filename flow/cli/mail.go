package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"orderflow/localstack/mailbox"
)

func mailCommand(c *cli) *cobra.Command {
	var filter mailbox.Filter
	cmd := &cobra.Command{
		Use:   "mail",
		Short: "Show the mail that the local stack has sent",
		Long: `Show the mail that the local stack has sent, oldest first. None of it leaves this machine.
With --json, each item has its HTML too.`,
		Example: "  {app} mail\n  {app} mail --to ada@example.com --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stack, err := c.localStack()
			if err != nil {
				return err
			}
			mails, err := mailbox.Read(cmd.Context(), stack.Endpoint, filter)
			if err != nil {
				return err
			}
			if len(mails) == 0 && !c.json {
				fmt.Fprintln(c.stderr, c.say("No mail found. A user gets some only if their token has an address: `{app} token --email`."))
			}
			return c.print(listOf(mails), func(w io.Writer) {
				for _, mail := range mails {
					printMail(w, mail)
				}
			})
		},
	}
	cmd.Flags().StringVar(&filter.To, "to", "", "only mail to this address")
	cmd.Flags().StringVar(&filter.CorrelationID, strings.ReplaceAll(c.say("{noun}"), " ", "-"), "", "only mail whose last line names the {noun} with this ID")
	return cmd
}

func printMail(w io.Writer, mail mailbox.Mail) {
	row(w, "Date:", mail.Time.Local().Format(time.DateTime))
	row(w, "To:", mail.To)
	row(w, "Subject:", mail.Subject)
	fmt.Fprintln(w)
	for line := range strings.Lines(mail.Text) {
		fmt.Fprintln(w, strings.TrimRight("    "+plain(line), " "))
	}
	fmt.Fprintln(w)
}
