package cli

import (
	"context"
	"io"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/checkout"
	"orderflow/internal/dev/progress"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/migrations"
	"orderflow/localstack"
)

func upCommand(c *cli) *cobra.Command {
	var opts localstack.Options
	var settings []string
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start the local stack, or ship changed code to it",
		Long: `Start LocalStack, deploy {App} to it with the CDK, and return once it is ready.
Run again, it ships what has changed and keeps the data.

It deploys the checkout that you are in, or else the source inside this program.`,
		Example: "  {app} up\n  {app} up --port 4600 -c NAME=VALUE\n  {app} up --endpoint http://127.0.0.1:4566",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if opts.Port < 0 || opts.Port > 65535 {
				return misuse("--port must be from 1 to 65535")
			}
			if u, err := url.Parse(strings.TrimSpace(opts.Endpoint)); cmd.Flags().Changed("endpoint") &&
				(err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https")) {
				return misuse("--endpoint must be a URL such as http://127.0.0.1:4566")
			}
			opts.Context = map[string]string{}
			for _, setting := range settings {
				key, value, ok := strings.Cut(setting, "=")
				if !ok {
					return misuse("--context takes NAME=VALUE, not %q", setting)
				}
				opts.Context[strings.TrimSpace(key)] = value
			}
			stack, err := c.up(cmd.Context(), opts)
			if err != nil {
				return err
			}
			return c.print(localEnvironment(stack), func(w io.Writer) {
				row(w, "API", stack.APIURL)
				row(w, "AWS", stack.Endpoint)
			})
		},
	}
	cmd.Flags().IntVar(&opts.Port, "port", 0, "listen on this port (default: {app}'s usual one, or a free one if that is taken)")
	cmd.Flags().StringVar(&opts.Endpoint, "endpoint", "", "deploy to the LocalStack at this `URL`, and start none")
	cmd.Flags().StringArrayVarP(&settings, "context", "c", nil, "a setting of the CDK app, as `NAME=VALUE`")
	cmd.MarkFlagsMutuallyExclusive("port", "endpoint")
	return cmd
}

// up brings up the stack in ORDERFLOW_HOME, and shows its progress.
func (c *cli) up(ctx context.Context, opts localstack.Options) (_ *localstack.Stack, err error) {
	if opts.Home, err = c.home(); err != nil {
		return nil, err
	}
	if opts.Source, err = checkout.Source(ctx, c.Name, c.Source); err != nil {
		return nil, err
	}
	opts.App, opts.Progress = c.Name, progress.NewSteps(c.stderr)
	stack, err := localstack.Up(ctx, opts)
	if err != nil {
		return nil, err
	}
	// The first tick can be a minute off, and a list that a migration fills is refused until then.
	l, err := ledger.Open(ctx, stack.AWSConfig(), c.Name, localstack.Stage)
	if err != nil {
		return nil, err
	}
	return stack, migrations.Start(ctx, l, false)
}
