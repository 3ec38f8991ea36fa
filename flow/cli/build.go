package cli

import (
	"io"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/build"
	"orderflow/internal/dev/checkout"
	"orderflow/internal/dev/progress"
)

func buildCommand(c *cli) *cobra.Command {
	var out, goos, goarch string
	cmd := &cobra.Command{
		Use:   "build --out DIR",
		Short: "Build each function as DIR/SERVICE/bootstrap",
		Long: `Build each function as DIR/SERVICE/bootstrap, for this machine unless told otherwise.
A deploy builds for itself, so neither "up" nor "cdk deploy" needs this.`,
		Example: "  {app} build --out dist/functions\n  {app} build --out dist/lambda --os linux --arch arm64",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if out == "" {
				return misuse("--out needs a folder")
			}
			source, err := checkout.Source(cmd.Context(), c.Name, c.Source)
			if err != nil {
				return err
			}
			var services []string
			err = progress.NewSteps(c.stderr).Run("Building the functions", func() (err error) {
				services, err = build.Functions(cmd.Context(), source, out, goos, goarch)
				return err
			})
			if err != nil {
				return err
			}
			type executable struct {
				Service string `json:"service"`
				Path    string `json:"path"`
			}
			items := make([]executable, len(services))
			for i, service := range services {
				items[i] = executable{service, filepath.Join(out, service, "bootstrap")}
			}
			return c.print(listOf(items), func(w io.Writer) {
				for _, item := range items {
					row(w, item.Path)
				}
			})
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the folder to write to")
	cmd.Flags().StringVar(&goos, "os", runtime.GOOS, "the operating system to build for")
	cmd.Flags().StringVar(&goarch, "arch", runtime.GOARCH, "the processor to build for")
	return cmd
}
