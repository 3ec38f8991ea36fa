package console_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/console"
	"orderflow/flow/stage"
)

// reached is the status of a request that got past the guard, to a stage that is down.
const reached = http.StatusBadGateway

func blank(context.Context, console.Request) (console.Reply, error) { return console.Reply{}, nil }

var playground = console.Pages{
	LocalRoutes: map[string]console.Handler{"GET /playground": blank, "POST /playground": blank, "POST /playground/{rest...}": blank},
	Tabs:        []console.Tab{{Path: "/playground", Label: "Playground", Local: true}},
}

type site struct {
	*console.Console
	t        *testing.T
	base     string
	connects atomic.Int32
}

func start(t *testing.T, name string) *site {
	t.Helper()
	s := &site{t: t}
	s.serve(console.Options{Stage: name, App: "hotel", Pages: []console.Pages{playground}, Connect: func(context.Context) (*stage.Stage, error) {
		s.connects.Add(1)
		return nil, errors.New("<b>down</b>")
	}})
	return s
}

func (s *site) serve(options console.Options) {
	t := s.t
	var err error
	s.Console, err = console.Listen(options)
	require.NoError(t, err)
	s.base, _, _ = strings.Cut(s.URL(), "/?")
	stopped := make(chan error)
	go func() { stopped <- s.Serve(t.Context()) }()
	t.Cleanup(func() { assert.NoError(t, <-stopped) })
}

type answer struct {
	status  int
	header  http.Header
	cookies []*http.Cookie
	body    string
}

// send takes headers as names and values in turn, and follows no redirect.
func (s *site) send(route string, headers ...string) answer {
	s.t.Helper()
	return s.sendBody(route, "", headers...)
}

func (s *site) sendBody(route, sent string, headers ...string) answer {
	s.t.Helper()
	method, target, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.base+strings.TrimPrefix(target, s.base), strings.NewReader(sent))
	require.NoError(s.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	reply, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(s.t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(s.t, err)
	return answer{reply.StatusCode, reply.Header, reply.Cookies(), string(body)}
}

func (s *site) signIn() string {
	cookie := s.send("GET " + s.URL()).cookies[0]
	return cookie.Name + "=" + cookie.Value
}

var changes = []string{
	"/dead-letters/points/redrive", "/dead-letters/points/discard", "/audit/repair", "/audit/retry", "/playground/sample", "/playground/bkg-1/cancel",
}

func TestTheTokenBecomesACookieAndLeavesTheAddress(t *testing.T) {
	s := start(t, "local")
	link, err := url.Parse(s.URL())
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1", link.Hostname())

	first := s.send("GET " + s.URL())
	assert.Equal(t, http.StatusSeeOther, first.status)
	assert.Equal(t, "/", first.header.Get("Location"))
	require.Len(t, first.cookies, 1)
	assert.True(t, first.cookies[0].HttpOnly)
	assert.Equal(t, http.SameSiteStrictMode, first.cookies[0].SameSite)

	page := s.send("GET /", "Cookie", s.signIn())
	assert.Equal(t, reached, page.status)
	assert.NotContains(t, page.body, link.Query().Get("token"))
	assert.Contains(t, page.body, "&lt;b&gt;down&lt;/b&gt;")
	assert.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, page.header.Get("Content-Security-Policy"), "unsafe")
}

func TestTheBrowsersOwnLinkWorksOnce(t *testing.T) {
	s := start(t, "local")
	link := s.OneTimeURL()
	assert.Equal(t, http.StatusSeeOther, s.send("GET "+link).status)
	assert.Equal(t, http.StatusUnauthorized, s.send("GET "+link).status)
}

func TestNothingIsReachedWithoutThisRunsToken(t *testing.T) {
	s, other := start(t, "local"), start(t, "local")
	name, token, _ := strings.Cut(s.signIn(), "=")
	otherName, otherToken, _ := strings.Cut(other.signIn(), "=")
	assert.NotEqual(t, name, otherName, "two consoles share a browser")

	routes := []string{"GET /", "GET /timeline", "GET /?token=", "GET /?token=" + otherToken, "GET /?token=" + token[1:], "POST /audit/repair?token=" + token}
	for _, path := range changes {
		routes = append(routes, "POST "+path)
	}
	for _, route := range routes {
		for _, cookie := range []string{"", name + "=", name + "=" + otherToken} {
			refusal := s.send(route, "Cookie", cookie)
			assert.Equal(t, http.StatusUnauthorized, refusal.status, "%s with %q", route, cookie)
			assert.Empty(t, refusal.cookies)
		}
	}
	assert.Zero(t, s.connects.Load())
}

func TestOnlyLoopbacksNamesAreAnswered(t *testing.T) {
	s := start(t, "local")
	cookie := s.signIn()
	for _, host := range []string{"example.test", "localhost.example.test:80", "127.0.0.1.example.test"} {
		for _, route := range []string{"GET /", "GET " + s.URL(), "GET /assets/base.css"} {
			assert.Equal(t, http.StatusForbidden, s.send(route, "Cookie", cookie, "Host", host).status, host)
		}
	}
	assert.Zero(t, s.connects.Load())
	assert.Equal(t, reached, s.send("GET /", "Cookie", cookie, "Host", "localhost:9000").status, "as through a tunnel")
}

func TestAChangeIsAPostFromTheConsolesOwnPage(t *testing.T) {
	s := start(t, "local")
	cookie := s.signIn()
	for _, path := range changes {
		for _, from := range [][2]string{
			{"Origin", "https://example.test"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
			{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
		} {
			assert.Equal(t, http.StatusForbidden, s.send("POST "+path, "Cookie", cookie, from[0], from[1]).status, "%s from %v", path, from)
		}
		assert.Equal(t, http.StatusNotFound, s.send("GET "+path, "Cookie", cookie).status, path)
	}
	assert.Zero(t, s.connects.Load())
	for _, path := range changes {
		assert.Equal(t, http.StatusSeeOther, s.send("POST "+path, "Cookie", cookie, "Origin", s.base).status, path)
	}
	assert.Len(t, changes, int(s.connects.Load()))
}

func TestAStageHasNoPlayground(t *testing.T) {
	s := start(t, "prod")
	cookie := s.signIn()
	page := s.send("GET /playground", "Cookie", cookie)
	assert.Equal(t, http.StatusNotFound, page.status)
	assert.Contains(t, page.body, "AWS stage prod")
	assert.NotContains(t, page.body, "/playground")
	assert.Equal(t, http.StatusMethodNotAllowed, s.send("POST /playground/sample", "Cookie", cookie).status)
	assert.Zero(t, s.connects.Load())
}
