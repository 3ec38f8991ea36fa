package localstack

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/apiclient"
	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/internal/ops/manifest"
)

func (d deployed) keepsItsData(t *testing.T) {
	s := d.stack
	stamps := func() (manifest.Service, error) {
		all, err := manifest.Load(t.Context(), s.AWSConfig(), d.App, Stage)
		require.NoError(t, err)
		return all.Service("stamps")
	}
	service, err := stamps()
	require.NoError(t, err)
	type account struct{ Points int }
	table := store.Open(dynamodb.NewFromConfig(s.AWSConfig()), service.Table)
	require.NoError(t, table.Run(t.Context(), func(_ context.Context, tx *store.Tx) error {
		tx.Put(store.NewKey("kept"), account{7})
		return nil
	}))
	queues := sqs.NewFromConfig(s.AWSConfig())
	_, err = queues.SendMessage(t.Context(), &sqs.SendMessageInput{QueueUrl: &service.DLQURL, MessageBody: new("parked")})
	require.NoError(t, err)

	without := d.Options
	without.Context = map[string]string{"without": "stamps"}
	up(t, without)
	_, err = stamps()
	require.Error(t, err)
	assert.NotContains(t, rules(t, s), service.Rule)
	assert.Equal(t, http.StatusNotFound, get(s, "/stamps"))

	for _, file := range []string{s.runPath("state.json"), s.path("key.pem"), s.path("cdk.out/manifest.json")} {
		require.NoError(t, os.Truncate(file, 0))
	}
	_, err = s.Token(auth.Identity{Subject: "ada"}, time.Hour)
	require.ErrorContains(t, err, "run `hotel up`")

	// One `up` puts the service back, and mends the stack's records.
	again, _ := up(t, d.Options)
	assert.Equal(t, s.APIURL, again.APIURL)
	assert.Contains(t, rules(t, s), service.Rule)
	kept, err := store.Read[account](t.Context(), table, store.NewKey("kept"))
	require.NoError(t, err)
	assert.Equal(t, &account{7}, kept)
	parked, err := queues.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: &service.DLQURL})
	require.NoError(t, err)
	assert.Len(t, parked.Messages, 1)
	token, err := again.Token(auth.Identity{Subject: "ada"}, time.Hour)
	require.NoError(t, err)
	response, err := apiclient.Client{BaseURL: again.APIURL}.As(token).Send(t.Context(), apiclient.Request{Route: "GET /stamps"})
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, response.Status)
}

func TestDownStopsAStackWhoseRecordsAreAllDamaged(t *testing.T) {
	opts := temporary(t)
	opts.Source = ".."
	s, err := load(opts.Home)
	require.NoError(t, err)
	lifeline, err := s.begin(t.Context(), opts)
	require.NoError(t, err)
	defer lifeline.Close()
	require.NoError(t, errors.Join(os.Truncate(s.runPath("state.json"), 0), os.Truncate(s.runPath("alive"), 0)))

	require.NoError(t, Down(t.Context(), opts.Home))
	assert.NoDirExists(t, s.runPath())
	assert.Eventually(t, func() bool { return syscall.Kill(s.PID, 0) != nil }, time.Minute, 10*time.Millisecond)
}

func TestADamagedStateIsNoStack(t *testing.T) {
	for _, content := range []string{"", `{"endpoint": "http://127.0`, "\x00\x00\x00", "null", "[]", `{"api_url": "x"}`, `{"pid": "7"}`} {
		home := t.TempDir()
		state := filepath.Join(home, "local-stack", "run", "state.json")
		require.NoError(t, errors.Join(os.MkdirAll(filepath.Dir(state), 0o700), os.WriteFile(state, []byte(content), 0o600)))
		_, err := Open(home)
		assert.ErrorIs(t, err, ErrNotRunning, content)
		assert.NoError(t, Down(t.Context(), home), content)
		assert.NoFileExists(t, state, content)
	}
}
