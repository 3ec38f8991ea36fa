package api

import (
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"orderflow/flow/event"
)

// Sources holds the events that each source may send, if this is a route of package outside.
func (r Route) Sources() map[string][]event.Event { return r.sources }

// describeSources makes one operation of every service's route for events from outside.
func describeSources(api huma.API, routes []Route) {
	var route Route
	var tags []string
	sources := map[string][]event.Event{}
	for _, r := range routes {
		if r.sources != nil {
			route, tags = r, append(tags, r.tags()...)
			maps.Copy(sources, r.sources)
		}
	}
	if route.sources == nil {
		return
	}
	schemas, operation := api.OpenAPI().Components.Schemas, route.operation()
	operation.OperationID, operation.Tags = route.operationID(), tags
	operation.Description = "Access: the role source:NAME of the event's source. A repeat of its source and id gets the same reply, and does nothing."
	structured, binary := &huma.Schema{}, &huma.Schema{}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		operation.Security = append(operation.Security, map[string][]string{bearerScheme: {"source:" + name}})
		for _, e := range sources[name] {
			data := schemas.Schema(reflect.TypeOf(e), true, "")
			structured.AnyOf, binary.AnyOf = append(structured.AnyOf, cloudEventSchema(name, e.Kind(), data)), append(binary.AnyOf, data)
		}
	}
	s := route.register(api, operation, nil)
	s.RequestBody.Content = map[string]*huma.MediaType{
		"application/cloudevents+json": {Schema: structured},
		jsonType:                       {Schema: &huma.Schema{AnyOf: slices.Concat(structured.AnyOf, binary.AnyOf)}},
	}
	route.describeReplies(s.Operation, schemas)
	s.Responses[strconv.Itoa(http.StatusForbidden)] = &huma.Response{Ref: "#/components/responses/Forbidden"}
}

func cloudEventSchema(source string, kind event.Kind, data *huma.Schema) *huma.Schema {
	only := func(text string) *huma.Schema { return &huma.Schema{Type: huma.TypeString, Enum: []any{text}} }
	return &huma.Schema{
		Title: fmt.Sprintf("%s v%d from %s", kind.Type, kind.Version, source),
		Type:  huma.TypeObject, Required: strings.Fields("specversion id source type data"),
		Properties: map[string]*huma.Schema{
			"specversion": only(event.SpecVersion), "source": only(source), "type": only(kind.Type), "data": data,
			"id":            {Type: huma.TypeString, MinLength: new(1), Description: "New for each event of the source."},
			"time":          {Type: huma.TypeString, Format: "date-time"},
			"schemaversion": {Type: huma.TypeInteger, Enum: []any{kind.Version}, Description: "Left out, it is the oldest that the source may send."},
		},
	}
}
