package books_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/books"
	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/internal/runtime/statement"
)

func TestAStatementReadsConsistentlyUnlessItIsAskedToSkim(t *testing.T) {
	type stay struct {
		Nights int64 `json:"nights"`
	}
	stated := books.OfRows(func(id string) store.Key { return store.NewKey("stay", id) }, func(s *stay) stay { return *s })
	h := servicetest.New(t, service.Definition{Name: "stays", Books: stated})
	proxy := servicetest.Intercept(t, h.Table)
	for skim, asked := range map[bool]string{false: `"ConsistentRead":true`, true: `"ConsistentRead":false`} {
		require.Empty(t, h.Step(statement.StepState, statement.Request{IDs: []string{"bkg-1", "bkg-2"}, Skim: skim}, nil))
		assert.Contains(t, string(proxy.Take()[0].Body), asked)
	}
}
