package localstack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"orderflow/flow/auth"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/names"
)

// sample makes a module of an application in testdata, with this source as its library.
func sample(t *testing.T, app string) string {
	t.Helper()
	source := t.TempDir()
	require.NoError(t, os.CopyFS(source, os.DirFS(filepath.Join("testdata", app))))
	library, err := filepath.Abs("..")
	require.NoError(t, err)
	for _, name := range []string{"cdk.json", "go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(library, name))
		require.NoError(t, err)
		content = bytes.Replace(content, []byte("module orderflow"),
			fmt.Appendf(nil, "module sample\nrequire orderflow v0.0.0\nreplace orderflow => %q", library), 1)
		require.NoError(t, os.WriteFile(filepath.Join(source, name), content, 0o600))
	}
	return source
}

// call makes a request to /events with a source's token, and returns the status and the body.
func call(t assert.TestingT, s *Stack, method, source, body string, headers ...string) (int, string) {
	token, err := s.Token(auth.Identity{Subject: "robot", Groups: []string{"source:" + source}}, time.Hour)
	assert.NoError(t, err)
	request, _ := http.NewRequest(method, s.APIURL+"/events", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if !assert.NoError(t, err) {
		return 0, ""
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(reply)
}

// These share two stacks, and run in order, since a deploy takes far longer than any of them.
// The hotel is nested in a stack of the user's own. The other has nothing at all, and goes to a LocalStack that already runs.
func TestTwoApplicationsSideBySide(t *testing.T) {
	hotel := deployed{Options: temporary(t)}
	hotel.App, hotel.Source = "hotel", sample(t, "hotel")
	idle := deployed{Options: Options{App: "idle", Source: sample(t, "idle"), Home: t.TempDir(), Temporary: true}}
	bare, err := load(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, errors.Join(bare.stop(), Down(context.WithoutCancel(t.Context()), hotel.Home)))
	})

	var starts errgroup.Group
	starts.Go(func() (err error) {
		hotel.stack, err = Up(t.Context(), hotel.Options)
		return err
	})
	lifeline, err := bare.begin(t.Context(), idle.Options)
	if err == nil {
		defer lifeline.Close()
		idle.Endpoint = bare.Endpoint + "/"
		idle.stack, err = Up(t.Context(), idle.Options)
	}
	require.NoError(t, errors.Join(err, starts.Wait()))
	assert.Equal(t, "Company", hotel.stack.Holder)
	assert.Empty(t, idle.stack.APIURL)
	assert.Equal(t, bare.Endpoint, idle.stack.Endpoint)

	t.Run("events come from outside", hotel.takesEventsFromOutside)
	t.Run("each is audited", func(t *testing.T) {
		hotel.isAudited(t, 3)
		idle.isAudited(t, 0)
	})
	var beside sync.WaitGroup
	defer beside.Wait()
	beside.Go(func() {
		t.Run("a first route answers on a LocalStack that is not ours", idle.gainsARoute)
		t.Run("down leaves that LocalStack", func(t *testing.T) {
			require.NoError(t, idle.stack.Down(t.Context()))
			_, err := Open(idle.Home)
			assert.ErrorIs(t, err, ErrNotRunning)
			_, err = manifest.Load(t.Context(), bare.AWSConfig(), idle.App, Stage)
			assert.ErrorIs(t, err, manifest.ErrNotDeployed, "the app is gone, and LocalStack still answers")
		})
	})
	t.Run("up ships what has changed", hotel.shipsWhatHasChanged)
	t.Run("a running stack keeps its data", hotel.keepsItsData)
}

func (d deployed) gainsARoute(t *testing.T) {
	service := filepath.Join(d.Source, "functions", "still", "service.go")
	require.NoError(t, os.Rename(service+".next", service))
	s, _ := up(t, d.Options)
	assert.Equal(t, http.StatusOK, get(s, "/hello"))
}

func (d deployed) takesEventsFromOutside(t *testing.T) {
	hotel := d.stack
	const cleaned = `{"specversion": "1.0", "id": "1", "source": "housekeeping", "type": "RoomCleaned", "time": "2001-01-01T00:00:00Z", "data": {"room": "101"}}`
	status, first := call(t, hotel, http.MethodPost, "housekeeping", cleaned, "Content-Type", "application/cloudevents+json")
	require.Equal(t, http.StatusAccepted, status, first)
	_, again := call(t, hotel, http.MethodPost, "housekeeping", cleaned)
	assert.Equal(t, first, again)
	status, reply := call(t, hotel, http.MethodPost, "locks", `{"room": "101"}`,
		"Ce-Specversion", "1.0", "Ce-Id", "1", "Ce-Source", "locks", "Ce-Type", "DoorOpened")
	assert.Equal(t, http.StatusAccepted, status, reply)
	status, reply = call(t, hotel, http.MethodPost, "laundry", strings.Replace(cleaned, "housekeeping", "laundry", 1))
	assert.Equal(t, http.StatusForbidden, status, reply)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		_, tally := call(t, hotel, http.MethodGet, "", "")
		assert.JSONEq(t, `{"housekeeping": 1, "locks": 1, "laundry": "laundry"}`, tally)
	}, 2*time.Minute, 200*time.Millisecond)
}

func (d deployed) isAudited(t *testing.T, deliveries int) {
	cfg := d.stack.AWSConfig()
	l, err := ledger.Open(t.Context(), cfg, d.App, Stage)
	require.NoError(t, err)
	report, err := audit.Run(t.Context(), l, audit.Options{})
	require.NoError(t, err)
	assert.Equal(t, audit.Counts{Done: deliveries}, report.Counts, d.App)
	run, err := lambda.NewFromConfig(cfg).Invoke(t.Context(), &lambda.InvokeInput{FunctionName: new(names.Resource(d.App, Stage, ledger.Auditor))})
	require.NoError(t, err)
	assert.Nil(t, run.FunctionError, "%s", run.Payload)
}
