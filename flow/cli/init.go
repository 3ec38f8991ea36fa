package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/progress"
	"orderflow/internal/dev/starter"
)

func initCommand(c *cli) *cobra.Command {
	var app starter.Application
	cmd := &cobra.Command{
		Use:   "init NAME --module PATH",
		Short: "Make a new application in the folder NAME",
		Long: `Make a new application in the folder NAME, with a small working domain to replace, and the library
in ` + starter.LibraryDir + `. Its resources on AWS are named NAME-<stage>-…, so NAME is up to 26 lower-case
letters, digits and hyphens. The folder must be absent or empty.`,
		Example: "  orderflow init clinic --module example.com/clinic",
		Args:    cobra.ExactArgs(1),
	}
	c.withRelease(cmd, func(release starter.Release) error {
		app.Name, app.Module = strings.TrimSpace(cmd.Flags().Arg(0)), strings.TrimSpace(app.Module)
		for kind := range release.Kinds() {
			if chosen, _ := cmd.Flags().GetBool(kind); chosen {
				app.Kind = kind
			}
		}
		var created []string
		if err := progress.NewSteps(c.stderr).Run("Making the application", func() (err error) {
			created, err = release.Init(cmd.Context(), ".", app)
			return err
		}); err != nil {
			return err
		}
		return c.print(map[string]any{"name": app.Name, "module": app.Module, "library": starter.LibraryDir, "created": created}, func(w io.Writer) {
			fmt.Fprintf(w, "Made %s. Its README.md says what is where. Next:\n  cd %[1]s\n  go run ./cmd/%[1]s demo\n  go test ./...\n", app.Name)
		})
	})
	cmd.Flags().StringVar(&app.Module, "module", "", "the `PATH` of its Go module, such as example.com/clinic")
	if !cmd.Hidden {
		_ = cmd.MarkFlagRequired("module") // it fails only for a flag that does not exist
		for kind, meaning := range c.release().Kinds() {
			cmd.Flags().Bool(kind, false, meaning)
		}
	}
	return cmd
}

func (c *cli) release() starter.Release {
	return starter.Release{Version: versionName(), Source: c.Source}
}

// withRelease finishes a command that unpacks the library, which only Orderflow's own program carries.
func (c *cli) withRelease(cmd *cobra.Command, run func(starter.Release) error) {
	cmd.Hidden = !c.release().CanInit()
	cmd.RunE = func(*cobra.Command, []string) error {
		if cmd.Hidden {
			return misuse("this program does not carry the library: install the Orderflow that you want, and run `orderflow %s`", cmd.Name())
		}
		err := run(c.release())
		if choice, bad := errors.AsType[starter.ChoiceError](err); bad {
			return misuse("%v", choice)
		}
		return err
	}
}
