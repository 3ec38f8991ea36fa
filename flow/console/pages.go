package console

import (
	"context"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
)

// Pages is what an application adds to the console. They stand behind its token, and inside its frame.
type Pages struct {
	// Routes has a handler for each pattern of an [http.ServeMux]. One of the library's patterns replaces that page:
	// "GET /{$}" is the overview. LocalRoutes are served only for the local stack.
	Routes, LocalRoutes map[string]Handler
	Tabs                []Tab
	// Templates holds templates/*.html. They may use the library's templates and functions, and Funcs.
	Templates fs.FS
	Funcs     template.FuncMap
	// CSS is added to every page. The content policy allows no inline style or script.
	CSS string
	// Tones colours the application's statuses, given in lower case.
	Tones map[string]Tone
	// Stories is how the address of a correlation ID's page begins, as "/bookings/", if it is not the library's timeline.
	Stories string
}

// Handler makes a page, or for a POST does an action. An action runs once however often its form is sent.
// An error is shown whole, for an action as a notice on the page of its form: see [stage.Misuse].
type Handler func(context.Context, Request) (Reply, error)

// Tab is a link in the navigation, to a path of one segment.
type Tab struct {
	Path, Label string
	Local       bool // shown only for the local stack, and last
}

// Tone is the colour of a status.
type Tone string

// The tones.
const (
	Good    Tone = "good"
	Bad     Tone = "bad"
	Waiting Tone = "waiting"
	Over    Tone = "over"
	Active  Tone = "active" // that of a status with no other
)

const timelinePath = "/timeline/"

// story is the address of a correlation ID's page.
func (o Options) story(id string) string {
	for _, pages := range slices.Backward(o.Pages) {
		if pages.Stories != "" {
			return pages.Stories + url.PathEscape(id)
		}
	}
	return TimelineAddress(id)
}

// TimelineAddress is that of the library's page for a correlation ID.
func TimelineAddress(id string) string { return timelinePath + url.PathEscape(id) }

func (c *Console) tabs() []Tab {
	first := []Tab{{Path: "/", Label: "Overview"}, {Path: "/services", Label: "Services"}}
	last := []Tab{{Path: "/dead-letters", Label: "Dead letters"}, {Path: "/audit", Label: "Audit"}, {Path: "/events", Label: "Events"}}
	if c.story("") == timelinePath {
		first = append(first, Tab{Path: "/timeline", Label: "Timelines"})
	}
	for _, pages := range c.Pages {
		for _, tab := range pages.Tabs {
			if !tab.Local {
				first = append(first, tab)
			} else if c.isLocal() {
				last = append(last, tab)
			}
		}
	}
	return append(first, last...)
}

func (c *Console) serveStyles(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	for _, pages := range c.Pages {
		_, _ = io.WriteString(w, pages.CSS+"\n") // it fails only if the browser has gone
	}
}
