package observe

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// kept is a client of OpenTelemetry's exporter that keeps what it would send.
type kept struct {
	otlptrace.Client
	data tracepb.TracesData
}

func (k *kept) UploadTraces(_ context.Context, spans []*tracepb.ResourceSpans) error {
	k.data.ResourceSpans = spans
	return nil
}

func TestSpansAreEncodedAsOpenTelemetrysExporterWould(t *testing.T) {
	values := []attribute.KeyValue{
		attribute.String("text", "é\xff"), attribute.String("empty", ""), attribute.Bool("no", false), attribute.Bool("yes", true),
		attribute.Int("zero", 0), attribute.Int("less", -5), attribute.Float64("part", 1.5),
		attribute.StringSlice("texts", []string{"a", ""}), attribute.BoolSlice("bools", []bool{true}), attribute.IntSlice("none", nil),
		attribute.Float64Slice("parts", []float64{0, 2.5}), attribute.ByteSlice("bytes", []byte{0xff}),
		attribute.Slice("mixed", attribute.IntValue(1), attribute.StringValue("a")), attribute.Map("inner", attribute.Int("n", 1)),
	}
	limits := sdktrace.NewSpanLimits()
	limits.AttributeCountLimit, limits.EventCountLimit, limits.LinkCountLimit = len(values), 2, 2
	limits.AttributePerEventCountLimit, limits.AttributePerLinkCountLimit = 3, 4
	recorder := tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder), sdktrace.WithRawSpanLimits(limits))
	ctx := propagation.TraceContext{}.Extract(t.Context(), propagation.MapCarrier{
		"traceparent": "00-5f1c9a7e3b2d4c6f8a0e1d2c3b4a5968-7d3e5a1c9b2f4e60-01", "tracestate": "team=a",
	})
	for kind := range trace.SpanKindConsumer + 1 {
		link := trace.LinkFromContext(ctx, values...)
		var span trace.Span
		ctx, span = provider.Tracer("first").Start(ctx, "span", trace.WithSpanKind(kind), trace.WithAttributes(values...), trace.WithLinks(link, link, link))
		span.SetAttributes(attribute.Int("dropped", 1))
		span.SetStatus(codes.Code(kind%3), "why")
		for range 4 {
			span.RecordError(errors.New("failed"), trace.WithAttributes(values...))
		}
		span.End()
	}
	_, root := provider.Tracer("second", trace.WithInstrumentationVersion("2"), trace.WithSchemaURL("schema"), trace.WithInstrumentationAttributes(values[1])).Start(t.Context(), "root")
	root.End()

	var theirs kept
	require.NoError(t, otlptrace.NewUnstarted(&theirs).ExportSpans(t.Context(), recorder.Ended()))
	var ours tracepb.TracesData
	require.NoError(t, proto.Unmarshal(encodeSpans(recorder.Ended()), &ours))
	require.Len(t, ours.GetResourceSpans()[0].GetScopeSpans(), 2)
	assert.JSONEq(t, protojson.Format(&theirs.data), protojson.Format(&ours))
}
