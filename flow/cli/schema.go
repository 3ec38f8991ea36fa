package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/checkout"
	"orderflow/internal/dev/progress"
	"orderflow/internal/dev/schema"
)

func schemaCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "schema", Short: "Check and generate the contracts of a checkout"}
	cmd.AddCommand(&cobra.Command{
		Use:   "check",
		Short: "Refuse a change that breaks a published event",
		Long: `Compare the events' Go types in this checkout with the published schemas in events/schemas.
A new optional field is compatible. Any other change to a version is a finding.
Then check the services' declarations, as a deploy does.`,
		Example: "  {app} schema check",
		Args:    cobra.NoArgs,
		RunE: inCheckout(func(cmd *cobra.Command, root string) error {
			var report schema.Report
			if err := progress.NewSteps(c.stderr).Run("Comparing the events with their published schemas", func() (err error) {
				if report, err = schema.CheckCheckout(cmd.Context(), root); err != nil || len(report.Breaking) > 0 {
					return err
				}
				return schema.CheckDeclarations(cmd.Context(), root)
			}); err != nil {
				return err
			}
			if err := c.print(report, func(w io.Writer) { printReport(w, root, report) }); err != nil || len(report.Breaking) == 0 {
				return err
			}
			return errFinding
		}),
	}, &cobra.Command{
		Use:   "generate",
		Short: "Write the schemas, examples, AsyncAPI and OpenAPI files, and docs/events.md",
		Long: `Write the schemas, examples, AsyncAPI and OpenAPI files, and docs/events.md, from this checkout's source.
It writes nothing if "schema check" would refuse.`,
		Example: "  {app} schema generate",
		Args:    cobra.NoArgs,
		RunE: inCheckout(func(cmd *cobra.Command, root string) error {
			var changed []string
			if err := progress.NewSteps(c.stderr).Run("Generating the contracts", func() (err error) {
				changed, err = schema.Regenerate(cmd.Context(), root)
				return err
			}); err != nil {
				return err
			}
			return c.print(map[string]any{"changed": changed}, func(w io.Writer) {
				for _, file := range changed {
					row(w, "wrote", file)
				}
				if len(changed) == 0 {
					row(w, "Everything was up to date.")
				}
			})
		}),
	})
	return cmd
}

func printReport(w io.Writer, root string, report schema.Report) {
	if err := report.Err(); err != nil {
		fmt.Fprintln(w, err)
		return
	}
	fmt.Fprintf(w, "All %d events are compatible with their published schemas.\n", len(report.Checked))
	if len(report.Unpublished) > 0 {
		fmt.Fprintf(w, "`%s schema generate` will publish, and so freeze:\n", checkout.Command(root))
	}
	for _, change := range report.Unpublished {
		fmt.Fprintln(w, " ", change)
	}
}

// inCheckout runs a command that reads or changes the user's own source.
func inCheckout(run func(cmd *cobra.Command, root string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		root, err := findCheckout()
		if err != nil {
			return err
		}
		return run(cmd, root)
	}
}

func findCheckout() (string, error) {
	root, ok := checkout.Find()
	if !ok {
		return "", misuse("this command works on an application's source: run it inside a checkout")
	}
	return root, nil
}
