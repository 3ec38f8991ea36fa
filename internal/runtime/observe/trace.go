package observe

import (
	"context"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Start begins a span under the given W3C traceparent, or under ctx's span if that is empty.
func Start(ctx context.Context, name string, kind trace.SpanKind, traceparent string) (context.Context, trace.Span) {
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceparent})
	return otel.Tracer("orderflow").Start(ctx, name, trace.WithSpanKind(kind))
}

// End finishes a span, as failed if err is set.
func End(span trace.Span, err error) {
	if err != nil {
		// Short, so that a batch fits its datagram, and with no half of a character at its end.
		const maxBytes = 500
		text := err.Error()
		span.SetStatus(codes.Error, strings.ToValidUTF8(text[:min(len(text), maxBytes)], ""))
	}
	span.End()
}
