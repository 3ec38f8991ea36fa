package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"orderflow/flow/servicetest/faultproxy"
)

// exchange is a call to AWS, and its reply.
type exchange struct {
	faultproxy.Call
	reply        *faultproxy.Reply
	began, ended time.Time
}

// watch answers a proxy's calls. The function that it returns lists them, in the order in which they ended.
func watch(proxy *faultproxy.Proxy, answer faultproxy.Fault) func() []exchange {
	var mu sync.Mutex
	var seen []exchange
	proxy.Inject(func(faultproxy.Call) faultproxy.Fault {
		return func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
			began := time.Now()
			reply := answer(call, forward)
			mu.Lock()
			defer mu.Unlock()
			seen = append(seen, exchange{call, reply, began, time.Now()})
			return reply
		}
	})
	return func() []exchange {
		proxy.Take() // it keeps a copy of its own
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(seen)
	}
}

// roundTrips is the length of the longest run of calls in which each began after the one before had ended.
func roundTrips(calls []exchange) (trips int) {
	var free time.Time
	for _, call := range calls {
		if call.began.After(free) {
			trips, free = trips+1, call.ended
		}
	}
	return trips
}

// recording is one invocation that did its work on a real table. Played again, it costs only the function's own time.
type recording struct {
	function, name string
	payload, reply []byte
	messages       int    // in the payload, if it is a queue's
	log            string // the end of the function's, if it did not succeed
	calls          []exchange
	nested         []*recording // the steps of other services that it invoked
	began          time.Time    // of a nested one

	requests [][sha256.Size]byte // of calls, once it has been played
}

// fingerprint is the same for the same read, whatever the order of its fields. An update's is of its row, which its reply may hold.
// It is zero for any other write.
func fingerprint(call faultproxy.Call) (sum [sha256.Size]byte) {
	if call.Action == "UpdateItem" {
		return sha256.Sum256(encode(decode[write](call.Body).key()))
	}
	var request any
	if slices.Contains([]string{"GetItem", "BatchGetItem", "Query"}, call.Action) && json.Unmarshal(call.Body, &request) == nil {
		sum = sha256.Sum256(encode(request))
	}
	return sum
}

// player answers calls as they were answered in a recording.
type player struct {
	*recording
	delay time.Duration

	mu   sync.Mutex
	used map[int]bool
	puts [][]byte
}

func (p *player) answer(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
	due, request, found := time.Now().Add(p.delay), fingerprint(call), -1
	defer func() { time.Sleep(time.Until(due)) }()
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, recorded := range slices.Backward(p.calls) { // the first of the same request, or else of the same action
		if !p.used[i] && recorded.Action == call.Action && recorded.Path == call.Path && (found < 0 || p.requests[i] == request || p.requests[found] != request) {
			found = i
		}
	}
	if found < 0 {
		return nil
	}
	p.used[found] = true
	if call.Action == "PutItem" {
		p.puts = append(p.puts, call.Body)
	}
	// A row that this invocation has put may hold a new random ID.
	for _, put := range slices.Backward(p.puts) {
		if row := decode[write](put).Item; call.Action == "GetItem" && row.key() == decode[write](call.Body).Key.key() {
			return faultproxy.Answer(http.StatusOK, write{Item: row})(call, forward)
		}
	}
	return p.calls[found].replyTo(call)
}

// replyTo is the recorded reply. One to a transaction lists its rows in the order of the request, which can differ.
func (e exchange) replyTo(call faultproxy.Call) *faultproxy.Reply {
	field := map[string]string{"TransactGetItems": "Responses", "TransactWriteItems": "CancellationReasons"}[e.Action]
	if field == "" || !bytes.Contains(e.reply.Body, []byte(field)) {
		return e.reply
	}
	body, recorded := decode[map[string]json.RawMessage](e.reply.Body), transacted(e.Body)
	listed := decode[[]json.RawMessage](body[field])
	ordered := slices.Clone(listed)
	for i, row := range transacted(call.Body) {
		if was := slices.IndexFunc(recorded, func(other write) bool { return other.key() == row.key() }); was >= 0 && i < len(ordered) {
			ordered[i] = listed[was]
		}
	}
	body[field] = encode(ordered)
	return &faultproxy.Reply{Status: e.reply.Status, Body: encode(body)}
}

// play gives a process the recorded payload, and answers each call after a delay.
// The process must make as many calls as it did, and end as it did.
func (r *recording) play(l *lab, p *process, delay time.Duration) (time.Duration, []exchange) {
	for _, call := range r.calls[len(r.requests):] {
		r.requests = append(r.requests, fingerprint(call.Call))
	}
	calls := watch(l.proxy, (&player{recording: r, delay: delay, used: map[int]bool{}}).answer)
	var reply []byte
	took := timed(func() { reply = p.invoke(r.payload) })
	made := calls()
	expect(len(made) == len(r.calls) && outcome(reply) == outcome(r.reply),
		"%s, %s: %d calls and %.300s, but it was recorded with %d and %.300s", r.function, r.name, len(made), reply, len(r.calls), r.reply)
	return took, made
}

// outcome is empty for a success, and else names the failure.
func outcome(reply []byte) string {
	var parsed struct {
		StatusCode int
		ErrorType  string
	}
	_ = json.Unmarshal(reply, &parsed) // a step may answer with a list
	switch {
	case parsed.StatusCode >= 300, bytes.HasPrefix(reply, []byte(`{"refused":{`)):
		return "a refusal"
	case bytes.Contains(reply, []byte("itemIdentifier")):
		return "failed records"
	}
	return parsed.ErrorType
}
