package localstack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"

	"github.com/google/renameio/v2"

	"orderflow/internal/dev/build"
	"orderflow/internal/runtime/names"
)

// build compiles the functions. On a stack of our own, that alone ships them.
func (s *Stack) build(ctx context.Context, opts Options, goos, goarch string) (err error) {
	if s.PID != 0 {
		_, err = build.LocalFunctions(ctx, opts.Source, s.path("functions"), opts.BuildFlags...)
	} else {
		_, err = build.Functions(ctx, opts.Source, s.path("functions"), goos, goarch)
	}
	if err != nil {
		return err
	}
	return s.RestartFunctions(opts)
}

// RestartFunctions gives the functions new processes, with the FunctionEndpoint and FunctionEnv of opts. It builds nothing.
func (s *Stack) RestartFunctions(opts Options) error {
	env := map[string]string{"ORDERFLOW_EXECUTABLES": s.path("functions")}
	if opts.FunctionEndpoint != "" {
		env["AWS_ENDPOINT_URL"] = opts.FunctionEndpoint
		env["AWS_ENDPOINT_URL_DYNAMODB"] = opts.FunctionEndpoint
	}
	maps.Copy(env, opts.FunctionEnv)
	// The runner replaces each process that is older than this file, before its next invocation.
	return writeJSON(s.runPath("function-env.json"), env)
}

// code returns the folder that the CDK app takes the functions' code from.
//
// A stack of our own shares our disk, so each function is deployed as a script that runs its executable
// in place. That saves zipping and copying them all, and the template stays the same when code changes.
func (s *Stack) code(ctx context.Context, source string) (string, error) {
	if s.PID == 0 {
		return s.path("functions"), nil
	}
	functions, err := build.Names(ctx, source)
	if err != nil {
		return "", err
	}
	for _, name := range functions {
		dir := filepath.Join(s.path("launchers"), name)
		script := fmt.Appendf(nil, "#!/bin/sh\nexec \"$ORDERFLOW_EXECUTABLES/%s/bootstrap\"\n", name)
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "bootstrap"), script, 0o700)); err != nil {
			return "", err
		}
	}
	return s.path("launchers"), nil
}

// FunctionPIDs returns the IDs of the processes that now run a function, such as "bookings", busy or idle.
func (s *Stack) FunctionPIDs(name string) ([]int, error) {
	files, err := os.ReadDir(s.runPath("pids", names.Resource(s.App, Stage, name)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	pids := make([]int, len(files))
	for i, file := range files {
		if pids[i], err = strconv.Atoi(file.Name()); err != nil {
			return nil, err
		}
	}
	return pids, nil
}

// DatabaseEndpoint returns where the functions reach DynamoDB. It is quicker than Endpoint, which only passes those calls on.
func (s *Stack) DatabaseEndpoint() (string, error) {
	if s.PID == 0 {
		return s.Endpoint, nil
	}
	url, err := os.ReadFile(s.runPath("database-url"))
	return string(url), err
}

// ReadStreamsThrough has Lambda read the tables' streams through a proxy for DatabaseEndpoint, or with "" directly again.
func (s *Stack) ReadStreamsThrough(url string) error {
	return renameio.WriteFile(s.runPath("stream-endpoint"), []byte(url), 0o600)
}
