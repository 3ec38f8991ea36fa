package localstack

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/internal/dev/progress"
)

func temporary(t *testing.T) Options {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a stack")
	}
	t.Parallel()
	return Options{Home: t.TempDir(), Temporary: true}
}

// deployed is a sample application that is up.
type deployed struct {
	Options
	stack *Stack
}

// up returns the stack, and the progress that it reported.
func up(t *testing.T, opts Options) (*Stack, string) {
	t.Helper()
	var report bytes.Buffer
	opts.Progress = progress.NewSteps(&report)
	s, err := Up(t.Context(), opts)
	require.NoError(t, err)
	t.Log("\n", report.String())
	return s, report.String()
}

func askDesk(s *Stack) int { return get(s, "/events") }

func get(s *Stack, path string) int {
	response, err := http.Get(s.APIURL + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (d deployed) shipsWhatHasChanged(t *testing.T) {
	opts, s := d.Options, d.stack
	write := func(name string, content []byte) {
		require.NoError(t, os.WriteFile(filepath.Join(opts.Source, name), content, 0o600))
	}
	edit := func(name string, oldAndNew ...string) {
		content, err := os.ReadFile(filepath.Join(opts.Source, name))
		require.NoError(t, err)
		write(name, []byte(strings.NewReplacer(oldAndNew...).Replace(string(content))))
	}

	t.Run("cold starts that race all succeed", func(t *testing.T) {
		var clients sync.WaitGroup
		for range 20 {
			clients.Go(func() { assert.Equal(t, http.StatusOK, askDesk(s)) })
		}
		clients.Wait()
	})

	t.Run("a killed function gets a new process", func(t *testing.T) {
		pids, err := s.FunctionPIDs("desk")
		require.NoError(t, err)
		require.NotEmpty(t, pids)
		for _, pid := range pids {
			require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
		}
		require.Eventually(t, func() bool {
			left, err := s.FunctionPIDs("desk")
			return err == nil && len(left) == 0
		}, time.Minute, 10*time.Millisecond)
		assert.Equal(t, http.StatusOK, askDesk(s))
	})

	t.Run("code that does not compile leaves the stack as it was", func(t *testing.T) {
		write("functions/desk/desk-lambda/edit.go", []byte("package main\nvar _ = typo"))
		_, err := Up(t.Context(), opts)
		require.ErrorContains(t, err, "undefined: typo")
		assert.Equal(t, http.StatusOK, askDesk(s))
	})

	t.Run("edited code runs without a deploy", func(t *testing.T) {
		write("functions/desk/desk-lambda/edit.go",
			[]byte(`package main; import "os"; var _ = os.Mkdir(os.Getenv("PROOF"), 0o700)`))
		proof := filepath.Join(t.TempDir(), "proof")
		opts.FunctionEnv = map[string]string{"PROOF": proof}
		_, report := up(t, opts)
		assert.NotContains(t, report, "Deploying")
		assert.Equal(t, http.StatusOK, askDesk(s))
		assert.DirExists(t, proof)
	})

	t.Run("changed declarations reach the bus and the gateway", func(t *testing.T) {
		before := rules(t, s)
		require.Contains(t, before["hotel-local-desk"], "DoorOpened")
		require.Contains(t, before, "hotel-local-doors")
		require.Contains(t, []int{http.StatusForbidden, http.StatusNotFound}, get(s, "/stamps"))
		edit("functions/desk/service.go", ", inbox.On(count[events.DoorOpened])", "")
		edit("functions/app.go", "doors", "stamps", ", events.DoorOpened{}", "")
		up(t, opts)

		after := rules(t, s)
		assert.Contains(t, after, "hotel-local-stamps")
		assert.NotContains(t, after, "hotel-local-doors")
		assert.Contains(t, after["hotel-local-desk"], "RoomCleaned")
		assert.NotContains(t, after["hotel-local-desk"], "DoorOpened")
		assert.Equal(t, http.StatusUnauthorized, get(s, "/stamps"), "the new service answers")
		status, reply := call(t, s, http.MethodPost, "locks", `{"room": "101"}`, "Ce-Specversion", "1.0", "Ce-Id", "2", "Ce-Source", "locks", "Ce-Type", "DoorOpened")
		assert.Equal(t, http.StatusForbidden, status, "the service that was removed takes nothing: %s", reply)
		assert.Equal(t, http.StatusOK, askDesk(s))
	})
}

// rules returns the pattern of each rule on the bus.
func rules(t *testing.T, s *Stack) map[string]string {
	t.Helper()
	list, err := eventbridge.NewFromConfig(s.AWSConfig()).ListRules(t.Context(),
		&eventbridge.ListRulesInput{EventBusName: aws.String(s.Name())})
	require.NoError(t, err)
	patterns := map[string]string{}
	for _, rule := range list.Rules {
		patterns[aws.ToString(rule.Name)] = aws.ToString(rule.EventPattern)
	}
	return patterns
}
