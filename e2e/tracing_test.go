package e2e

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"orderflow/internal/runtime/observe/otlptest"
	"orderflow/shop/client"
)

func TestOneTraceFollowsAnOrderAndADeadCollectorFailsNone(t *testing.T) {
	w := alone(t)
	r := w.newRestaurant()
	var receiver otlptest.Receiver
	var dead atomic.Bool
	collector := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if !dead.Load() {
			receiver.ServeHTTP(reply, request)
			return
		}
		_, _ = io.Copy(io.Discard, request.Body)
		<-request.Context().Done()
	}))
	t.Cleanup(collector.Close)
	w.setEnv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)

	o := r.place(client.CardVisa)
	o.awaitTicket()
	traceID := strings.Split(w.logged("orders", o.id, "OrderPlaced")[0].Traceparent, "-")[1]
	parents := map[string]string{
		"orders POST /orders":                "",
		"relay publish OrderPlaced":          "orders POST /orders",
		"orders process OrderPlaced":         "orders POST /orders",
		"analytics process OrderPlaced":      "orders POST /orders",
		"inventory ReserveStock":             "orders process OrderPlaced",
		"payments AuthorisePayment":          "orders process OrderPlaced",
		"orders PayAndAwaitRestaurant":       "orders process OrderPlaced",
		"restaurants process OrderSubmitted": "orders PayAndAwaitRestaurant",
	}
	name := func(s otlptest.Span) string { return strings.TrimSpace(s.Service + " " + s.Name) }
	found := eventually(w, func(context.Context) (map[string]string, error) {
		spans, found := receiver.Trace(traceID), map[string]string{}
		for _, span := range spans {
			parent := slices.IndexFunc(spans, func(s otlptest.Span) bool { return s.ID == span.Parent })
			if _, wanted := parents[name(span)]; wanted && parent >= 0 {
				found[name(span)] = name(spans[parent])
			} else if wanted && span.Parent == "" {
				found[name(span)] = ""
			}
		}
		return found, nil
	}, func(found map[string]string) bool { return len(found) == len(parents) })
	assert.Equal(t, parents, found)

	dead.Store(true)
	assert.Equal(t, paidOnce, r.place(client.CardVisa).confirm().money())
}
