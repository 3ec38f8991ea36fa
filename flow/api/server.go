package api

import (
	"cmp"
	"net/http"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/internal/runtime/bearer"
)

// MaxBodyBytes is the largest body that a route takes, unless its [Op] says otherwise.
const MaxBodyBytes = 64 << 10

func newHandler(routes []Route, table *store.Table, verifier *bearer.Verifier) http.Handler {
	mux := http.NewServeMux()
	allowed := map[string][]string{}
	for _, route := range routes {
		mux.Handle(route.Route, lazily(func() http.Handler { return route.handler(table, verifier) }))
		allowed[route.Path()] = append(allowed[route.Path()], route.Method())
	}
	mux.Handle("/", lazily(func() http.Handler { return refuse(allowed) }))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var err error
		defer func() {
			if err != nil {
				writeProblem(w, asProblem(r.Context(), err))
			}
		}()
		defer fault.Recover(&err)
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}

// lazily builds a handler at its first request, so that a cold start pays for one route's schemas.
func lazily(build func() http.Handler) http.Handler {
	handler := sync.OnceValue(build)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler().ServeHTTP(w, r) })
}

func (r Route) handler(table *store.Table, verifier *bearer.Verifier) http.Handler {
	mux, operation := http.NewServeMux(), r.operation()
	g := &gate{route: r, verifier: verifier}
	operation.Middlewares = huma.Middlewares{g.serve}
	operation.Metadata[hidesReply] = r.Method() != http.MethodPut // see readOnlyFields
	g.spec = r.register(humago.New(mux, huma.Config{
		OpenAPI:       &huma.OpenAPI{OpenAPI: "3.1.0", Info: &huma.Info{}},
		Formats:       huma.DefaultFormats,
		DefaultFormat: jsonType,
		Transformers:  []huma.Transformer{asOurProblem},
	}), operation, table)
	g.readOnly = r.readOnlyFields(g.spec)
	return mux
}

// refuse answers for a path or a method that no route has.
func refuse(allowed map[string][]string) http.Handler {
	mux := http.NewServeMux()
	for path, methods := range allowed {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", strings.Join(methods, ", "))
			writeProblem(w, NewProblem(http.StatusMethodNotAllowed, "method_not_allowed", "this path does not take %s", r.Method))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeProblem(w, NotFound("route (an ID in the path may not hold a slash)"))
	})
	return mux
}

// operation is the route as huma knows it.
func (r Route) operation() huma.Operation {
	return huma.Operation{
		Method: r.Method(), Path: r.Path(), Summary: r.Summary, DefaultStatus: cmp.Or(r.Status, http.StatusOK),
		MaxBodyBytes: -1, BodyReadTimeout: -1, // the gate has read the body
		Metadata: map[string]any{readsOnly: r.readsOnly()},
	}
}
