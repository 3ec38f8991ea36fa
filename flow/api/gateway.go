package api

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"orderflow/flow/store"
	"orderflow/internal/runtime/bearer"
	"orderflow/internal/runtime/names"
	"orderflow/internal/runtime/observe"
)

// gateway answers API Gateway's REST proxy events with an http.Handler.
type gateway struct {
	handler http.Handler
	routes  []Route  // that the handler serves
	origins []string // the web origins that may read replies
}

// Gateway returns what answers each of API Gateway's requests for the routes.
func (inside) Gateway(routes []Route, table *store.Table, verifier *bearer.Verifier, origins ...string) func(context.Context, events.APIGatewayProxyRequest) events.APIGatewayProxyResponse {
	return gateway{newHandler(routes, table, verifier), routes, origins}.serve
}

func (g gateway) serve(ctx context.Context, event events.APIGatewayProxyRequest) events.APIGatewayProxyResponse {
	began, header := time.Now(), headerOf(event)
	ctx, span := observe.Start(ctx, event.HTTPMethod, trace.SpanKindServer, header.Get("Traceparent"))
	defer span.End()

	reply := recorder{header: http.Header{}, status: http.StatusOK}
	request, err := requestOf(ctx, event, header)
	if err != nil {
		writeProblem(&reply, asProblem(ctx, err))
	} else {
		g.handler.ServeHTTP(&reply, request)
	}
	g.addHeaders(&reply, header.Get("Origin"))

	// The pattern, never the path or query: those hold what users typed.
	span.SetName(request.Pattern)
	span.SetAttributes(attribute.Int("http.response.status_code", reply.status))
	if reply.status >= http.StatusInternalServerError {
		span.SetStatus(codes.Error, "")
	}
	ctx = observe.Correlate(ctx, g.correlationOf(request, reply.header))
	slog.InfoContext(ctx, "request", "route", request.Pattern, "status", reply.status, "ms", time.Since(began).Milliseconds())

	headers := make(map[string]string, len(reply.header))
	for name, values := range reply.header {
		headers[name] = strings.Join(values, ", ")
	}
	return events.APIGatewayProxyResponse{StatusCode: reply.status, Headers: headers, Body: reply.body.String()}
}

// correlationOf finds the ID in the request's path, or else in the address of what it made.
func (g gateway) correlationOf(request *http.Request, reply http.Header) string {
	for _, route := range g.routes {
		prefix, _, correlated := strings.Cut(route.Path(), "{"+names.Correlation()+"}")
		if rest, made := strings.CutPrefix(reply.Get("Location"), prefix); correlated && made {
			id, _, _ := strings.Cut(rest, "/")
			return id
		}
	}
	return request.PathValue(names.Correlation())
}

func (g gateway) addHeaders(reply *recorder, origin string) {
	switch reply.status {
	case http.StatusUnauthorized:
		reply.header.Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		reply.header.Set("Retry-After", "2")
	}
	if len(g.origins) > 0 {
		reply.header.Add("Vary", "Origin")
	}
	if origin != "" && slices.Contains(g.origins, origin) {
		reply.header.Set("Access-Control-Allow-Origin", origin)
		reply.header.Set("Access-Control-Expose-Headers", "Location, Retry-After")
		if reply.header.Get("Content-Disposition") != "" {
			reply.header.Add("Access-Control-Expose-Headers", "Content-Disposition")
		}
	}
}

// headerOf canonicalises names, which the gateway passes on in whatever case they came.
func headerOf(event events.APIGatewayProxyRequest) http.Header {
	return everyValue(event.MultiValueHeaders, event.Headers, http.CanonicalHeaderKey)
}

// everyValue prefers the event's lists, since its map of single values keeps only the last of a repeated name.
func everyValue(lists map[string][]string, last map[string]string, spell func(string) string) map[string][]string {
	all := make(map[string][]string, len(last))
	add := func(name, value string) { all[spell(name)] = append(all[spell(name)], strings.TrimSpace(value)) }
	for name, values := range lists {
		for _, value := range values {
			add(name, value)
		}
	}
	if len(lists) == 0 {
		for name, value := range last {
			add(name, value)
		}
	}
	return all
}

// requestOf returns a request even with an error, which is then the body's.
func requestOf(ctx context.Context, event events.APIGatewayProxyRequest, header http.Header) (*http.Request, error) {
	query := url.Values(everyValue(event.MultiValueQueryStringParameters, event.QueryStringParameters, strings.TrimSpace))
	address := addressOf(event.Path)
	address.RawQuery = query.Encode()
	request := (&http.Request{Method: event.HTTPMethod, URL: address, Header: header}).WithContext(ctx)
	body := []byte(event.Body)
	if event.IsBase64Encoded {
		var err error
		if body, err = base64.StdEncoding.DecodeString(event.Body); err != nil {
			return request, malformed("body", "not base64")
		}
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	return request, nil
}

// addressOf escapes a path in one way and cleans it, since the mux would redirect to one that lacks the gateway's stage.
func addressOf(sent string) *url.URL {
	segments := strings.Split(sent, "/")
	for i, segment := range segments {
		if plain, err := url.PathUnescape(segment); err == nil {
			segment = plain
		}
		segments[i] = url.PathEscape(segment)
	}
	escaped := path.Clean("/" + strings.Join(segments, "/"))
	plain, _ := url.PathUnescape(escaped) // it was escaped just now
	return &url.URL{Path: plain, RawPath: escaped}
}

type recorder struct {
	header http.Header
	status int
	body   strings.Builder
}

func (r *recorder) Header() http.Header         { return r.header }
func (r *recorder) WriteHeader(status int)      { r.status = status }
func (r *recorder) Write(p []byte) (int, error) { return r.body.Write(p) }
