package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lambdaevents "github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/stretchr/testify/assert"

	"orderflow/e2e/books"
	"orderflow/flow/event"
	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/faultproxy"
	"orderflow/flow/store"
	"orderflow/functions/webhooks"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/message"
	"orderflow/localstack/mailbox"
	"orderflow/shop/client"
)

// indexLag is far more than is usual on AWS, where it is a fraction of a second.
const indexLag = 3 * time.Second

// storm faults the functions' calls, and kills the functions.
type storm struct {
	*faultproxy.Storm
	w              *world
	lambda         *lambda.Client
	rate           float64
	random         *rand.Rand
	contention     faultproxy.Contention
	indexes        faultproxy.LaggingIndexes
	news           news
	twins          sync.WaitGroup
	racing         atomic.Int64
	raced          int // events that were given a twin
	sends, dropped int // calls that put events on the bus, and events that it dropped
	auditorCalls   int
	stalled        sync.Map // the IDs of the orders whose payments cannot move

	mu    sync.Mutex
	kills map[string][]time.Time
}

// beginStorm also brings a killed consumer's messages back sooner, though not before its leases have ended.
func (w *world) beginStorm(seed uint64, rate float64) *storm {
	s := &storm{w: w, kills: map[string][]time.Time{}}
	s.Storm = faultproxy.NewStorm(seed, rate, s.kill)
	undo := try(w.system.Hasten()).must(w)
	w.t.Cleanup(func() { assert.NoError(w.t, undo()) })
	s.indexes.Lag, s.rate, s.random = indexLag, rate, rand.New(rand.NewPCG(seed, 2))
	s.lambda = w.lambda()
	w.inject(func(call faultproxy.Call) faultproxy.Fault {
		fault := s.choose(call)
		return func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
			return fault(call, s.news.forward(s.indexes.Forward(forward)))
		}
	})
	return s
}

func (s *storm) choose(call faultproxy.Call) faultproxy.Fault {
	if strings.HasSuffix(call.Caller, "-"+ledger.Auditor) {
		s.auditorCalls++
	}
	if call.Action == "PutEvents" && s.drops(call) {
		return faultproxy.DropEvents
	}
	if call.Action == "PutEvents" && s.random.Float64() < s.rate {
		s.race(call)
	}
	if fault := s.Choose(call); fault != nil {
		return fault
	}
	if strings.HasSuffix(call.Caller, "-payments") && s.stalls(call) {
		return faultproxy.Refuse("ThrottlingException")
	}
	return s.contention.Fault
}

// drops picks the calls whose events the bus accepts and loses: an early one, and then at half the storm's rate.
// They are counted off, so that no run goes without.
func (s *storm) drops(putEvents faultproxy.Call) bool {
	if s.sends++; s.rate == 0 || (s.sends-3)%int(2/s.rate) != 0 {
		return false
	}
	s.dropped += bytes.Count(putEvents.Body, []byte(`"Detail":`))
	return true
}

// mostTwins keeps a backlog of events from starting hundreds of processes at once.
const mostTwins = 10

// race hands each subscriber two more copies of some events at once. A queue's own copies would seldom meet.
func (s *storm) race(putEvents faultproxy.Call) {
	var request struct {
		Entries []struct{ DetailType, Detail string }
	}
	assert.NoError(s.w.t, json.Unmarshal(putEvents.Body, &request))
	for _, entry := range request.Entries {
		if s.racing.Load() >= mostTwins {
			return
		}
		s.raced++
		batch, _ := json.Marshal(lambdaevents.SQSEvent{Records: []lambdaevents.SQSMessage{
			{MessageId: "twin", ReceiptHandle: "none", Body: message.Body([]byte(entry.Detail))},
		}})
		for _, service := range slices.Repeat(s.w.manifest.Services, 2) {
			if service.Reads(entry.DetailType) {
				s.racing.Add(1)
				s.twins.Go(func() { // a twin may fail: the queue's own copy is still to come
					defer s.racing.Add(-1)
					_, _ = s.lambda.Invoke(s.w.t.Context(), &lambda.InvokeInput{FunctionName: &service.Function, Payload: batch})
				})
			}
		}
	}
}

// stalls spares a call for many payments, which is the audit's.
func (s *storm) stalls(call faultproxy.Call) bool {
	payments := slices.DeleteFunc(call.Rows(), func(row faultproxy.Row) bool { return !strings.HasPrefix(row.PK, store.Prefix("payment")) })
	return len(payments) > 0 && !slices.ContainsFunc(payments, func(row faultproxy.Row) bool {
		_, stalled := s.stalled.Load(strings.TrimPrefix(row.PK, store.Prefix("payment")))
		return !stalled
	})
}

// kill ends every process of one of this stack's functions, whatever each is doing.
// The auditor only loses the call: with hundreds of them in a run, it would seldom finish one.
func (s *storm) kill(caller string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kills == nil || strings.HasSuffix(caller, "-"+ledger.Auditor) {
		return
	}
	function, err := s.w.system.Kill(caller)
	assert.NoError(s.w.t, err)
	s.kills[function] = append(s.kills[function], time.Now())
}

// end stops the faults, and returns when each function was killed.
func (s *storm) end() (kills map[string][]time.Time) {
	s.w.wire.Inject(nil)
	s.twins.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	kills, s.kills = s.kills, nil
	return kills
}

// outside is the customers' mail, and a system that is told by webhook how each order ends.
type outside struct {
	w        *world
	receiver *servicetest.Receiver
}

func (w *world) listenOutside() outside {
	receiver := servicetest.NewReceiver(w.t, nil)
	endpoint := try(client.Call[webhooks.WebhookWithSecret](w.ctx(), w.admin.Client, client.Request{
		Route: "POST /webhooks", Body: webhooks.WebhookRequest{URL: receiver.URL, Types: books.Hooked}, Key: newID("key"),
	})).must(w)
	w.t.Cleanup(func() {
		try(client.Call[any](context.Background(), w.admin.Client, client.Request{Route: "DELETE /webhooks/" + endpoint.ID})).must(w)
	})
	return outside{w, receiver}
}

func (o outside) read(orders []*books.Order) {
	mails, hooks := map[string][]books.Message{}, map[string][]books.Message{}
	for _, mail := range try(mailbox.Read(o.w.ctx(), o.w.stack.Endpoint, mailbox.Filter{})).must(o.w) {
		mails[mail.CorrelationID] = append(mails[mail.CorrelationID], books.Message{Content: mail.Subject + "\n" + mail.Text, At: mail.Time})
	}
	for _, request := range o.receiver.Received() {
		var event event.Envelope
		assert.NoError(o.w.t, json.Unmarshal(request.Body, &event))
		sent := try(strconv.ParseInt(request.Header.Get("Webhook-Timestamp"), 10, 64)).must(o.w)
		hooks[event.CorrelationID] = append(hooks[event.CorrelationID], books.Message{Content: event.Type + " " + event.ID, At: time.Unix(sent, 0)})
	}
	for _, order := range orders {
		order.Mails, order.Webhooks = mails[order.ID], hooks[order.ID]
	}
}
