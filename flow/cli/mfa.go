package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"orderflow/internal/ops/users"
	"orderflow/internal/runtime/names"
)

func mfaCommand(c *cli) *cobra.Command {
	var show func(page string)
	cmd := &cobra.Command{
		Use:     "mfa",
		Short:   "Sign in to a stage on AWS, and enrol an authenticator app as your second factor",
		Example: "  {app} mfa --stage prod",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			pool, err := c.pool(cmd.Context())
			if err != nil {
				return err
			}
			enrolment, err := pool.Enrol(cmd.Context(), names.LoginCallback, show)
			if err != nil {
				return err
			}
			fmt.Fprintln(c.stderr, "Add this key to your authenticator app:", enrolment.Secret)
			if err := c.confirmCode(cmd.Context(), enrolment); err != nil {
				return err
			}
			return c.print(map[string]bool{"enrolled": true}, func(w io.Writer) { row(w, "Each sign-in now asks for a code.") })
		},
	}
	show = c.signInPage(cmd)
	return cmd
}

// confirmCode asks until the code is right, or the user gives none.
func (c *cli) confirmCode(ctx context.Context, enrolment users.Enrolment) error {
	for {
		code := c.ask(ctx, "The app's code:")
		if code == "" {
			return errors.New("no code was given, so the app is not enrolled")
		}
		err := enrolment.Confirm(ctx, code)
		if !errors.Is(err, users.ErrWrongCode) {
			return err
		}
		fmt.Fprintln(c.stderr, err)
	}
}
