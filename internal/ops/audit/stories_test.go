package audit

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/books"
	"orderflow/flow/workflow"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/ledger/ledgertest"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/statement"
)

func TestBooksAreAskedForOnlyWhereNoDeliveryCouldStillChangeThem(t *testing.T) {
	t.Parallel()
	s := ledgertest.New(t)
	for story, state := range map[string]consumer.State{
		"done": consumer.Done, "discarded": consumer.Discarded, "parked": consumer.Parked, "pending": consumer.Pending, "missing": "",
	} {
		e := s.Envelope(ledgertest.Ended)
		e.CorrelationID, e.Subject = story, story
		if s.Bookings.Log(e); state != "" {
			s.Accounts.Mark(state, e) // and points, the bystander, has none of them
		}
	}

	var asked []string
	a := newAudit(s.Ledger, Options{Grace: ledger.DefaultGrace}, s.Now())
	a.report.Until = s.Now().Add(ledger.DefaultGrace)
	require.True(t, a.begin(t.Context()))
	a.checker.Books = manifest.Books{Stating: []string{"accounts"}, Bystanders: []string{"points"}, Checks: []books.Check{books.OneOf("bill", "accounts.billed", 0)}}
	a.checker.Call = func(manifest.Service) workflow.Caller {
		return func(_ context.Context, _ string, input, result any) error {
			asked = append(asked, input.(statement.Request).IDs...)
			return json.Unmarshal([]byte(`[{"billed": 0}, {"billed": 0}]`), result)
		}
	}
	a.checkWindow(t.Context())

	assert.ElementsMatch(t, []string{"done", "discarded"}, asked)
	assert.Empty(t, a.report.Unseen)
	assert.NotEqual(t, Proved, a.report.verdict())
}
