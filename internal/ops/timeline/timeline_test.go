package timeline_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/servicetest/faultproxy"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/ledger/ledgertest"
	"orderflow/internal/ops/timeline"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/layout"
)

func TestATimelineHasEachEventsCauseAndSubscribers(t *testing.T) {
	t.Parallel()
	s := ledgertest.New(t)
	first := s.Rooms.Publish(ledgertest.Overdue)
	s.Advance(250 * time.Millisecond)
	s.Accounts.Mark(consumer.Done, first)
	second := s.Envelope(ledgertest.Ended)
	second.CausationID = first.ID
	s.Bookings.Log(second)
	s.Bookings.Log(s.Series(1, time.Second, ledgertest.Ended)...) // of another booking
	s.Points.DLQ.Send(s.Message(second))
	s.Points.Put(consumer.MarkerKey(second.ID), consumer.Marker{State: consumer.Pending, At: s.Now(), Attempts: 3, Error: "throttled"})

	story, err := timeline.Of(t.Context(), s.Ledger, " BKG-1 ", time.Minute)
	require.NoError(t, err)
	require.Len(t, story.Events, 2)
	assert.Empty(t, story.Workflows)
	assert.Equal(t, []timeline.Subscriber{{Name: "accounts", Verdict: dlq.Verdict{State: ledger.Done}, DelayMS: new(int64(250))}}, story.Events[0].Subscribers)
	assert.Equal(t, "BookingOverdue", story.Events[1].CausedBy)
	assert.Equal(t, []timeline.Subscriber{
		{Name: "accounts", Verdict: dlq.Verdict{State: ledger.Pending}},
		{Name: "points", Verdict: dlq.Verdict{State: ledger.Parked, DLQ: "points", Error: "throttled", Attempts: 3}},
	}, story.Events[1].Subscribers)

	story, err = timeline.Of(t.Context(), s.Ledger, "bkg-1", 0)
	require.NoError(t, err)
	assert.Equal(t, ledger.Missing, story.Events[1].Subscribers[0].State)

	_, err = timeline.Of(t.Context(), s.Ledger, "bkg-2", 0)
	assert.ErrorIs(t, err, ledger.ErrUnknownID)
}

func TestAnEventFromBeforeASubscriptionShowsItOnlyOnceBackfilled(t *testing.T) {
	t.Parallel()
	s := ledgertest.New(t)
	s.Advance(-time.Hour)
	old := s.Bookings.Publish(ledgertest.Ended)
	s.Points.Put(consumer.MarkerKey(old.ID), consumer.Marker{State: consumer.Done, At: s.Now()})

	story, err := timeline.Of(t.Context(), s.Ledger, "bkg-1", 0)
	require.NoError(t, err)
	require.Len(t, story.Events[0].Subscribers, 1)
	assert.Equal(t, "points", story.Events[0].Subscribers[0].Name)
}

func TestStepsAreReadFromEveryPageOfAHistory(t *testing.T) {
	t.Parallel()
	s := ledgertest.New(t)
	s.Bookings.Publish(ledgertest.Overdue)
	type object = map[string]any
	event := func(second int, kind string) object { return object{"timestamp": second, "type": kind} }
	entered := func(second int, name string) object {
		return object{"timestamp": second, "type": "TaskStateEntered", "stateEnteredEventDetails": object{"name": name}}
	}
	failed := func(name string) object {
		return object{"timestamp": 0, "type": "TaskFailed", "taskFailedEventDetails": object{"error": name}}
	}
	scheduled := event(0, "TaskScheduled")
	s.Proxy.Script("GetExecutionHistory",
		faultproxy.Answer(http.StatusOK, object{"nextToken": "more", "events": []object{
			entered(1, "ReserveStock"), scheduled, failed("PassingFault"), scheduled, event(2, "TaskSucceeded"), event(2, "TaskStateExited"),
			entered(2, "AuthorisePayment"), scheduled,
		}}),
		faultproxy.Answer(http.StatusOK, object{"events": []object{
			failed("PaymentDeclined"), event(3, "TaskStateExited"), entered(3, "CancelBooking"), scheduled, event(4, "ExecutionAborted"),
		}}))

	story, err := timeline.Of(t.Context(), s.Ledger, "bkg-1", 0)
	require.NoError(t, err)
	at := func(second int64) time.Time { return time.Unix(second, 0).UTC() }
	assert.Equal(t, []timeline.Execution{{Workflow: "stay", Name: "bkg-1", Status: "ABORTED", Steps: []timeline.Step{
		{Name: "ReserveStock", State: timeline.StepDone, Started: at(1), Ended: at(2), Attempts: 2},
		{Name: "AuthorisePayment", State: timeline.StepFailed, Started: at(2), Ended: at(3), Attempts: 1, Error: "PaymentDeclined"},
		{Name: "CancelBooking", State: timeline.StepStopped, Started: at(3), Ended: at(4), Attempts: 1},
	}}}, story.Workflows)
}

func TestAnIDIsFoundAsTypedBeforeItIsTriedInAnotherCase(t *testing.T) {
	t.Parallel()
	s := ledgertest.New(t)
	for _, id := range []string{"Bkg-1", "bkg-1", "BKG-2"} {
		envelope := s.Envelope(ledgertest.Overdue)
		envelope.CorrelationID = id
		s.Bookings.Log(envelope)
	}
	for typed, stored := range map[string]string{"Bkg-1": "Bkg-1", "bkg-1": "bkg-1", "BKG-1": "bkg-1", "bkg-2": "BKG-2"} {
		story, err := timeline.Of(t.Context(), s.Ledger, " "+typed, 0)
		require.NoError(t, err)
		assert.Equal(t, stored, story.CorrelationID)
	}
}

func TestParallelStepsAreToldApart(t *testing.T) {
	t.Parallel()
	s := ledgertest.New(t)
	s.Bookings.Publish(ledgertest.Overdue)
	type object = map[string]any
	event := func(id, previous int, kind, name string) object {
		return object{"id": id, "previousEventId": previous, "timestamp": id, "type": kind, "stateEnteredEventDetails": object{"name": name}}
	}
	s.Proxy.Script("GetExecutionHistory", faultproxy.Answer(http.StatusOK, object{"events": []object{
		event(2, 1, "TaskStateEntered", "HoldRoom"), event(3, 1, "TaskStateEntered", "HoldTable"),
		event(4, 2, "TaskScheduled", ""), event(5, 3, "TaskScheduled", ""), event(6, 4, "TaskSucceeded", ""), event(7, 6, "TaskStateExited", ""),
	}}))

	story, err := timeline.Of(t.Context(), s.Ledger, "bkg-1", 0)
	require.NoError(t, err)
	at := func(second int64) time.Time { return time.Unix(second, 0).UTC() }
	assert.Equal(t, []timeline.Step{
		{Name: "HoldRoom", State: timeline.StepDone, Started: at(2), Ended: at(7), Attempts: 1},
		{Name: "HoldTable", State: timeline.StepRunning, Started: at(3), Attempts: 1},
	}, story.Workflows[0].Steps)
}

func TestAnEventsCauseIsToldInWords(t *testing.T) {
	for want, e := range map[string]timeline.Event{
		"a request":           {Type: "BookingMade"},
		"BookingMade":         {CausationID: "evt-1", CausedBy: "BookingMade"},
		"evt-1":               {CausationID: "evt-1"},
		"locks, from outside": {Origin: "locks"},
		"the clock":           {Type: layout.PrivateTypes("rooms") + "schedule.nightly"},
	} {
		assert.Equal(t, want, e.Cause())
	}
}
