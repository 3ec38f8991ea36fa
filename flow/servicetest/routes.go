package servicetest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/event"
	"orderflow/flow/service"
	"orderflow/internal/runtime/private"
)

// CheckRoutes is [Routes.CheckInput] and [Routes.CheckRepeats], each on a new table that has been given some events.
func CheckRoutes(t *testing.T, definition service.Definition, given ...event.Event) {
	t.Helper()
	ready := func(t *testing.T) Routes {
		h := New(t, definition)
		h.Deliver(given...)
		return Routes{Harness: h}
	}
	t.Run("input", func(t *testing.T) { ready(t).CheckInput(t) })
	t.Run("repeats", func(t *testing.T) { ready(t).CheckRepeats(t) })
}

// Routes walks every route of a service, with requests that it builds from the example tags of their inputs.
type Routes struct {
	Harness *Harness
	// Caller says who sends a request about a thing, which is a stored row, an earlier reply or empty.
	// Nil means [Admin].
	Caller func(thing map[string]any) auth.Identity
	// PutBack makes CheckRepeats also require that each PUT takes what its GET returns, and refuses a change
	// to a read-only field.
	PutBack bool
}

type object = map[string]any

const keyHeader = "Idempotency-Key"

func (r Routes) caller(thing object) auth.Identity {
	if r.Caller == nil {
		return Admin
	}
	return r.Caller(thing)
}

// described is a route with what OpenAPI says of it, from which its requests are built.
type described struct {
	api.Route
	parameters []*huma.Param
	body       *huma.Schema // nil if it takes no JSON
	schemas    huma.Registry
}

func describe(definition service.Definition) (routes []described) {
	document := api.Inside(private.Key{}).Describe(definition.Routes)
	for _, route := range definition.Routes {
		at := document.Paths[route.Path()]
		operation := map[string]*huma.Operation{"GET": at.Get, "POST": at.Post, "PUT": at.Put, "PATCH": at.Patch, "DELETE": at.Delete}[route.Method()]
		d := described{Route: route, parameters: operation.Parameters, schemas: document.Components.Schemas}
		if operation.RequestBody != nil && !route.RawBody {
			d.body = d.resolve(operation.RequestBody.Content["application/json"].Schema)
		}
		routes = append(routes, d)
	}
	return routes
}

func (d described) writes() bool { return d.Method() != http.MethodGet && !d.ReadsOnly }

func (d described) resolve(schema *huma.Schema) *huma.Schema {
	if schema.Ref != "" {
		return d.schemas.SchemaFromRef(schema.Ref)
	}
	return schema
}

// example is a value made of the schema's examples. It is nil if there is none.
func (d described) example(schema *huma.Schema) any {
	if schema == nil || schema.ReadOnly {
		return nil
	}
	switch schema = d.resolve(schema); {
	case len(schema.Examples) > 0:
		return asJSON(schema.Examples[0])
	case schema.Type == huma.TypeArray:
		return []any{d.example(schema.Items)}
	case schema.Type != huma.TypeObject:
		return nil
	}
	fields := object{}
	for name, field := range schema.Properties {
		// An optional list or object often excludes another field, or names what is not stored.
		if value := d.example(field); value != nil && (parts(value) == nil || len(field.Examples) > 0 || slices.Contains(schema.Required, name)) {
			fields[name] = value
		}
	}
	return fields
}

// eachField visits every field at any depth, with a function that makes the example body with another value there.
func (d described) eachField(schema *huma.Schema, path string, within func(any) any, visit func(string, *huma.Schema, func(any) any)) {
	switch schema = d.resolve(schema); schema.Type {
	case huma.TypeArray:
		with := func(value any) any { return within([]any{value}) }
		visit(path+"[0]", d.resolve(schema.Items), with)
		d.eachField(schema.Items, path+"[0]", with, visit)
	case huma.TypeObject:
		for _, name := range append(slices.Sorted(maps.Keys(schema.Properties)), unknownName) {
			with := func(value any) any {
				fields := object{}
				maps.Copy(fields, parts(d.example(schema)))
				fields[name] = value
				return within(fields)
			}
			at, field := strings.TrimPrefix(path+"."+name, "."), schema.Properties[name]
			if field == nil && schema.AdditionalProperties == false {
				visit(at, nil, with)
			} else if field != nil && !field.ReadOnly {
				visit(at, d.resolve(field), with)
				d.eachField(field, at, with, visit)
			}
		}
	}
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

// address fills the route's path from the fields of a thing, or else from its examples. It ends with the query
// parameters that are required, and then a ? or an & for any others.
func (d described) address(thing object) string {
	query, examples := "?", object{}
	for _, p := range d.parameters {
		if examples[p.Name] = d.example(p.Schema); p.In == "query" && p.Required {
			query += p.Name + "=" + url.QueryEscape(fmt.Sprint(examples[p.Name])) + "&"
		}
	}
	return pathParameter.ReplaceAllStringFunc(d.Route.Route, func(parameter string) string {
		name := strings.Trim(parameter, "{}")
		return url.PathEscape(fmt.Sprint(cmp.Or(scalar(thing[name]), scalar(thing["id"]), examples[name], any("x-1"))))
	}) + query
}

// scalar is nil for a value that no path can hold.
func scalar(value any) any {
	if parts(value) != nil || value == "" {
		return nil
	}
	return value
}
