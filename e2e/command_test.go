package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"orderflow/internal/dev/systemtest"
)

var builtCLI = sync.OnceValues(func() (string, error) {
	s, err := systemtest.Shared()
	if err != nil {
		return "", err
	}
	path := filepath.Join(s.Options.Home, "orderflow")
	if output, err := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", path, "../cmd/orderflow").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the CLI: %w\n%s", err, output)
	}
	return path, nil
})

// outcome is how a command of the CLI ended.
type outcome struct {
	status         int
	stdout, stderr string
}

// typing runs the CLI with some standard input.
func (w *world) typing(input string, args ...string) outcome {
	w.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(w.ctx(), try(builtCLI()).must(w), args...)
	cmd.Env = slices.Concat(os.Environ(), w.env, []string{"ORDERFLOW_HOME=" + w.options.Home})
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	err := cmd.Run()
	require.NotNil(w.t, cmd.ProcessState, err)
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// orderflow runs the CLI, and ends the test unless it exits with status.
func (w *world) orderflow(status int, args ...string) outcome {
	w.t.Helper()
	ended := w.typing("", args...)
	require.Equal(w.t, status, ended.status, "orderflow %s\n%s%s", strings.Join(args, " "), ended.stdout, ended.stderr)
	return ended
}

// reported is orderflow with --json, decoded.
func reported[T any](w *world, status int, args ...string) T {
	w.t.Helper()
	return decoded[T](w, w.orderflow(status, append(args, "--json")...))
}

func decoded[T any](w *world, ended outcome) (report T) {
	w.t.Helper()
	require.NoError(w.t, json.Unmarshal([]byte(ended.stdout), &report), ended.stderr)
	return report
}
