package dlq_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger/ledgertest"
	"orderflow/internal/runtime/consumer"
)

func TestADiscardIsTakenBackAndTheAuditAnswersForItAgain(t *testing.T) {
	for _, service := range []string{"points", "relay"} {
		t.Run(service, func(t *testing.T) {
			f := newFixture(t, service)
			event := f.Bookings.Publish(ledgertest.Ended)
			f.Accounts.Mark(consumer.Done, event)
			f.park(f.Message(event), "no reward")
			action := dlq.Action{By: "ada", Selection: dlq.Selection{IDs: []string{event.ID}}}
			undiscard := func(action dlq.Action) dlq.Result {
				report, err := f.queue.Undiscard(t.Context(), action)
				require.NoError(t, err)
				return report.Items[0]
			}
			assert.Contains(t, undiscard(action).Reason, "no discard")
			_, err := f.queue.Discard(t.Context(), action)
			require.NoError(t, err)
			f.Advance(2 * time.Hour)
			_, err = audit.Scheduled(t.Context(), f.Ledger)
			require.NoError(t, err)
			standing, err := dlq.Records(t.Context(), f.Ledger, 10)
			require.NoError(t, err)
			assert.Equal(t, []any{"BookingEnded", true}, []any{standing[0].Type, standing[0].Stands})

			undiscard(dlq.Action{By: "bo", DryRun: true, Selection: action.Selection})
			assert.Equal(t, consumer.Discarded, f.Points.Marker(event.ID).State)
			assert.Equal(t, dlq.Result{ID: event.ID, Type: "BookingEnded", Outcome: dlq.Undiscarded}, undiscard(action))
			assert.Equal(t, consumer.Pending, f.Points.Marker(event.ID).State)
			assert.Equal(t, []string{event.ID}, f.Points.Received())
			assert.Empty(t, f.Accounts.Received())

			undiscard(action) // as after a command that was stopped
			history, err := f.queue.History(t.Context(), event.ID)
			require.NoError(t, err)
			require.Len(t, history, 2)
			assert.Equal(t, []any{dlq.Undiscarded, "ada"}, []any{history[1].Action, history[1].By})
			standing, err = dlq.Records(t.Context(), f.Ledger, 10)
			require.NoError(t, err)
			for _, record := range standing {
				assert.False(t, record.Stands)
			}

			f.Advance(2 * time.Hour)
			report, err := audit.Scheduled(t.Context(), f.Ledger)
			require.NoError(t, err)
			assert.Equal(t, 1, report.Counts.Missing)
		})
	}
}
