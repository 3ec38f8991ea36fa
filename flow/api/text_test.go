package api_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"orderflow/flow/api"
	"orderflow/flow/store"
	"orderflow/internal/runtime/private"
)

type roomsInput struct {
	Format string `query:"format" enum:"json,csv"`
}

var roomsRoute = api.HandleEffect(api.Op{Route: "GET /rooms", Access: api.Public, TextType: "text/csv"},
	func(_ context.Context, _ *store.Table, in *roomsInput) (api.TextOr[[]string], error) {
		if in.Format == "csv" {
			return api.TextOr[[]string]{Text: &api.Text{Body: []byte("room\nÉtoile\n"), Filename: "rooms.csv"}}, nil
		}
		return api.TextOr[[]string]{JSON: []string{"Étoile"}}, nil
	})

func answerOf(route api.Route, query string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	api.NewHandler([]api.Route{route}, nil, nil).ServeHTTP(w, httptest.NewRequest(route.Method(), route.Path()+query, nil))
	return w
}

func ExampleTextOr() {
	for _, query := range []string{"", "?format=CSV"} {
		w := answerOf(roomsRoute, query)
		fmt.Printf("%s %q %q\n", w.Header().Get("Content-Type"), w.Header().Get("Content-Disposition"), strings.TrimSpace(w.Body.String()))
	}
	// Output:
	// application/json "" "[\"Étoile\"]"
	// text/csv; charset=utf-8 "attachment; filename=rooms.csv" "room\nÉtoile"
}

func textRoute(op api.Op, text api.Text) api.Route {
	op.Access = api.Public
	return api.HandleEffect(op, func(context.Context, *store.Table, *struct{}) (api.Text, error) { return text, nil })
}

func TestAPageMayUseItsOwnStyleAndNothingElse(t *testing.T) {
	w := answerOf(textRoute(api.Op{Route: "GET /bill", TextType: "text/html"}, api.Text{Body: []byte("<style>abc</style>"), Style: "abc"}), "")
	assert.Equal(t, "<style>abc</style>", w.Body.String())
	assert.Equal(t, "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; style-src 'sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0='",
		w.Header().Get("Content-Security-Policy"))
}

func TestTextThatCannotBeSentWholeOrRepeatedIsAFault(t *testing.T) {
	for name, route := range map[string]api.Route{
		"no type":   textRoute(api.Op{Route: "GET /bill"}, api.Text{}),
		"a write":   textRoute(api.Op{Route: "POST /bill", TextType: "text/html"}, api.Text{}),
		"too large": textRoute(api.Op{Route: "GET /bill", TextType: "text/html"}, api.Text{Body: make([]byte, api.MaxTextBytes+1)}),
	} {
		assert.Equal(t, http.StatusInternalServerError, answerOf(route, "").Code, name)
	}
}

func TestEachKindOfBodyIsDescribed(t *testing.T) {
	paths := api.Inside(private.Key{}).Describe([]api.Route{roomsRoute, textRoute(api.Op{Route: "GET /bill", TextType: "text/html"}, api.Text{})}).Paths
	for path, want := range map[string][]string{"/rooms": {"application/json", "text/csv"}, "/bill": {"text/html"}} {
		assert.Equal(t, want, slices.Sorted(maps.Keys(paths[path].Get.Responses["200"].Content)))
	}
}
