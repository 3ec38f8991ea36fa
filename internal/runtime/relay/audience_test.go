package relay_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/internal/runtime/message"
	"orderflow/internal/runtime/private"
	"orderflow/internal/runtime/relay"
)

func TestASubscriberIsLeftOutOnlyWhileItIsKnownToBePaused(t *testing.T) {
	table, bus := servicetest.NewTable(t, service.Definition{Name: "hooks"}), servicetest.NewProxy(t)
	in := store.Inside(private.Key{}, table)
	hooks, unreadable := "arn:aws:dynamodb:us-east-1:000000000000:table/"+in.Name, "arn:aws:dynamodb:us-east-1:000000000000:table/gone"
	r, err := relay.New(eventbridge.NewFromConfig(servicetest.AWS(bus.URL)), "default", message.DLQ{}, relay.NewAudience(in.Client, hooks, unreadable))
	require.NoError(t, err)
	copies := func() (addressed [][]string) {
		require.Empty(t, (&rig{t: t, relay: r}).handle(eventRecords(1, 1)...))
		for _, call := range bus.Take() {
			var request struct {
				Entries []struct{ Resources []string }
			}
			require.NoError(t, json.Unmarshal(call.Body, &request))
			addressed = append(addressed, request.Entries[0].Resources)
		}
		return addressed
	}

	require.NoError(t, table.Run(t.Context(), inbox.Pause))
	assert.Equal(t, [][]string{{hooks, unreadable}}, copies(), "it has not looked yet")
	assert.Equal(t, [][]string{{unreadable}}, copies())

	require.NoError(t, table.Run(t.Context(), func(ctx context.Context, tx *store.Tx) error { return inbox.Resume(ctx, tx, tx.Now()) }))
	assert.Equal(t, [][]string{{unreadable}, {hooks, unreadable}}, copies(), "the very next event reaches it")
	assert.Equal(t, [][]string{{hooks, unreadable}}, copies())
}
