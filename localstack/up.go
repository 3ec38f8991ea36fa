package localstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"orderflow/internal/dev/process"
	"orderflow/internal/dev/progress"
	"orderflow/localstack/tools"
)

// Options say what Up deploys, and where.
type Options struct {
	// App is the name of the application in Source.
	App string
	// Home holds the stack's state. Stacks with different homes run side by side.
	Home string
	// Source is the root of the source to deploy.
	Source string
	// Port is where LocalStack listens, on loopback. If it is 0, Up finds a free one.
	Port int
	// Endpoint is the URL of a LocalStack that already runs. If it is set, Up starts none.
	Endpoint string
	// Context is extra context for the CDK app, as in `cdk -c key=value`.
	Context map[string]string
	// FunctionEndpoint, if set, gets all the functions' AWS calls: a test's proxy, say.
	// Each function signs with its full name, such as hotel-local-bookings, as its access key.
	FunctionEndpoint string
	// FunctionEnv is extra environment for every function.
	FunctionEnv map[string]string
	// BuildFlags are extra flags for the `go build` of the functions, unless Endpoint is set.
	BuildFlags []string
	// Temporary ties the stack to this process, so that it ends with it however that happens.
	Temporary bool
	// Progress may be nil.
	Progress *progress.Steps
}

// Up starts the home's stack unless it runs already, deploys what has changed, and returns once it is ready.
// If it fails or is cancelled, it stops what it has started.
func Up(ctx context.Context, opts Options) (_ *Stack, err error) {
	opts.Endpoint = strings.TrimRight(strings.TrimSpace(opts.Endpoint), "/")
	s, unlock, err := lock(ctx, opts.Home)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := cmp.Or(s.checkPlace(opts), process.Require("go", "Go 1.26 or later"), tools.RequireNode()); err != nil {
		return nil, err
	}

	s.App = cmp.Or(opts.App, s.App)
	var lifeline io.WriteCloser
	if s.Endpoint == "" {
		defer func() {
			if err != nil {
				err = errors.Join(err, s.stop())
			}
		}()
		if lifeline, err = s.begin(ctx, opts); err != nil {
			return nil, err
		}
	}
	if err := s.ship(ctx, opts); err != nil {
		return nil, err
	}
	if lifeline != nil && !opts.Temporary {
		_, err = io.WriteString(lifeline, "detach\n")
	}
	return s, err
}

// checkPlace refuses to move a running stack, since that would lose its data.
func (s *Stack) checkPlace(opts Options) error {
	wanted := opts.Endpoint
	if opts.Port != 0 {
		wanted = loopbackURL(opts.Port)
	}
	if s.Endpoint != "" && wanted != "" && wanted != s.Endpoint {
		return fmt.Errorf("the local stack already runs at %s: run `%s down` first, or set another ORDERFLOW_HOME", s.Endpoint, s.App)
	}
	return nil
}

// begin gives the stack an endpoint. If that takes a process, it returns the process's lifeline.
func (s *Stack) begin(ctx context.Context, opts Options) (lifeline io.WriteCloser, err error) {
	if err := errors.Join(s.stop(), os.MkdirAll(s.runPath("tmp"), 0o700)); err != nil {
		return nil, err
	}
	if opts.Endpoint != "" {
		s.Endpoint = opts.Endpoint
		return nil, nil
	}
	listener, err := listen(opts)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	err = s.whilePreparing(ctx, opts, func(ctx context.Context) (err error) {
		lifeline, err = s.start(ctx, opts, listener)
		return err
	})
	return lifeline, err
}

// ship builds and deploys, with the steps that do not need each other side by side.
func (s *Stack) ship(ctx context.Context, opts Options) error {
	system, err := s.system(ctx)
	if err != nil {
		return err
	}
	steps := opts.Progress
	build := func(ctx context.Context) error {
		return steps.Run("Building the functions", func() error { return s.build(ctx, opts, system, runtime.GOARCH) })
	}

	group, groupCtx := errgroup.WithContext(ctx)
	if !s.hasDeployed() {
		group.Go(func() error {
			return steps.Run("Bootstrapping the CDK", func() error { return s.bootstrap(groupCtx) })
		})
	}
	if s.PID != 0 {
		group.Go(func() error { return build(groupCtx) })
	}
	group.Go(func() error {
		if s.PID == 0 { // the template holds the executables themselves
			if err := build(groupCtx); err != nil {
				return err
			}
		}
		return steps.Run("Preparing the template", func() error { return s.synth(groupCtx, opts) })
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return s.deploy(ctx, steps)
}
