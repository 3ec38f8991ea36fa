package dlq_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger/ledgertest"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/contract"
	"orderflow/internal/runtime/message"
)

var byOperator = dlq.Action{By: "operator-1"}

func (f fixture) set(action dlq.Action, assignments ...string) dlq.Result {
	rewrite, err := dlq.Assign(assignments...)
	require.NoError(f.t, err)
	report, err := f.queue.Edit(f.t.Context(), action, rewrite)
	require.NoError(f.t, err)
	return report.Items[0]
}

func (f fixture) history(id string) []*dlq.Change {
	changes, err := f.queue.History(f.t.Context(), id)
	require.NoError(f.t, err)
	return changes
}

func TestEditsBuildOnEachOtherAndAreRecorded(t *testing.T) {
	f := newFixture(t, "points")
	event := f.Envelope(ledgertest.Ended)
	f.park(f.Message(event), "wrong total")
	f.park(f.Message(event), "wrong total")

	assert.Equal(t, dlq.Edited, f.set(dlq.Action{By: "operator-1", DryRun: true}, "data.total_minor=1").Outcome)
	assert.Nil(t, f.Points.Marker(event.ID))
	f.set(byOperator, "data.total_minor=100", "data.currency = EUR")
	f.Advance(time.Second)
	f.set(dlq.Action{By: "operator-2"}, "detail.data.total_minor=200", "id=null")

	edit, err := contract.Parse([]byte(f.Points.Marker(event.ID).Edit))
	require.NoError(t, err)
	data, err := contract.Unwrap[ledgertest.Booking](edit)
	require.NoError(t, err)
	assert.Equal(t, []any{event.ID, int64(200), "EUR"}, []any{edit.ID, data.TotalMinor, data.Currency})

	changes := f.history(event.ID)
	require.Len(t, changes, 2, "one for each edit, however many copies")
	assert.Equal(t, []any{"operator-2", f.Now(), f.Message(event)}, []any{changes[1].By, changes[1].At, changes[1].Original})
	assert.Equal(t, changes, f.history(""))
	assert.Empty(t, f.Points.Received(), "an edit sends nothing")
}

func TestABadEditIsRefusedWithItsCause(t *testing.T) {
	f := newFixture(t, "points")
	event := f.fill(1)[0]
	for assignment, want := range map[string]string{
		"data.currency=pounds": "data.currency",
		"id=another":           "keeps the event's id",
		"type=BookingOverdue":  "keeps the event's type",
		"schemaversion=2":      "does not read version 2",
		"total_minor=5":        `unknown field "total_minor"`,
	} {
		result := f.set(byOperator, assignment)
		assert.Equal(t, dlq.Refused, result.Outcome)
		assert.Contains(t, result.Reason, want)
	}
	assert.Nil(t, f.Points.Marker(event.ID))
	_, err := dlq.Assign("data.currency")
	assert.ErrorContains(t, err, "PATH=VALUE")
}

func TestAnEditIsRefusedWhereTheSubscriberWouldRefuseIt(t *testing.T) {
	f := newFixture(t, "points")
	const whole = "data.total_minor must be a whole number of at most 18 digits, with no point, exponent or quotes"
	const typed = `{"specversion": "1.0", "type": "BookingEnded", "source": "hotel.bookings", "schemaversion": 1,
"time": "2026-01-01T00:00:00Z", "sequence": 1,
"data": {"booking_id": "é", "total_minor": 2450,
  "currency": "GBP"}}`
	cases := []struct{ from, to, want string }{
		{"2450", "2451", ""},
		{"2450", "2450.0", "line 3, column 44: " + whole},
		{"2450", "245e1", "line 3, column 44: " + whole},
		{"2450", `"2450"`, "line 3, column 44: " + whole},
		{"2450", "9223372036854775808", "line 3, column 44: " + whole},
		{"2450", "-1", "line 3, column 44: data.total_minor: expected number >= 0"},
		{`"GBP"`, `"pounds"`, "line 4, column 15: data.currency: expected string to match pattern ^[A-Z]{3}$"},
		{`"GBP"`, "7", "line 4, column 15: data.currency must be text in double quotes"},
		{`"sequence": 1`, `"sequence": 1.0`, "line 2, column 45: sequence must be a whole number"},
		{"T00:00:00Z", "", "line 2, column 9: time must be a time, such as"},
		{"2450,", "2450", `line 4, column 3: this is not JSON: invalid character '"' after object value`},
		{`"GBP"}`, `"GBP",}`, "line 4, column 20: this is not JSON"},
		{`"GBP"}`, `"GBP", "currency": "EUR"}`, "line 4, column 22: this is not JSON: duplicate"},
		{"}}", "}", "line 4, column 21: this is not JSON: it ends too soon"},
		{"}}", "}} }", "line 4, column 23: there is more"},
		{typed, "[]", "line 1, column 1: an envelope is an object"},
		{typed, " ", "the edit is empty"},
	}
	texts := map[string]int{}
	for i, event := range f.fill(len(cases)) {
		texts[event.ID] = i
	}
	report, err := f.queue.Edit(t.Context(), byOperator, func(parked []byte) ([]byte, error) {
		envelope, err := contract.Parse(parked)
		c := cases[texts[envelope.ID]]
		return []byte(strings.Replace(typed, c.from, c.to, 1)), err
	})
	require.NoError(t, err)
	require.Len(t, report.Items, len(cases))
	for _, result := range report.Items {
		c := cases[texts[result.ID]]
		assert.Equal(t, c.want == "", result.Outcome == dlq.Edited, c.to)
		assert.Contains(t, result.Reason, c.want, c.to)
		assert.NotRegexp(t, `Go |int64|json:|jsontext`, result.Reason)
	}
}

