package cli

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/ops/migrations"
	"orderflow/internal/runtime/clock"
	"orderflow/localstack"
)

type status struct {
	Running bool   `json:"running"`
	Stage   string `json:"stage"`
	*environment
	Services   []string         `json:"services,omitempty"`
	Migrations []clock.Progress `json:"migrations,omitempty"`
	PID        int              `json:"pid,omitempty"`
	LogFile    string           `json:"log_file,omitempty"`
}

func statusCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Say whether the stack is running, and where",
		Long:    "Say whether the stack is running, where, and how far its migrations have got. Exit status 1 means that it is not running.",
		Example: "  {app} status\n  {app} status --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, err := c.target(cmd.Context())
			if errors.Is(err, localstack.ErrNotRunning) || errors.Is(err, manifest.ErrNotDeployed) {
				return cmp.Or(c.print(status{Stage: c.stage}, func(w io.Writer) { row(w, err) }), errFinding)
			} else if err != nil {
				return err
			}
			s := status{Running: true, Stage: c.stage, environment: new(t.environment())}
			for _, service := range t.Services {
				s.Services = append(s.Services, service.Name)
			}
			l, err := ledger.New(t.AWS, t.Manifest)
			if err != nil {
				return err
			}
			if s.Migrations, err = migrations.List(cmd.Context(), l); err != nil {
				return err
			}
			if t.Local != nil && t.Local.PID != 0 {
				s.PID, s.LogFile = t.Local.PID, t.Local.LogFile()
			}
			return c.print(s, func(w io.Writer) {
				row(w, "Stack", s.Stack+" is running")
				row(w, "API", s.APIURL)
				row(w, "AWS", cmp.Or(s.AWSEndpoint, s.Region))
				row(w, "Services", strings.Join(s.Services, ", "))
				c.printMigrations(w, s.Migrations)
				if s.PID != 0 {
					row(w, "Process", s.PID)
					row(w, "Its log", s.LogFile)
				}
			})
		},
	}
}
