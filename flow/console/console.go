// Package console is the operator's web page: the commands' views and actions, rendered on the server.
package console

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"orderflow/flow/stage"
	"orderflow/internal/runtime/names"
)

// Options say what a console shows.
type Options struct {
	// App is the application's name, and Correlation its name for a correlation ID.
	App, Correlation string
	Stage            string
	// Connect is called again every so often, so that a deploy shows without a restart.
	Connect func(context.Context) (*stage.Stage, error)
	// Operator is who actions are recorded for.
	Operator string
	// Source, unless nil, holds events/examples and events/schemas.
	Source fs.FS
	Pages  []Pages
	Port   int // zero means any that is free
}

// Console is one run of the web console.
type Console struct {
	Options
	templates *template.Template
	listener  net.Listener
	token     string
	tickets   sync.Map // tokens that work once
	answers   answers
	sent      sentLately

	mu        sync.Mutex
	target    *stage.Stage
	connected time.Time
}

// Listen takes a port on loopback, and makes this run's token.
func Listen(options Options) (*Console, error) {
	templates, err := options.parseTemplates()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", options.Port))
	if err != nil {
		return nil, err
	}
	return &Console{Options: options, templates: templates, listener: listener, token: rand.Text(), answers: answers{byID: map[string]*answer{}}}, nil
}

// URL opens the console. Whoever has it has the operator's powers until the console stops.
func (c *Console) URL() string { return c.link(c.token) }

// OneTimeURL is for starting a browser, whose command line other users of the machine can read.
func (c *Console) OneTimeURL() string {
	ticket := rand.Text()
	c.tickets.Store(ticket, true)
	return c.link(ticket)
}

func (c *Console) link(token string) string {
	return fmt.Sprintf("http://%s/?token=%s", c.listener.Addr(), token)
}

// Serve answers until ctx ends, and then until its requests have given back the dead letters that they hold.
func (c *Console) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: c.guard(c.routes(ctx)), ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	stopped := make(chan error, 1)
	defer context.AfterFunc(ctx, func() { stopped <- server.Shutdown(context.WithoutCancel(ctx)) })()
	if err := server.Serve(c.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return <-stopped
}

func (c *Console) routes(ctx context.Context) http.Handler {
	pages := map[string]Handler{
		"GET /{$}":                               overview,
		"GET /services":                          services,
		"GET /timeline":                          timelines,
		"GET /timeline/{id}":                     timelineOf,
		"GET /dead-letters":                      deadLetters,
		"GET /dead-letters/{service}/message":    deadLetter,
		"POST /dead-letters/{service}/message":   editDeadLetter,
		"POST /dead-letters/{service}/redrive":   redrive,
		"POST /dead-letters/{service}/discard":   discard,
		"POST /dead-letters/{service}/undiscard": undiscard,
		"GET /audit":                             auditReport,
		"POST /audit/repair":                     repair,
		"POST /audit/acknowledge":                acknowledge,
		"POST /audit/retry":                      retryStuck,
		"GET /events":                            catalogue,
		"GET /events/{type}":                     eventType,
	}
	for _, added := range c.Pages {
		maps.Copy(pages, added.Routes)
		if c.isLocal() {
			maps.Copy(pages, added.LocalRoutes)
		}
	}
	mux := http.NewServeMux()
	for pattern, page := range pages {
		mux.Handle(pattern, c.serve(ctx, page))
	}
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		c.render(w, r, notFound("No such page", "Nothing is at this address."), newShowing())
	})
	return mux
}

func (c *Console) serve(ctx context.Context, handler Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			c.show(w, r, handler)
		} else {
			c.act(w, r.WithContext(ctx), handler) // not the request's context: a browser drops its first request at a second press
		}
	}
}

func (c *Console) isLocal() bool { return c.Stage == names.LocalStage }

func (c *Console) pace() time.Duration {
	if c.isLocal() {
		return 2 * time.Second
	}
	return 10 * time.Second
}

func (c *Console) connect(ctx context.Context) (*stage.Stage, error) {
	const fresh = 15 * time.Second
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.connected) > fresh {
		target, err := c.Connect(ctx)
		if err != nil {
			return nil, err
		}
		c.target, c.connected = target, time.Now()
	}
	return c.target, nil
}
