package webhooks_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/inbox"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/functions/webhooks"
	"orderflow/internal/runtime/layout"
)

func pauseOf(t *testing.T, h *servicetest.Harness) *layout.Pause {
	t.Helper()
	pause, err := store.Read[layout.Pause](t.Context(), h.Table, layout.PauseKey)
	require.NoError(t, err)
	return pause
}

func TestItListensFromItsFirstEndpointUntilItsLastIsRemoved(t *testing.T) {
	h, paused := local(t), &layout.Pause{Paused: true}
	h.Deliver(delivered)
	assert.Equal(t, paused, pauseOf(t, h))

	first, second := add(h, "https://example.com/1", "*"), add(h, "https://example.com/2", "*")
	h.Request(servicetest.Admin, "DELETE /webhooks/"+first.ID, nil).Expect(http.StatusOK)
	assert.Equal(t, &layout.Pause{Since: first.CreatedAt}, pauseOf(t, h))
	h.Request(servicetest.Admin, "DELETE /webhooks/"+second.ID, nil).Expect(http.StatusOK)
	assert.Equal(t, paused, pauseOf(t, h))
}

func TestAnEndpointThatWasAddedDuringARollbackEndsThePause(t *testing.T) {
	h := local(t)
	endpoint := add(h, "https://example.com/1", "OrderCancelled")
	require.NoError(t, h.Table.Run(t.Context(), func(ctx context.Context, tx *store.Tx) error {
		for _, shard := range store.ManyShards.All("copy") {
			tx.Put(store.NewKey("registry", shard), struct {
				Endpoints []webhooks.WebhookWithSecret `json:"endpoints"`
				Paused    bool                         `json:"paused"`
			}{[]webhooks.WebhookWithSecret{endpoint}, true})
		}
		return inbox.Pause(ctx, tx)
	}))
	h.Deliver(delivered)
	assert.Equal(t, &layout.Pause{Since: endpoint.CreatedAt}, pauseOf(t, h))
}