func TestARedriveSendsWhatItsOperatorSees(t *testing.T) {
	f := newFixture(t, "points")
	event := f.Envelope(ledgertest.Ended)
	broken := strings.Replace(f.Message(event), "GBP", "pounds", 1)
	shown := strings.ReplaceAll(string(dlq.EnvelopeIn(broken)), "\n", "\r\n") // as a browser sends it
	redrive := func(envelope string) dlq.Outcome {
		report, err := f.queue.RedriveAs(t.Context(), byOperator, []byte(envelope))
		require.NoError(t, err)
		return report.Items[0].Outcome
	}

	f.park(broken, "not a currency")
	assert.Equal(t, dlq.Redriven, redrive(shown))
	assert.Equal(t, broken, *f.Points.Queue.Receive()[0].Body, "what was not changed is no edit")
	f.park(broken, "not a currency")
	assert.Equal(t, dlq.Refused, redrive(strings.Replace(shown, "pounds", "euros", 1)))
	assert.Equal(t, dlq.Redriven, redrive(strings.Replace(shown, "pounds", "EUR", 1)))
	sent := *f.Points.Queue.Receive()[0].Body
	assert.Contains(t, sent, `"EUR"`)

	f.park(sent, "no such rate")
	back := f.look(dlq.Selection{IDs: []string{event.ID}}).Items[0]
	assert.Equal(t, []any{broken, 6}, []any{back.Original, back.Attempts}, "three rounds of two attempts")
}

func TestWhatHasTakenEffectOrIsDoingSoCannotBeChanged(t *testing.T) {
	f := newFixture(t, "points")
	all := f.fill(2)
	f.Points.Mark(consumer.Done, all[0])
	f.Points.Put(consumer.MarkerKey(all[1].ID), consumer.Marker{State: consumer.Pending, Lease: &consumer.Lease{Holder: "a", Until: f.Now().Add(time.Second)}})

	edits, err := f.queue.Edit(t.Context(), byOperator, func(envelope []byte) ([]byte, error) { return envelope, nil })
	require.NoError(t, err)
	discards, err := f.queue.Discard(t.Context(), byOperator)
	require.NoError(t, err)
	assert.Equal(t, 4, edits.Count(dlq.Refused)+discards.Count(dlq.Refused))
	assert.Empty(t, f.history(""))
	assert.Equal(t, "2", f.visible())
}

func TestAnUnreadableMessageTakesAWholeEnvelopeUnderItsOwnID(t *testing.T) {
	f := newFixture(t, "points")
	f.park("<garbage>", "unreadable message")
	assert.Contains(t, f.set(byOperator, "type=BookingEnded").Reason, "not JSON")

	replacement := f.Envelope(ledgertest.Ended)
	replacement.ID = ""
	report, err := f.queue.Edit(t.Context(), byOperator, func([]byte) ([]byte, error) { return json.Marshal(replacement) })
	require.NoError(t, err)
	_, err = f.queue.Redrive(t.Context(), byOperator)
	require.NoError(t, err)
	original, _ := message.Open("<garbage>")
	assert.Equal(t, []dlq.Result{{ID: original.ID, Type: "BookingEnded", Outcome: dlq.Edited}}, report.Items)
	assert.Equal(t, []string{original.ID}, f.Points.Received())
}

func TestADiscardAtTheRelaySettlesEverySubscriberThatLacksIt(t *testing.T) {
	f := newFixture(t, "relay")
	event := f.fill(1)[0]
	f.Accounts.Mark(consumer.Done, event)

	report, err := f.queue.Discard(t.Context(), byOperator)
	require.NoError(t, err)
	assert.Equal(t, 1, report.Count(dlq.Discarded))
	assert.Equal(t, consumer.Discarded, f.Points.Marker(event.ID).State)
	assert.Equal(t, consumer.Done, f.Accounts.Marker(event.ID).State)
	assert.Zero(t, f.look(dlq.Selection{}).Count)
	changes := f.history(event.ID)
	require.Len(t, changes, 1)
	assert.Equal(t, []any{dlq.Discarded, "operator-1", f.Message(event)}, []any{changes[0].Action, changes[0].By, changes[0].Original})
}
