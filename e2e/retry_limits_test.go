package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/ledger/ledgertest"
	"orderflow/internal/ops/retry"
)

type booking struct {
	ID string `json:"id"`
}

func (b booking) Entries() []store.Entry {
	return workflow.Run{}.Entries(ledgertest.Workflow, b.ID, b.ID)
}

// failBookings gives a stage unsettled bookings whose executions have failed.
func failBookings(t *testing.T, s *ledgertest.Stage, bookings int) {
	machine, err := s.Engine.Client.CreateStateMachine(t.Context(), &sfn.CreateStateMachineInput{
		Name: new(rand.Text()), RoleArn: new("arn:aws:iam::000000000000:role/test"), Definition: new(`{"StartAt": "Fail", "States": {"Fail": {"Type": "Fail"}}}`),
	})
	require.NoError(t, err)
	s.Engine.Machines[ledgertest.Workflow] = *machine.StateMachineArn
	var starts errgroup.Group
	starts.SetLimit(4)
	for i := range bookings {
		id := fmt.Sprint("bkg-", i)
		s.Bookings.Put(store.NewKey("booking", id), booking{id})
		starts.Go(func() error { return s.Engine.Start(t.Context(), ledgertest.Workflow, id, struct{}{}) })
	}
	require.NoError(t, starts.Wait())
	require.Eventually(t, func() bool {
		running, err := s.Engine.Client.ListExecutions(t.Context(), &sfn.ListExecutionsInput{StateMachineArn: machine.StateMachineArn, StatusFilter: types.ExecutionStatusRunning})
		return err == nil && len(running.Executions) == 0
	}, 3*time.Minute, 200*time.Millisecond)
}

// It mostly waits for the limits, which costs no time beside the tests of the stacks.
func TestSixHundredFailedExecutionsAreListedAndRetriedWithinTheRateLimits(t *testing.T) {
	t.Parallel()
	const failed = 600
	s := ledgertest.New(t)
	failBookings(t, s, failed)
	for i, service := range s.Manifest.Services {
		if service.Name == s.Bookings.Name {
			s.Manifest.Services[i].Function, s.Manifest.Services[i].Steps = service.Name, []string{workflow.StepRetry}
		}
	}
	// The stage has no functions, so the proxy makes the call that the owner's step would.
	step := func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
		var request struct{ Input map[string]string }
		assert.NoError(t, json.Unmarshal(call.Body, &request))
		id := request.Input["correlation_id"]
		attempt, _, err := s.Engine.NextAttempt(t.Context(), ledgertest.Workflow, id, workflow.Run{})
		if err != nil {
			reply := faultproxy.Answer(http.StatusOK, map[string]string{"errorMessage": err.Error()})(call, forward)
			reply.Header.Set("X-Amz-Function-Error", "Unhandled")
			return reply
		}
		return faultproxy.Answer(http.StatusOK, workflow.Retried{Started: []string{workflow.Run{Attempt: attempt}.Execution(id)}})(call, forward)
	}
	// Those of the smaller regions.
	limits := map[string]*rate.Limiter{"DescribeExecution": rate.NewLimiter(10, 250), "ListExecutions": rate.NewLimiter(2, 100)}
	s.Proxy.Inject(func(call faultproxy.Call) faultproxy.Fault {
		if limit := limits[call.Action]; limit != nil && !limit.Allow() {
			return faultproxy.Refuse("ThrottlingException")
		} else if strings.HasSuffix(call.Path, "/invocations") {
			return step
		}
		return nil
	})

	s.Proxy.Take()
	report, err := audit.Run(t.Context(), s.Ledger, audit.Options{})
	require.NoError(t, err)
	assert.Equal(t, audit.Counts{Stuck: failed}, report.Counts)
	assert.NotContains(t, s.Proxy.Actions(), "DescribeExecution")

	limits["DescribeExecution"].AllowN(time.Now(), 100) // as another user of the account might
	results, err := retry.All(t.Context(), s.Ledger)
	require.NoError(t, err)
	require.Len(t, results, failed)
	for _, result := range results {
		require.Empty(t, result.Error)
		require.Equal(t, []string{result.CorrelationID + "-retry-1"}, result.Started)
	}
}
