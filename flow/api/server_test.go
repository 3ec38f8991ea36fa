package api_test

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/assert"

	"orderflow/flow/api"
	"orderflow/flow/store"
	"orderflow/internal/runtime/private"
)

type note struct {
	Text  string `json:"text" minLength:"1"`
	Count int64  `json:"count,omitempty" minimum:"0" maximum:"99"`
	Key   string `json:"key,omitempty" nullable:"true"`
}

type noteInput struct {
	ID   api.ID `path:"id"`
	Key  string `header:"Idempotency-Key"`
	Body note
}

func echo(_ context.Context, _ *store.Table, in *noteInput) (note, error) {
	switch in.Body.Text {
	case "fail":
		return note{}, errors.New("secret detail")
	case "panic":
		panic("secret detail")
	}
	in.Body.Key = in.Key
	return in.Body, nil
}

var notes = api.Inside(private.Key{}).Gateway([]api.Route{
	api.HandleEffect(api.Op{Route: "PUT /notes/{id}", Access: api.Public}, echo),
	api.HandleEffect(api.Op{Route: "POST /notes/{id}", Access: api.SignedIn}, echo),
}, nil, nil, "https://shop.example")

func send(t *testing.T, route, body string, headers map[string]string) events.APIGatewayProxyResponse {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return notes(t.Context(), events.APIGatewayProxyRequest{HTTPMethod: method, Path: path, Body: body, Headers: headers})
}

func TestBodiesAsPeopleTypeThemWorkLikeCleanOnes(t *testing.T) {
	for _, body := range []string{
		`{"text":"Crème 寿司 <b>","count":2}`,
		"\ufeff{\r\n \"text\": \"Crème 寿司 <b>\",\r\n \"count\": 2\r\n}\r\n",
		`{"Text":"  Crème 寿司 <b> ","COUNT":2.0,"key":null}`,
	} {
		reply := send(t, "PUT /notes/n-1/", body, map[string]string{"content-type": "application/x-www-form-urlencoded", "accept": "text/html"})
		assert.JSONEq(t, `{"text":"Crème 寿司 <b>","count":2}`, reply.Body)
	}
}

func TestHeadersComeInAnyCaseAndBodiesInBase64(t *testing.T) {
	for _, name := range []string{"Idempotency-Key", "idempotency-key", "IDEMPOTENCY-KEY"} {
		for encoded, body := range map[bool]string{false: `{"text":"a"}`, true: base64.StdEncoding.EncodeToString([]byte(`{"text":"a"}`))} {
			reply := notes(t.Context(), events.APIGatewayProxyRequest{
				HTTPMethod: http.MethodPut, Path: "/notes/1", Headers: map[string]string{name: "k"}, Body: body, IsBase64Encoded: encoded,
			})
			assert.JSONEq(t, `{"text":"a","key":"k"}`, reply.Body)
		}
	}
}

func TestRefusalsAreProblemsThatNameTheCause(t *testing.T) {
	for _, c := range []struct {
		route, body string
		status      int
		names       string
	}{
		{"PUT /notes/1", ``, 400, "body"},
		{"PUT /notes/1", `{"text":`, 400, `"field":"body"`},
		{"PUT /notes/1", `{"text":"a"} x`, 400, `"field":"body"`},
		{"PUT /notes/1", "{\"text\":\"\xe9\"}", 400, "UTF-8"},
		{"PUT /notes/1", strings.Repeat("[", 5000), 400, "nested"},
		{"PUT /notes/1", `{"text":"a","count":1,"COUNT":-5}`, 400, `"field":"count"`},
		{"PUT /notes/1", `{"text":"a","key":null,"key":"b"}`, 400, "key: given twice"},
		{"PUT /notes/1", `{"text":"a","count":null}`, 422, `"field":"count"`},
		{"PUT /notes/1", `{"text":"a","cuont":null}`, 422, `"field":"cuont"`},
		{"PUT /notes/1", `null`, 422, `"field":"body"`},
		{"PUT /notes/1", `{}`, 422, `"field":"text"`},
		{"PUT /notes/1", `{"text":"  "}`, 422, `"field":"text"`},
		{"PUT /notes/1", `{"text":"a\uffff"}`, 422, `"field":"text"`},
		{"PUT /notes/1", `{"text":"a","count":1.5}`, 422, `"field":"count"`},
		{"PUT /notes/1", `{"text":"a","count":"1"}`, 422, `"field":"count"`},
		{"PUT /notes/1", `{"text":"a","count":1e400}`, 422, `"field":"count"`},
		{"PUT /notes/1", `{"text":"a","cuont":1}`, 422, `"field":"cuont"`},
		{"PUT /notes/a%23b", `{"text":"a"}`, 422, `"field":"id"`},
		{"PUT /notes/a%2Fb", `{"text":"a"}`, 422, `"field":"id"`},
		{"PUT /notes/1", `{"text":"` + strings.Repeat("a", api.MaxBodyBytes) + `"}`, 413, `"field":"body"`},
		{"POST /notes/1", `{"text":`, 401, "unauthenticated"},
		{"DELETE /notes/1", ``, 405, "method_not_allowed"},
		{"GET /nowhere", ``, 404, "not_found"},
		{"PUT /notes/1", `{"text":"fail"}`, 503, "unavailable"},
		{"PUT /notes/1", `{"text":"panic"}`, 500, "internal"},
	} {
		reply, label := send(t, c.route, c.body, nil), c.route+" "+c.body[:min(len(c.body), 40)]
		assert.Equal(t, c.status, reply.StatusCode, label)
		assert.Equal(t, "application/problem+json", reply.Headers["Content-Type"], label)
		assert.Equal(t, c.status == http.StatusServiceUnavailable, reply.Headers["Retry-After"] != "", label)
		assert.Contains(t, reply.Body, c.names, label)
		assert.NotContains(t, reply.Body, "secret", label)
	}
}

func TestOnlyNamedOriginsMayReadReplies(t *testing.T) {
	for origin, want := range map[string]string{"https://shop.example": "https://shop.example", "https://shop.example.org": ""} {
		reply := send(t, "PUT /notes/1", `{"text":"a"}`, map[string]string{"origin": origin})
		assert.Equal(t, want, reply.Headers["Access-Control-Allow-Origin"])
	}
}
