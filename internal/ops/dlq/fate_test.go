package dlq_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/consumer"
)

func TestARedriveOfAListGoesOnWithoutWhatIsGoneAndIsFollowed(t *testing.T) {
	f := newFixture(t, "relay")
	all := f.fill(3)
	report, err := f.queue.Redrive(t.Context(), dlq.Action{Selection: dlq.Selection{Listed: true, IDs: []string{all[0].ID, "evt-gone", all[1].ID, all[2].ID}}})
	require.NoError(t, err)
	assert.Equal(t, []int{3, 1}, []int{report.Count(dlq.Redriven), report.Count(dlq.Gone)})

	f.Points.Mark(consumer.Done, all...)
	f.Accounts.Mark(consumer.Done, all[0])
	f.Accounts.Mark(consumer.Parked, all[1])
	fates := report.Sent()
	require.NoError(t, dlq.Await(t.Context(), f.Ledger, fates, 0))
	verdicts := map[string]dlq.Verdict{}
	for _, fate := range fates {
		verdicts[fate.ID] = fate.Verdict
	}
	assert.Equal(t, map[string]dlq.Verdict{
		all[0].ID: {State: ledger.Done}, all[1].ID: {State: ledger.Parked, DLQ: "accounts"}, all[2].ID: {State: ledger.Pending},
	}, verdicts)
}
