package observe

import (
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/encoding/protowire"
)

// encodeSpans writes one provider's spans as OTLP's ExportTraceServiceRequest. The generated types would do it by
// reflection, which takes over a millisecond to set up at each cold start. The numbers are those of OTLP's .proto files.
func encodeSpans(spans []sdktrace.ReadOnlySpan) []byte {
	source := spans[0].Resource()
	all := message{}.bytes(1, message{}.attributes(1, source.Attributes()))
	for len(spans) > 0 {
		scope := spans[0].InstrumentationScope()
		group := message{}.bytes(1, message{}.text(1, scope.Name).text(2, scope.Version).attributes(3, scope.Attributes.ToSlice()))
		for ; len(spans) > 0 && spans[0].InstrumentationScope() == scope; spans = spans[1:] {
			group = group.bytes(2, encodeSpan(spans[0]))
		}
		all = all.bytes(2, group.text(3, scope.SchemaURL))
	}
	return message{}.bytes(1, all.text(3, source.SchemaURL()))
}

func encodeSpan(span sdktrace.ReadOnlySpan) message {
	own, parent := span.SpanContext(), span.Parent()
	m := make(message, 0, 512).identity(own)
	if id := parent.SpanID(); id.IsValid() {
		m = m.bytes(4, id[:])
	}
	m = m.text(5, span.Name()).number(6, int(span.SpanKind())).time(7, span.StartTime()).time(8, span.EndTime())
	m = m.attributes(9, span.Attributes()).number(10, span.DroppedAttributes())
	for _, e := range span.Events() {
		m = m.bytes(11, message{}.time(1, e.Time).text(2, e.Name).attributes(3, e.Attributes).number(4, e.DroppedAttributeCount))
	}
	for _, l := range span.Links() {
		link := message{}.identity(l.SpanContext).attributes(4, l.Attributes).number(5, l.DroppedAttributeCount)
		m = m.bytes(13, link.flags(6, l.SpanContext.TraceFlags(), l.SpanContext.IsRemote()))
	}
	status := message{}.text(2, span.Status().Description).number(3, [...]int{codes.Ok: 1, codes.Error: 2}[span.Status().Code])
	return m.number(12, span.DroppedEvents()).number(14, span.DroppedLinks()).bytes(15, status).flags(16, own.TraceFlags(), parent.IsRemote())
}

// encodeValue writes an AnyValue.
func encodeValue(v attribute.Value) (m message) {
	switch v.Type() {
	case attribute.STRING:
		if !utf8.ValidString(v.AsString()) {
			return m.bytes(7, []byte(v.AsString()))
		}
		return m.text(1, v.AsString())
	case attribute.BOOL:
		return protowire.AppendVarint(m.tag(2, protowire.VarintType), protowire.EncodeBool(v.AsBool()))
	case attribute.INT64:
		return protowire.AppendVarint(m.tag(3, protowire.VarintType), uint64(v.AsInt64()))
	case attribute.FLOAT64:
		return protowire.AppendFixed64(m.tag(4, protowire.Fixed64Type), math.Float64bits(v.AsFloat64()))
	case attribute.STRINGSLICE:
		return encodeArray(v.AsStringSlice(), attribute.StringValue)
	case attribute.BOOLSLICE:
		return encodeArray(v.AsBoolSlice(), attribute.BoolValue)
	case attribute.INT64SLICE:
		return encodeArray(v.AsInt64Slice(), attribute.Int64Value)
	case attribute.FLOAT64SLICE:
		return encodeArray(v.AsFloat64Slice(), attribute.Float64Value)
	case attribute.SLICE:
		return encodeArray(v.AsSlice(), func(v attribute.Value) attribute.Value { return v })
	case attribute.MAP:
		return m.bytes(6, m.attributes(1, v.AsMap()))
	case attribute.BYTESLICE:
		return m.bytes(7, v.AsByteSlice())
	default:
		return nil
	}
}

func encodeArray[T any](elements []T, valueOf func(T) attribute.Value) message {
	var array message
	for _, element := range elements {
		array = array.bytes(1, encodeValue(valueOf(element)))
	}
	return message{}.bytes(5, array)
}

// message is the fields of a protobuf message. Each method appends to it.
type message []byte

func (m message) tag(field protowire.Number, kind protowire.Type) message {
	return protowire.AppendTag(m, field, kind)
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(m.tag(field, protowire.BytesType), value)
}

// text mends bad UTF-8, for which a collector would refuse the whole batch.
func (m message) text(field protowire.Number, value string) message {
	return protowire.AppendString(m.tag(field, protowire.BytesType), strings.ToValidUTF8(value, "\ufffd"))
}

func (m message) number(field protowire.Number, value int) message {
	if value == 0 {
		return m
	}
	return protowire.AppendVarint(m.tag(field, protowire.VarintType), uint64(value))
}

func (m message) time(field protowire.Number, at time.Time) message {
	return protowire.AppendFixed64(m.tag(field, protowire.Fixed64Type), uint64(max(at.UnixNano(), 0)))
}

func (m message) attributes(field protowire.Number, all []attribute.KeyValue) message {
	for _, a := range all {
		m = m.bytes(field, make(message, 0, 96).text(1, string(a.Key)).bytes(2, encodeValue(a.Value)))
	}
	return m
}

// identity is the first three fields of a span or a link.
func (m message) identity(c trace.SpanContext) message {
	traceID, spanID := c.TraceID(), c.SpanID()
	return m.bytes(1, traceID[:]).bytes(2, spanID[:]).text(3, c.TraceState().String())
}

func (m message) flags(field protowire.Number, flags trace.TraceFlags, remote bool) message {
	const saysIfRemote, isRemote = 1 << 8, 1 << 9
	bits := uint32(flags) | saysIfRemote
	if remote {
		bits |= isRemote
	}
	return protowire.AppendFixed32(m.tag(field, protowire.Fixed32Type), bits)
}
