// Package contract holds events to their schemas, on the way into the outbox and out of a queue.
package contract

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	json "github.com/go-json-experiment/json/v1"

	"orderflow/flow/event"
	"orderflow/flow/fault"
)

// inline is a registry that nests every schema in place, so that each event's schema stands alone.
type inline struct{ huma.Registry }

func (r inline) Schema(t reflect.Type, _ bool, _ string) *huma.Schema {
	schema := huma.SchemaFromType(r, t)
	if schema.Type == huma.TypeObject && len(schema.Properties) > 0 {
		schema.AdditionalProperties = true // consumers ignore fields that they do not know
	}
	if schema.Type == huma.TypeArray {
		schema.Nullable = false
	}
	return schema
}

var (
	registry = inline{huma.NewMapRegistry("#/$defs/", huma.DefaultSchemaNamer)}
	schemas  sync.Map // reflect.Type → *huma.Schema, built on first use to keep cold starts short
)

// Schema returns the JSON Schema of an event's data. Callers must not change it.
func Schema(event event.Event) *huma.Schema {
	t := reflect.TypeOf(event)
	schema, ok := schemas.Load(t)
	if !ok {
		schema, _ = schemas.LoadOrStore(t, registry.Schema(t, false, ""))
	}
	return schema.(*huma.Schema)
}

// Check returns a permanent error, naming each field at fault, unless data follows event's schema.
func Check(event event.Event, data []byte) error {
	return CheckAgainst(Schema(event), event.Kind().Type, data)
}

// CheckAgainst is Check for a program that has the schema, but not the Go type.
func CheckAgainst(schema *huma.Schema, eventType string, data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return fault.Permanent("%s has unreadable data: %w", eventType, err)
	}
	if name := givenTwice(schema, value); name != "" {
		return fault.Permanent("%s breaks its schema: %s is given twice, in different letter cases", eventType, name)
	}
	var result huma.ValidateResult
	huma.Validate(registry, schema, huma.NewPathBuffer([]byte("data"), len("data")), huma.ModeWriteToServer, value, &result)
	if len(result.Errors) == 0 {
		return nil
	}
	causes := make([]string, len(result.Errors))
	for i, err := range result.Errors {
		detail, _ := errors.AsType[*huma.ErrorDetail](err)
		causes[i] = detail.Location + ": " + detail.Message
	}
	return fault.Permanent("%s breaks its schema: %s", eventType, strings.Join(causes, "; "))
}

// givenTwice finds a field under two spellings, of which the validator would check one and the decoder read the other.
func givenTwice(schema *huma.Schema, value any) (name string) {
	switch value := value.(type) {
	case []any:
		for i := 0; i < len(value) && schema.Items != nil && name == ""; i++ {
			name = givenTwice(schema.Items, value[i])
		}
	case map[string]any:
		for field, inner := range schema.Properties {
			seen := false
			for key, member := range value {
				if !strings.EqualFold(key, field) {
					continue
				}
				if seen {
					return field
				}
				seen, name = true, cmp.Or(name, givenTwice(inner, member))
			}
		}
	}
	return name
}

// Wrap checks an event and puts it in an envelope. The caller adds ID, source, time, sequence and cause.
func Wrap(e event.Event) (event.Envelope, error) {
	data, err := json.Marshal(e)
	if err != nil {
		return event.Envelope{}, fault.Permanent("encode %s: %w", e.Kind().Type, err)
	}
	envelope := event.Envelope{
		SpecVersion:     event.SpecVersion,
		Type:            e.Kind().Type,
		SchemaVersion:   e.Kind().Version,
		Subject:         e.Subject(),
		DataContentType: "application/json",
		Data:            data,
	}
	if correlated, ok := e.(event.Correlated); ok {
		envelope.CorrelationID = correlated.CorrelationID()
	}
	return envelope, Check(e, data)
}

// Unwrap checks an envelope's data against E's schema and decodes it.
func Unwrap[E event.Event](envelope event.Envelope) (E, error) {
	var event E
	if err := Check(event, envelope.Data); err != nil {
		return event, err
	}
	if err := json.Unmarshal(envelope.Data, &event); err != nil {
		return event, fault.Permanent("%s breaks its schema: %w", envelope.Type, Plainly(err))
	}
	return event, nil
}

// Plainly words a decoder's complaint for an operator, to whom its Go types mean nothing.
func Plainly(err error) error {
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return fmt.Errorf("%s cannot be this %s", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	return err
}

// MaxIDLength keeps an event's ID short enough for a key.
const MaxIDLength = 128

// Parse reads an envelope and checks its attributes, but not its data. With an error it returns what it could read.
func Parse(raw []byte) (event.Envelope, error) {
	var envelope event.Envelope
	if err := json.Unmarshal(raw, &envelope); err != nil {
		return envelope, fault.Permanent("unreadable envelope: %w", Plainly(err))
	}
	return envelope, CheckEnvelope(envelope)
}

// CheckEnvelope returns a permanent error that names the first attribute at fault.
func CheckEnvelope(e event.Envelope) error {
	var wanted string
	_, unwritable := e.Time.MarshalText() // Go reads some offsets, such as +24:00, that it will not write
	switch {
	case e.ID == "" || len(e.ID) > MaxIDLength:
		wanted = fmt.Sprintf("an id of 1 to %d bytes", MaxIDLength)
	case e.SpecVersion != event.SpecVersion:
		wanted = "specversion " + event.SpecVersion
	case e.Type == "":
		wanted = "a type"
	case e.Source == "":
		wanted = "a source"
	case e.Time.IsZero() || unwritable != nil:
		wanted = "a time"
	case e.SchemaVersion < 1:
		wanted = "a schemaversion"
	case e.Sequence < 1:
		wanted = "a sequence"
	case len(e.Data) == 0:
		wanted = "data"
	default:
		return nil
	}
	return fault.Permanent("the envelope lacks %s", wanted)
}
