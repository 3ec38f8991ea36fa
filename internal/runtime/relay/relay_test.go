package relay_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	lambdaevents "github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/event"
	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/internal/dev/queuetest"
	"orderflow/internal/runtime/message"
	"orderflow/internal/runtime/relay"
)

type object = map[string]any

func envelope(n int, padding string) string {
	return fmt.Sprintf(`{"specversion":"1.0","id":"event-%d","source":"orderflow.test","type":"Tested","subject":"s",`+
		`"time":"2027-01-01T00:00:00Z","schemaversion":1,"sequence":1,"data":{"padding":%q}}`, n, padding)
}

func record(n int, change, pk string, image object) object {
	return object{"eventName": change, "dynamodb": object{"SequenceNumber": fmt.Sprint(n), "Keys": object{"pk": object{"S": pk}}, "NewImage": image}}
}

func eventRecord(n int, detail string) object {
	return record(n, "INSERT", "event#bkg-1", object{"envelope": object{"S": detail}})
}

func eventRecords(from, to int) (records []object) {
	for n := from; n <= to; n++ {
		records = append(records, eventRecord(n, envelope(n, "")))
	}
	return records
}

// rig is a relay whose bus is behind a proxy. The proxy holds it to EventBridge's limits, and notes what got through.
type rig struct {
	t     testing.TB
	relay *relay.Relay
	dlq   queuetest.Queue
	fault faultproxy.Fault
	mu    sync.Mutex
	sent  []string
}

func newRig(t testing.TB) *rig {
	t.Helper()
	r := &rig{t: t, dlq: queuetest.New(t), fault: faultproxy.Pass}
	proxy := servicetest.NewProxy(t)
	proxy.Inject(func(faultproxy.Call) faultproxy.Fault {
		return func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
			assert.LessOrEqual(t, len(ids(call)), 10)
			assert.Less(t, len(call.Body), 300_000)
			return r.fault(call, func(call faultproxy.Call) *faultproxy.Reply {
				r.mu.Lock()
				defer r.mu.Unlock()
				r.sent = append(r.sent, ids(call)...)
				return forward(call)
			})
		}
	})
	var err error
	r.relay, err = relay.New(eventbridge.NewFromConfig(servicetest.AWS(proxy.URL)), "default", message.DLQ{Client: r.dlq.Client, URL: r.dlq.URL}, relay.Audience{})
	require.NoError(t, err)
	return r
}

func ids(call faultproxy.Call) (found []string) {
	var request struct{ Entries []struct{ Detail string } }
	_ = json.Unmarshal(call.Body, &request)
	for _, entry := range request.Entries {
		var e event.Envelope
		_ = json.Unmarshal([]byte(entry.Detail), &e)
		found = append(found, e.ID)
	}
	return found
}

// handle returns the sequence numbers that the relay reports as failed.
func (r *rig) handle(records ...object) (failed []string) {
	payload, err := json.Marshal(object{"Records": records})
	require.NoError(r.t, err)
	reply, err := r.relay.Handle(r.t.Context(), payload)
	require.NoError(r.t, err)
	for _, failure := range reply.(lambdaevents.DynamoDBEventResponse).BatchItemFailures {
		failed = append(failed, failure.ItemIdentifier)
	}
	return failed
}

func thirteenth(detail string) bool { return strings.Contains(detail, `"event-13"`) }

func TestOnlyNewEventRowsAreSentAndAMalformedOneIsKept(t *testing.T) {
	r := newRig(t)
	assert.Empty(t, r.handle(
		record(1, "REMOVE", "event#bkg-1", nil),
		record(2, "MODIFY", "event#bkg-1", object{"envelope": object{"S": envelope(2, "")}}),
		record(3, "INSERT", "booking#bkg-1", object{"items": object{"L": []any{}}}),
		record(4, "INSERT", "event#bkg-1", object{"envelope": object{"N": "7"}}),
		eventRecord(5, envelope(5, "")),
	))
	assert.Equal(t, []string{"event-5"}, r.sent)
	parked := r.dlq.Receive()
	require.Len(t, parked, 1)
	assert.Contains(t, *parked[0].Body, "event#bkg-1")
	assert.Contains(t, *parked[0].MessageAttributes[message.AttrError].StringValue, "unreadable envelope")
}

func TestAnEntryThatFailsInsideA200IsReportedAndSentLater(t *testing.T) {
	for _, code := range []string{"InternalFailure", "ThrottlingException", "AccessDeniedException"} {
		r := newRig(t)
		r.fault = faultproxy.FailEntries(code, thirteenth)
		assert.Equal(t, []string{"13"}, r.handle(eventRecords(1, 25)...))
		assert.Len(t, r.sent, 24)
		assert.NotContains(t, r.sent, "event-13")
		assert.Empty(t, r.dlq.Receive(), "a fault that can be cured parks nothing")

		r.fault = faultproxy.Pass
		assert.Empty(t, r.handle(eventRecords(13, 25)...))
		assert.Contains(t, r.sent, "event-13")
	}
}

func TestAnOutageLosesAndParksNothing(t *testing.T) {
	for _, fault := range []faultproxy.Fault{faultproxy.Refuse("InternalException"), faultproxy.Answer(http.StatusOK, object{})} {
		r := newRig(t)
		r.fault = fault
		assert.Equal(t, []string{"1", "2"}, r.handle(eventRecords(1, 2)...))
		assert.Empty(t, r.dlq.Receive())
	}
}

func TestARowThatCanNeverBeSentIsParkedAlone(t *testing.T) {
	spoilsItsCall := func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
		if strings.Contains(string(call.Body), "event-13") {
			return faultproxy.Refuse("ValidationException")(call, forward)
		}
		return forward(call)
	}
	for _, fault := range []faultproxy.Fault{faultproxy.FailEntries("MalformedDetail", thirteenth), spoilsItsCall} {
		r := newRig(t)
		r.fault = fault
		assert.Empty(t, r.handle(eventRecords(11, 15)...))
		assert.ElementsMatch(t, []string{"event-11", "event-12", "event-14", "event-15"}, r.sent)
		assert.Len(t, r.dlq.Receive(), 1)
	}
}

func TestLargeEventsAreSplitBetweenCalls(t *testing.T) {
	r, padding := newRig(t), strings.Repeat("a", 100_000)
	assert.Empty(t, r.handle(eventRecord(1, envelope(1, padding)), eventRecord(2, envelope(2, padding)), eventRecord(3, envelope(3, padding))))
	assert.Len(t, r.sent, 3)
}

func TestTheRelayNeedsItsBusNamed(t *testing.T) {
	_, err := relay.New(nil, " ", message.DLQ{}, relay.Audience{})
	assert.Error(t, err)
}
