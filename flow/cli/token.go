package cli

import (
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"orderflow/flow/auth"
	"orderflow/internal/runtime/bearer"
)

func tokenCommand(c *cli) *cobra.Command {
	var holder auth.Identity
	var ttl time.Duration
	cmd := &cobra.Command{
		Use:   "token --sub ID",
		Short: "Print a bearer token for the local stack",
		Example: `  {app} token --sub ada --email ada@example.com
  {app} token --sub grace --role admin`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			holder.Subject, holder.Email = strings.TrimSpace(holder.Subject), strings.TrimSpace(holder.Email)
			if holder.Subject == "" {
				return misuse("--sub needs the holder's ID")
			}
			if bearer.IsPersonal(holder.Subject) {
				return misuse("--sub is kept in the event log for good: give an ID such as ada, and the address as --email")
			}
			if _, err := c.home(); err != nil {
				return err
			}
			var t target
			if t, holder.Groups, err = c.targetWithRoles(cmd.Context(), holder.Groups, c.target); err != nil {
				return err
			}
			token, err := t.Local.Token(holder, ttl)
			if err != nil {
				return err
			}
			return c.print(map[string]string{"token": token}, func(w io.Writer) { row(w, token) })
		},
	}
	cmd.Flags().StringVar(&holder.Subject, "sub", "", "the holder's `ID`")
	cmd.Flags().StringSliceVar(&holder.Groups, "role", nil, c.roleHelp())
	cmd.Flags().StringVar(&holder.Email, "email", "", "the holder's mail `address`")
	DurationFlag(cmd, &ttl, "ttl", 24*time.Hour, "how long the token lasts")
	return cmd
}
