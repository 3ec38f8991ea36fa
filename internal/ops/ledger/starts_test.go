package ledger_test

import (
	"context"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/ledger/ledgertest"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/names"
)

func TestAPausedSubscriberIsOwedOnlyWhatFollowsItsResuming(t *testing.T) {
	t.Parallel()
	s := ledgertest.New(t)
	s.Points.Pausable = true
	resumed := s.Points.Deploy(ledgertest.Ended).Add(time.Hour)
	owed := func(change store.Handler) []bool {
		require.NoError(t, s.Points.Rows.Run(t.Context(), change))
		starts, err := s.RecordStarts(t.Context())
		require.NoError(t, err)
		return []bool{starts.Owed("points", "BookingEnded", resumed.Add(-time.Millisecond)), starts.Owed("points", "BookingEnded", resumed)}
	}
	resume := func(at time.Time) store.Handler {
		return func(ctx context.Context, tx *store.Tx) error { return inbox.Resume(ctx, tx, at) }
	}
	assert.Equal(t, []bool{true, true}, owed(resume(resumed)), "it had not paused")
	assert.Equal(t, []bool{false, false}, owed(inbox.Pause))
	assert.Equal(t, []bool{false, true}, owed(resume(resumed)))
	assert.Equal(t, []bool{false, true}, owed(resume(resumed.Add(time.Hour))), "it had resumed already")
}

func TestWhatWasOwedBeforeADestroyIsOwedAfterIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		remade []string
		owed   bool
	}{
		"the stack is destroyed and deployed again": {[]string{"points", ledger.Auditor}, true},
		"the subscriber is left out and put back":   {[]string{"points"}, false},
	} {
		s := ledgertest.New(t)
		before, err := s.RecordStarts(t.Context())
		require.NoError(t, err)
		published := before[ledger.Subscription{Subscriber: "points", Type: "BookingEnded"}]
		time.Sleep(5 * time.Millisecond)

		parameters := ssm.NewFromConfig(s.AWS)
		for _, service := range c.remade {
			entry := new(manifest.ServiceParameter(names.DefaultApp, s.Manifest.Stage, service))
			old, err := parameters.GetParameter(t.Context(), &ssm.GetParameterInput{Name: entry})
			require.NoError(t, err)
			_, err = parameters.DeleteParameter(t.Context(), &ssm.DeleteParameterInput{Name: entry})
			require.NoError(t, err)
			_, err = parameters.PutParameter(t.Context(), &ssm.PutParameterInput{Name: entry, Value: old.Parameter.Value, Type: old.Parameter.Type})
			require.NoError(t, err)
		}
		for _, deploys := range []string{"at once", "after another deploy"} {
			l, err := ledger.Open(t.Context(), s.AWS, names.DefaultApp, s.Manifest.Stage)
			require.NoError(t, err)
			after, err := l.RecordStarts(t.Context())
			require.NoError(t, err)
			assert.Equal(t, c.owed, after.Owed("points", "BookingEnded", published), "%s: %s", name, deploys)
			time.Sleep(5 * time.Millisecond)
			s.Points.Deploy(ledgertest.Ended, ledgertest.Overdue)
		}
	}
}
