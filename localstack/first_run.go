package localstack

import (
	"context"
	"os"

	"golang.org/x/sync/errgroup"

	"orderflow/internal/dev/process"
	"orderflow/localstack/tools"
)

// whilePreparing runs start while it gets the CDK ready, if the home has never needed that. Installing and starting
// LocalStack leave most of the processor idle, and compiling the CDK app is the longest part of a first run.
func (s *Stack) whilePreparing(ctx context.Context, opts Options, start func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return start(ctx) })
	if _, err := os.Stat(s.path("cdk.out")); err != nil {
		group.Go(func() error {
			_, err := tools.CDK(ctx)
			return err
		})
		group.Go(func() error {
			return opts.Progress.Run("Getting the CDK ready", func() error {
				// This compiles and does not link. What fails here fails again in the steps that explain it.
				_ = process.New(ctx, opts.Source, nil, "go", "list", "-export", "./infra").Run()
				return ctx.Err()
			})
		})
	}
	return group.Wait()
}
