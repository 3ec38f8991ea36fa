package e2e

import (
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"orderflow/flow/servicetest/faultproxy"
)

// news spares the stack from people who keep asking about an order. One who reads the same thing again
// waits until its service has written a row of that order.
type news struct {
	reads sync.Map // by the service and the order's ID: a channel that the next write closes
}

type topic struct{ service, orderID string }

// longestSilence is for a change that no row of the order shows.
const longestSilence = 10 * time.Second

// forward wraps what a fault forwards with, so that it sees each call that takes effect.
func (n *news) forward(forward func(faultproxy.Call) *faultproxy.Reply) func(faultproxy.Call) *faultproxy.Reply {
	return func(call faultproxy.Call) *faultproxy.Reply {
		reply := forward(call)
		if reply != nil && reply.Status == http.StatusOK && !strings.Contains(call.Action, "Get") && call.Action != "Query" {
			service := call.Caller[strings.LastIndex(call.Caller, "-")+1:]
			for _, row := range call.Rows() {
				for id := range strings.SplitSeq(row.PK+"#"+row.SK, "#") {
					if written, awaited := n.reads.LoadAndDelete(topic{service, id}); awaited {
						close(written.(chan struct{}))
					}
				}
			}
		}
		return reply
	}
}

// reader is the transport of one order's people, who act one after another.
type reader struct {
	news    *news
	next    http.RoundTripper
	last    string // the path, if the last request was a read that was answered
	written chan struct{}
}

func (r *reader) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return r.next.RoundTrip(request)
	}
	asked := request.URL.Path
	if asked == r.last {
		select {
		case <-r.written:
		case <-time.After(longestSilence):
		}
	}
	written, _ := r.news.reads.LoadOrStore(topicOf(asked), make(chan struct{}))
	r.last, r.written = "", written.(chan struct{})
	response, err := r.next.RoundTrip(request)
	if err == nil && response.StatusCode < http.StatusInternalServerError {
		r.last = asked
	}
	return response, err
}

func topicOf(asked string) topic {
	collection, id := path.Base(path.Dir(asked)), path.Base(asked)
	return topic{map[string]string{"orders": "orders", "payments": "payments", "tickets": "restaurants", "deliveries": "delivery"}[collection], id}
}
