package dlq

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"
)

// draft is a JSON value in an edit as it was typed. It knows its place, so that a refusal can give a line and a column.
type draft struct {
	text       []byte // the whole edit
	start, end int
	name       string // in its object
	inner      []draft
}

// parseDraft reads an envelope, or takes the one out of a whole message.
func parseDraft(text []byte) (draft, error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(text))
	whole, err := readDraft(decoder, text)
	if rest := bytes.TrimSpace(text[whole.end:]); err == nil && len(rest) > 0 {
		return whole, draft{text: text, start: bytes.LastIndex(text, rest)}.fault("there is more after the envelope's end")
	}
	if broken, is := errors.AsType[*jsontext.SyntacticError](err); is {
		why := broken.Err.Error()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			why = "it ends too soon"
		}
		return whole, draft{text: text, start: min(int(broken.ByteOffset), len(text))}.fault("this is not JSON: %s", why)
	} else if err != nil {
		return whole, errors.New("the edit is empty")
	}
	if detail, wrapped := whole.member("detail"); wrapped {
		return detail, nil
	}
	return whole, nil
}

func readDraft(decoder *jsontext.Decoder, text []byte) (draft, error) {
	d := draft{text: text}
	kind := decoder.PeekKind()
	if kind != '{' && kind != '[' {
		value, err := decoder.ReadValue()
		d.end = int(decoder.InputOffset())
		d.start = d.end - len(value)
		return d, err
	}
	_, err := decoder.ReadToken()
	d.start = int(decoder.InputOffset()) - 1
	for err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var name string
		if kind == '{' {
			token, err := decoder.ReadToken()
			if err != nil {
				return d, err
			}
			name = token.String()
		}
		var inner draft
		inner, err = readDraft(decoder, text)
		inner.name = name
		d.inner = append(d.inner, inner)
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	d.end = int(decoder.InputOffset())
	return d, err
}

func (d draft) raw() []byte { return d.text[d.start:d.end] }

// member ignores letter case, as a subscriber does. Without one of that name, it returns d.
func (d draft) member(name string) (_ draft, found bool) {
	for _, inner := range d.inner {
		if strings.EqualFold(inner.name, name) {
			return inner, true
		}
	}
	return d, false
}

func (d draft) at(name string) draft {
	inner, _ := d.member(name)
	return inner
}

func (d draft) fault(format string, args ...any) error {
	before := d.text[:d.start]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Errorf("line %d, column %d: %s", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1, fmt.Sprintf(format, args...))
}

// path names an inner value as a schema's complaints do.
func (d draft) path(own string, i int) string {
	if d.raw()[0] == '[' {
		return fmt.Sprintf("%s[%d]", own, i)
	}
	return strings.TrimPrefix(own+"."+d.inner[i].name, ".")
}

// blamed finds the value that a schema's complaint begins with, or else returns d.
func (d draft) blamed(own, complaint string) draft {
	for i, inner := range d.inner {
		path := strings.ToLower(d.path(own, i))
		if rest, named := strings.CutPrefix(strings.ToLower(complaint), path); named && strings.IndexAny(rest, ":.[") == 0 {
			return inner.blamed(path, complaint)
		}
	}
	return d
}

// decodes reads each value as a subscriber will. That is stricter than its schema, to which 2450.0 is an integer.
func (d draft) decodes(path string, schema *huma.Schema) error {
	if schema == nil {
		return nil
	}
	if into, wanted := target(schema); json.Unmarshal(d.raw(), into) != nil {
		return d.fault("%s must be %s", path, wanted)
	}
	for i, inner := range d.inner {
		expected := schema.Items
		if schema.Type == huma.TypeObject {
			expected = property(schema, inner.name)
		}
		if err := inner.decodes(d.path(path, i), expected); err != nil {
			return err
		}
	}
	return nil
}

// target is what a subscriber decodes a value into, and that in words.
func target(schema *huma.Schema) (into any, wanted string) {
	switch {
	case schema.Type == huma.TypeInteger:
		return new(int64), "a whole number of at most 18 digits, with no point, exponent or quotes"
	case schema.Type == huma.TypeNumber:
		return new(float64), "a number, with no quotes"
	case schema.Type == huma.TypeBoolean:
		return new(bool), "true or false"
	case schema.Format == "date-time":
		return new(time.Time), `a time, such as "2026-01-31T18:30:00Z"`
	case schema.Type == huma.TypeString:
		return new(string), "text in double quotes"
	case schema.Type == huma.TypeArray:
		return new([]json.RawMessage), "a list in [ ]"
	case schema.Type == huma.TypeObject:
		return new(map[string]json.RawMessage), "an object in { }"
	}
	return new(json.RawMessage), "JSON"
}

// property is the schema of a struct's field or of a map's values, or nil.
func property(object *huma.Schema, name string) *huma.Schema {
	for field, schema := range object.Properties {
		if strings.EqualFold(field, name) {
			return schema
		}
	}
	var values *huma.Schema
	if text, err := json.Marshal(object.AdditionalProperties); err != nil || json.Unmarshal(text, &values) != nil {
		return nil // it is true or false
	}
	return values
}
