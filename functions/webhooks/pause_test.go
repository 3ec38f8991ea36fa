package webhooks_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/inbox"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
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
	require.NoError(t, h.Table.Run(t.Context(), inbox.Pause))
	h.Deliver(delivered)
	assert.Equal(t, &layout.Pause{Since: endpoint.CreatedAt}, pauseOf(t, h))
}
