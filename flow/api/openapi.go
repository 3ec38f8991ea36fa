package api

import (
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// OfService marks routes as a service's, for Describe.
func (inside) OfService(name, summary string, routes []Route) []Route {
	routes, service := slices.Clone(routes), &huma.Tag{Name: name, Description: summary}
	for i := range routes {
		routes[i].service = service
	}
	return routes
}

func (r Route) tags() []string {
	if r.service == nil {
		return nil
	}
	return []string{r.service.Name}
}

const bearerScheme = "bearer"

// Describe returns the OpenAPI document of routes, from the same types that validate their requests.
func (inside) Describe(routes []Route) *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "API", Version: "1", Description: "A refused request has no effect."},
		Servers: []*huma.Server{{URL: "{api_url}", Variables: map[string]*huma.ServerVariable{
			"api_url": {Default: "/"},
		}}},
		Components: &huma.Components{
			Schemas:         schemas,
			Responses:       problemResponses(schemas.Schema(reflect.TypeFor[Problem](), true, "")),
			SecuritySchemes: map[string]*huma.SecurityScheme{bearerScheme: {Type: "http", Scheme: "bearer", BearerFormat: "JWT"}},
		},
	}
	api := humago.New(http.NewServeMux(), huma.Config{OpenAPI: document, Formats: huma.DefaultFormats})
	for _, route := range routes {
		if route.service != nil && !slices.Contains(document.Tags, route.service) {
			document.Tags = append(document.Tags, route.service)
		}
		if route.sources != nil {
			continue
		}
		operation := route.operation()
		operation.OperationID, operation.Tags = route.operationID(), route.tags()
		operation.Description = fmt.Sprintf("Access: %s.", route.Access)
		operation.Security = route.Access.security()
		s := route.register(api, operation, nil)
		route.describeRequest(s)
		route.describeReplies(s.Operation, schemas)
	}
	describeSources(api, routes)
	return document
}

var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9]+`) })

// operationID follows from the route alone, so that rewording a summary renames nothing in a generated client:
// GET /bookings/{booking_id} is getBookingsByBookingId.
func (o Op) operationID() string {
	return strings.ToLower(o.Method()) + camel(strings.ReplaceAll(o.Path(), "{", "by "))
}

func camel(text string) string {
	var b strings.Builder
	for _, w := range word().FindAllString(text, -1) {
		b.WriteString(strings.ToUpper(w[:1]) + w[1:])
	}
	return b.String()
}

var (
	servicePackage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`functions/([\w-]+)`) })
	otherPackage   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w./-]+\.`) })
)

// schemaName puts a service's name before its types', since two services may use the same one: bookings.Booking.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == reflect.TypeFor[struct{}]() {
		return "Empty"
	}
	if t.Name() == "" {
		return camel(hint)
	}
	// A generic type belongs with its argument: Page[bookings.Booking] is bookings.PageBooking.
	name := camel(otherPackage().ReplaceAllString(t.Name(), ""))
	if service := servicePackage().FindStringSubmatch(t.PkgPath() + " " + t.Name()); service != nil {
		return service[1] + "." + name
	}
	return name
}

// describeRequest adds what the gate takes on the handler's behalf.
func (r Route) describeRequest(s spec) {
	if r.MaxBodyBytes != 0 && s.RequestBody != nil {
		s.RequestBody.Description = fmt.Sprintf("At most %d bytes.", r.MaxBodyBytes)
	}
	for name, field := range r.readOnlyFields(s) {
		echoed := *field
		echoed.ReadOnly = true
		s.body().Properties[name] = &echoed
	}
	if s.recordsKeys() {
		s.Parameters = append(s.Parameters, &huma.Param{
			Name: keyHeader, In: "header", Description: "A repeat with the same key gets the first reply, and does nothing.",
			Schema: &huma.Schema{Type: huma.TypeString, MinLength: new(1), MaxLength: new(maxKeyLength)},
		})
	}
}

// describeReplies adds the Location header, and each problem that the route can be seen to have.
func (r Route) describeReplies(operation *huma.Operation, schemas huma.Registry) {
	success := operation.Responses[strconv.Itoa(operation.DefaultStatus)]
	if r.Status == http.StatusNoContent {
		success.Content = nil
	}
	for _, media := range success.Content {
		if ref := media.Schema.Ref; r.Status != 0 && ref != "" && reflect.PointerTo(schemas.TypeFromRef(ref)).Implements(reflect.TypeFor[Located]()) {
			success.Headers = header("Location", huma.TypeString, "The path at which to read it.")
		}
	}
	hasBody := operation.RequestBody != nil
	for status, applies := range map[int]bool{
		http.StatusBadRequest:            hasBody,
		http.StatusUnauthorized:          r.Access != Public,
		http.StatusForbidden:             r.Access != Public && r.Access != SignedIn,
		http.StatusNotFound:              strings.Contains(r.Path(), "{"),
		http.StatusConflict:              r.Method() != http.MethodGet,
		http.StatusRequestEntityTooLarge: hasBody,
		http.StatusUnprocessableEntity:   true,
		http.StatusServiceUnavailable:    true,
	} {
		if applies {
			operation.Responses[strconv.Itoa(status)] = &huma.Response{Ref: "#/components/responses/" + camel(http.StatusText(status))}
		}
	}
	operation.Responses["default"] = &huma.Response{Ref: "#/components/responses/Problem"}
}

func problemResponses(body *huma.Schema) map[string]*huma.Response {
	content := map[string]*huma.MediaType{"application/problem+json": {Schema: body}}
	responses := map[string]*huma.Response{"Problem": {Description: "Any other refusal or failure.", Content: content}}
	for status, meaning := range map[int]string{
		http.StatusBadRequest:            "The body cannot be read.",
		http.StatusUnauthorized:          "The token is missing or not valid.",
		http.StatusForbidden:             "The caller lacks the role.",
		http.StatusNotFound:              "It is absent, or is someone else's.",
		http.StatusConflict:              "Its present state does not allow this.",
		http.StatusRequestEntityTooLarge: fmt.Sprintf("The body is larger than the route takes: %d bytes, unless it says otherwise.", MaxBodyBytes),
		http.StatusUnprocessableEntity:   "A value is refused, and errors names its field.",
		http.StatusServiceUnavailable:    "A passing fault. Send the same request again.",
	} {
		responses[camel(http.StatusText(status))] = &huma.Response{Description: meaning, Content: content}
	}
	responses["ServiceUnavailable"].Headers = header("Retry-After", huma.TypeInteger, "The seconds to wait.")
	return responses
}

func header(name, valueType, meaning string) map[string]*huma.Param {
	return map[string]*huma.Param{name: {Description: meaning, Schema: &huma.Schema{Type: valueType}}}
}
