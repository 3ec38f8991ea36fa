package observe

import (
	"context"
	"encoding/binary"
	"log/slog"
	"math/rand/v2"
	"os"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"orderflow/internal/runtime/names"
)

// Setup installs the process's logger and tracer. The function that it returns must run at the end
// of each invocation, since Lambda freezes the process afterwards.
func Setup(service string) (flush func(context.Context)) {
	slog.SetDefault(NewLogger(os.Stdout, service))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("spans were dropped", "error", err) }))
	provider := newProvider(service)
	otel.SetTracerProvider(provider)
	return func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, exportTimeout)
		defer cancel()
		if err := provider.ForceFlush(ctx); err != nil {
			otel.Handle(err)
		}
	}
}

func newProvider(service string) *sdktrace.TracerProvider {
	options := []sdktrace.TracerProviderOption{
		sdktrace.WithIDGenerator(datedIDs{}),
		sdktrace.WithResource(resource.NewSchemaless(
			attribute.String("service.name", service),
			attribute.String("service.namespace", names.Stack(names.App(), os.Getenv(names.EnvStage))),
		)),
	}
	to := destination()
	if to == nil {
		// Spans then record nothing, but still have the IDs that events and logs carry.
		return sdktrace.NewTracerProvider(append(options, sdktrace.WithSampler(sdktrace.NeverSample()))...)
	}
	if to.billed && os.Getenv("OTEL_TRACES_SAMPLER") == "" {
		options = append(options, sdktrace.WithSampler(thrifty()))
	}
	return sdktrace.NewTracerProvider(append(options, sdktrace.WithBatcher(to,
		sdktrace.WithMaxExportBatchSize(to.batch), sdktrace.WithExportTimeout(exportTimeout),
		sdktrace.WithBatchTimeout(time.Hour), // never by the clock: an export must not be under way when Lambda freezes
	))...)
}

// datedIDs begins each trace ID with the time in seconds. That is X-Ray's own form, and a valid W3C ID too.
type datedIDs struct{}

func (g datedIDs) NewIDs(ctx context.Context) (id trace.TraceID, _ trace.SpanID) {
	binary.BigEndian.PutUint32(id[:], uint32(time.Now().Unix()))
	binary.BigEndian.PutUint32(id[4:], rand.Uint32())
	binary.BigEndian.PutUint64(id[8:], rand.Uint64())
	return id, g.NewSpanID(ctx, id)
}

func (datedIDs) NewSpanID(context.Context, trace.TraceID) (id trace.SpanID) {
	binary.BigEndian.PutUint64(id[:], max(rand.Uint64(), 1))
	return id
}
