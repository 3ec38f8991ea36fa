package api

import (
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

const jsonType = "application/json"

// The metadata of an operation.
const (
	readsOnly  = "readsOnly"  // it changes nothing
	hidesReply = "hidesReply" // nothing needs the schema of its reply, which a cold start would wait for
)

// The formats that change how text is read, as in `format:"multiline"`.
const (
	formatMultiline = "multiline"       // it may hold line breaks and tabs
	formatList      = "comma-separated" // a query parameter that may be repeated
)

// spec is what a route takes and gives, as huma has derived it from the handler's types.
type spec struct {
	*huma.Operation
	schemas huma.Registry
}

// parameter is nil if the route has none of that name, in any letter case.
func (s spec) parameter(in, name string) *huma.Param {
	at := slices.IndexFunc(s.Parameters, func(p *huma.Param) bool { return p.In == in && strings.EqualFold(p.Name, name) })
	if at < 0 {
		return nil
	}
	return s.Parameters[at]
}

// body is nil if the route takes no JSON.
func (s spec) body() *huma.Schema {
	if s.RequestBody == nil {
		return nil
	}
	return s.resolve(s.RequestBody.Content[jsonType].Schema)
}

func (s spec) success() *huma.Response { return s.Responses[strconv.Itoa(s.DefaultStatus)] }

func (s spec) resolve(schema *huma.Schema) *huma.Schema {
	if schema != nil && schema.Ref != "" {
		return s.schemas.SchemaFromRef(schema.Ref)
	}
	return schema
}

// recordsKeys is false for a route that only reads, and for one whose handler takes the key itself.
func (s spec) recordsKeys() bool {
	return s.Metadata[readsOnly] == false && s.parameter("header", keyHeader) == nil
}

// property finds a field as the validator and the decoder do, in any letter case. It is nil if there is none.
func property(properties map[string]*huma.Schema, name string) *huma.Schema {
	for declared, schema := range properties {
		if strings.EqualFold(declared, name) {
			return schema
		}
	}
	return nil
}
