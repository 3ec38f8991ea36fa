//go:build adoption

package adoption

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// installed is the CLI as a user has it: an executable that runs outside any checkout.
type installed struct {
	t          *testing.T
	path, home string
}

func (o installed) command(args ...string) *exec.Cmd {
	cmd := exec.Command(o.path, args...)
	cmd.Dir = o.home
	// The user's own AWS settings must not matter.
	cmd.Env = append(os.Environ(), "ORDERFLOW_HOME="+o.home, "AWS_PROFILE=no-such-profile", "AWS_REGION=eu-west-2")
	return cmd
}

func (o installed) output(args ...string) string {
	o.t.Helper()
	cmd, stderr := o.command(args...), new(bytes.Buffer)
	cmd.Stderr = stderr
	stdout, err := cmd.Output()
	require.NoError(o.t, err, stderr)
	return string(stdout)
}

// startUp begins `up`, and returns once LocalStack runs and the deploy is being prepared.
func (o installed) startUp(args ...string) (up *exec.Cmd, group int, rest *bufio.Scanner) {
	o.t.Helper()
	up = o.command(append([]string{"up"}, args...)...)
	stderr, err := up.StderrPipe()
	require.NoError(o.t, err)
	require.NoError(o.t, up.Start())
	for rest = bufio.NewScanner(stderr); !strings.Contains(rest.Text(), "Bootstrapping"); {
		require.True(o.t, rest.Scan(), "up has ended early")
	}
	saved, err := os.ReadFile(filepath.Join(o.home, "local-stack", "run", "state.json"))
	require.NoError(o.t, err)
	var state struct{ PID int }
	require.NoError(o.t, json.Unmarshal(saved, &state))
	require.NotZero(o.t, state.PID)
	return up, state.PID, rest
}

// requireGone waits until no process is in the stack's group or was given a path in its home.
func (o installed) requireGone(group int) {
	o.t.Helper()
	require.EventuallyWithT(o.t, func(t *assert.CollectT) {
		table, err := exec.Command("ps", "-A", "-ww", "-o", "pgid=,stat=,args=").Output()
		require.NoError(t, err)
		for line := range strings.Lines(string(table)) {
			fields := strings.Fields(line)
			ours := fields[0] == strconv.Itoa(group) || strings.Contains(line, o.home)
			assert.False(t, ours && !strings.HasPrefix(fields[1], "Z"), line)
		}
	}, time.Minute, 100*time.Millisecond)
}

func TestInstalledCLI(t *testing.T) {
	path := filepath.Join(t.TempDir(), "orderflow")
	built, err := exec.Command("go", "build", "-o", path, "../../cmd/orderflow").CombinedOutput()
	require.NoError(t, err, string(built))
	install := func(t *testing.T) installed {
		o := installed{t, path, filepath.Join(t.TempDir(), "my home")}
		require.NoError(t, os.Mkdir(o.home, 0o700))
		t.Cleanup(func() { o.output("down") })
		return o
	}

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(fmt.Sprint("up leaves no process once ", signal), func(t *testing.T) {
			o := install(t)
			up, group, _ := o.startUp()
			require.NoError(t, up.Process.Signal(signal))
			require.Error(t, up.Wait())
			o.requireGone(group)
		})
	}

	t.Run("a failed up says why and leaves no process", func(t *testing.T) {
		o := install(t)
		up, group, stderr := o.startUp("-c", "noSuchSetting=1")
		var said strings.Builder
		for stderr.Scan() {
			said.WriteString(stderr.Text())
		}
		require.EqualError(t, up.Wait(), "exit status 1")
		assert.Contains(t, said.String(), "noSuchSetting")
		o.requireGone(group)
	})

	t.Run("from up to down", func(t *testing.T) {
		o := install(t)
		var env struct {
			APIURL      string `json:"api_url"`
			AWSEndpoint string `json:"aws_endpoint"`
		}
		var running struct{ PID int }
		require.NoError(t, json.Unmarshal([]byte(o.output("up", "--json")), &env))
		require.NoError(t, json.Unmarshal([]byte(o.output("status", "--json")), &running))
		assert.Contains(t, o.output("env"), "export ORDERFLOW_API_URL='"+env.APIURL+"'\n")

		token := strings.TrimSpace(o.output("token", "--sub", "chef", "--role", "Restaurant: res-31"))
		call := func(method, body string) int {
			request, err := http.NewRequest(method, env.APIURL+"/restaurants/res-31", strings.NewReader(body))
			require.NoError(t, err)
			request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
			response, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			defer response.Body.Close()
			return response.StatusCode
		}
		require.Equal(t, http.StatusOK, call(http.MethodPut, `{"name": "Café", "currency": "GBP", "delivery_fee_minor": 0}`))
		o.output("up")
		assert.Equal(t, http.StatusOK, call(http.MethodGet, ""), "a second up keeps the data and the key")

		var line struct{ Service string }
		require.NoError(t, json.NewDecoder(strings.NewReader(o.output("logs", "Restaurants", "--json"))).Decode(&line))
		assert.Equal(t, "restaurants", line.Service)

		refusal, _ := o.command("up", "--port", "1").CombinedOutput()
		assert.Contains(t, string(refusal), "already runs at "+env.AWSEndpoint)

		o.output("down")
		o.requireGone(running.PID)
		assert.EqualError(t, o.command("status").Run(), "exit status 1")
	})
}
