package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/checkout"
	"orderflow/internal/dev/starter"
)

func upgradeCommand(c *cli) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "upgrade",
		Short: "Move the application in this folder to this program's version of the library",
		Long: `Replace the application's copy of the library with this program's, and add to go.mod and go.sum what that needs.
No other file changes. If it is interrupted, run it again.`,
		Example: "  orderflow upgrade",
		Args:    cobra.NoArgs,
	}
	c.withRelease(cmd, func(release starter.Release) error {
		root, err := findCheckout()
		if err != nil {
			return err
		}
		done, err := release.Upgrade(cmd.Context(), root, force)
		if err != nil {
			return err
		}
		return c.print(done, func(w io.Writer) {
			if len(done.Changed) == 0 {
				row(w, "The library is already this program's, "+done.To+".")
				return
			}
			for _, file := range done.Changed {
				row(w, "changed", file)
			}
			fmt.Fprintf(w, "\nThe library is now %s. Follow any steps in %s/CHANGELOG.md, then:\n  %s schema generate\n  go test ./...\n",
				done.To, done.Library, checkout.Command(root))
		})
	})
	cmd.Flags().BoolVar(&force, "force", false, "discard edits inside the library's folder, and allow an older version")
	return cmd
}
