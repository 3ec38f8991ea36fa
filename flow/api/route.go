// Package api serves a service's routes: token, role, validation, idempotency, transaction and problem+json, each once.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"orderflow/flow/event"
	"orderflow/flow/fault"
	"orderflow/flow/store"
)

// Op describes a route.
type Op struct {
	Route   string // such as "GET /bookings/{booking_id}"
	Summary string
	Access  Access
	Status  int  // of success; 0 means 200
	RawBody bool // leave the body's bytes as sent, for a signature
	// ReadsOnly marks a POST that changes nothing, such as a search. An Idempotency-Key on it stores no reply.
	ReadsOnly bool
	// MaxBodyBytes is the largest body that the route takes. 0 means [MaxBodyBytes].
	MaxBodyBytes int
	// TextType is the media type, such as "text/csv", of a route that only reads and answers with [Text] or [TextOr].
	TextType string
}

func (o Op) readsOnly() bool { return o.ReadsOnly || o.Method() == http.MethodGet }

// Method is the HTTP method.
func (o Op) Method() string {
	method, _, _ := strings.Cut(o.Route, " ")
	return method
}

// Path is the path's pattern.
func (o Op) Path() string {
	_, path, _ := strings.Cut(o.Route, " ")
	return path
}

// Route is an Op with its handler.
type Route struct {
	Op
	transactional bool
	sources       map[string][]event.Event
	service       *huma.Tag // in a document of several
	register      func(huma.API, huma.Operation, *store.Table) spec
}

// Located is a reply that has an address of its own, which a 201 or 202 sends as Location.
type Located interface{ Location() string }

// Handle routes to a handler that runs in a transaction. In is a huma input; Out is the reply's body.
// A *[Problem] goes to the caller as it is, and any other error is logged and hidden.
//
// What In does not declare is refused, and so are null and control characters. Tag optional free text
// `nullable:"true"` to take null as left out, and `format:"multiline"` to allow line breaks.
func Handle[In, Out any](op Op, handler func(context.Context, *store.Tx, *In) (Out, error)) Route {
	return Route{Op: op, transactional: true, register: registrar[In, Out](op, func(ctx context.Context, table *store.Table, in *In) (*reply, error) {
		t := termsOf(ctx)
		return store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*reply, error) {
			return t.key.once(ctx, tx, func() (*reply, error) {
				r, err := op.reply(handler(ctx, tx, in))
				if err != nil {
					return nil, err
				}
				return r, checkReadOnly(t.readOnly, r.Body)
			})
		})
	})}
}

// HandleEffect routes to a handler that runs outside any transaction, and so may call other systems.
// It must be safe to run again after it has failed or crashed, also under an Idempotency-Key.
func HandleEffect[In, Out any](op Op, handler func(context.Context, *store.Table, *In) (Out, error)) Route {
	return Route{Op: op, register: registrar[In, Out](op, func(ctx context.Context, table *store.Table, in *In) (*reply, error) {
		return termsOf(ctx).key.leased(ctx, table, func(ctx context.Context) (_ *reply, err error) {
			defer fault.Recover(&err) // here, so that a panic gives the lease back
			return op.reply(handler(ctx, table, in))
		})
	})}
}

// reply is a success, already encoded, so that a replay has the same bytes whatever a later release adds to its type.
type reply struct {
	Location string
	Body     json.RawMessage
	text     *wire  // in their place
	about    string // if it is Personal
}

func (o Op) reply(out any, err error) (*reply, error) {
	if err != nil {
		return nil, err
	}
	if either, ok := out.(textual); ok {
		var text *Text
		if text, out = either.choose(); text != nil {
			return o.textReply(text)
		}
	}
	var body bytes.Buffer
	if err := huma.DefaultJSONFormat.Marshal(&body, out); err != nil {
		return nil, fault.Permanent("encode the reply: %w", err)
	}
	r := &reply{Body: bytes.TrimSpace(body.Bytes())}
	if personal, ok := out.(Personal); ok {
		r.about = personal.About()
	}
	if located, ok := out.(Located); ok && o.Status != 0 {
		r.Location = located.Location()
	}
	return r, nil
}

func registrar[In, Out any](op Op, serve func(context.Context, *store.Table, *In) (*reply, error)) func(huma.API, huma.Operation, *store.Table) spec {
	return func(api huma.API, operation huma.Operation, table *store.Table) spec {
		document := api.OpenAPI()
		s := spec{schemas: document.Components.Schemas}
		document.OnAddOperation = []huma.AddOpFunc{func(_ *huma.OpenAPI, added *huma.Operation) { s.Operation = added }}
		success := &huma.Response{}
		if operation.Metadata[hidesReply] != true {
			success.Content = contentOf[Out](op, s.schemas, operation.OperationID+"Response")
		}
		// With a default, huma adds no schema of its own errors.
		operation.Responses = map[string]*huma.Response{strconv.Itoa(operation.DefaultStatus): success, "default": {}}
		huma.Register(api, operation, func(ctx context.Context, in *In) (*wire, error) {
			r, err := serve(ctx, table, in)
			if err != nil {
				return nil, asProblem(ctx, err)
			}
			return r.wire(op.Status), nil
		})
		return s
	}
}
