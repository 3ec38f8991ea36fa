package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"orderflow/internal/runtime/names"
)

func loginCommand(c *cli) *cobra.Command {
	var show func(page string)
	cmd := &cobra.Command{
		Use:     "login",
		Short:   "Sign in to a stage on AWS through the browser, and print the bearer token",
		Example: "  TOKEN=$({app} login --stage prod)",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			pool, err := c.pool(cmd.Context())
			if err != nil {
				return err
			}
			token, err := pool.Login(cmd.Context(), names.LoginCallback, show)
			if err != nil {
				return err
			}
			return c.print(map[string]string{"token": token}, func(w io.Writer) { row(w, token) })
		},
	}
	show = c.signInPage(cmd)
	return cmd
}

// signInPage gives cmd the flag --no-browser, and returns a function that sends the user to a page.
func (c *cli) signInPage(cmd *cobra.Command) func(page string) {
	noBrowser := cmd.Flags().Bool("no-browser", false, "only print the page's address")
	return func(page string) {
		fmt.Fprintln(c.stderr, "Sign in at", page)
		if !*noBrowser {
			openBrowser(page)
		}
	}
}
