package console_test

import (
	"context"
	"net/http"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"

	"orderflow/flow/console"
	"orderflow/flow/stage"
	"orderflow/internal/ops/ledger/ledgertest"
	"orderflow/internal/runtime/private"
)

// serveOver serves a small stage, and signs in.
func serveOver(t *testing.T, deployed *ledgertest.Stage, pages ...console.Pages) (s *site, cookie string) {
	s = &site{t: t}
	s.serve(console.Options{App: "hotel", Correlation: "booking_id", Stage: "dev", Pages: pages, Connect: func(context.Context) (*stage.Stage, error) {
		return stage.Over(private.Key{}, deployed.Ledger, nil), nil
	}})
	return s, s.signIn()
}

// browse returns a function that reads a small stage's pages.
func browse(t *testing.T, deployed *ledgertest.Stage, pages ...console.Pages) func(path string) answer {
	s, cookie := serveOver(t, deployed, pages...)
	return func(path string) answer { return s.send("GET "+path, "Cookie", cookie) }
}

func TestAnApplicationWithNoPagesGetsAWholeConsole(t *testing.T) {
	deployed := ledgertest.New(t)
	get := browse(t, deployed)
	assert.Contains(t, get("/").body, "No events yet")
	older := deployed.Series(12, time.Minute, ledgertest.Ended)
	deployed.Bookings.Log(older...)
	deployed.Rooms.Publish(ledgertest.Overdue)

	for path, wanted := range map[string]string{
		"/":                      `(?s)· Hotel dev.*<th>Booking</th>.*href="/timeline/bkg-1".*` + older[11].CorrelationID + `.*` + older[3].CorrelationID,
		"/timeline":              `Booking ID`,
		"/timeline/bkg-1":        `(?s)Booking <span class="id">bkg-1.*BookingOverdue.*accounts`,
		"/services":              `points`,
		"/dead-letters":          `Nothing is parked`,
		"/audit":                 `13 events checked`,
		"/events":                `BookingEnded`,
		"/events/BookingOverdue": `total_minor`,
	} {
		page := get(path)
		assert.Equal(t, http.StatusOK, page.status, path)
		assert.Regexp(t, wanted, page.body, path)
		assert.NotRegexp(t, `(?i)\border|playground`, page.body, path)
	}
	assert.NotContains(t, get("/").body, older[2].CorrelationID, "only the latest ten")
	assert.Equal(t, "/timeline/a%2Fb", get("/timeline?id=+a/b").header.Get("Location"))
	assert.Contains(t, get("/timeline/bkg-2").body, "No such booking")
}

func TestAnApplicationsPagesStandInTheFrame(t *testing.T) {
	rooms := func(_ context.Context, r console.Request) (console.Reply, error) {
		return console.Reply{Title: "Rooms", Template: "rooms.html", Data: r.Field("id")}, nil
	}
	get := browse(t, ledgertest.New(t), console.Pages{
		Routes: map[string]console.Handler{"GET /rooms": rooms, "GET /{$}": rooms},
		Tabs:   []console.Tab{{Path: "/rooms", Label: "Rooms"}}, Stories: "/bookings/", CSS: ".room {}",
		Tones:     map[string]console.Tone{"vacant": console.Good},
		Templates: fstest.MapFS{"templates/rooms.html": {Data: []byte(`{{template "story-link" .}}{{template "status" "VACANT"}}`)}},
	})
	page := get("/rooms?id=%3Cb%3E").body
	assert.Contains(t, page, `<a href="/rooms" aria-current="page">Rooms</a>`)
	assert.Contains(t, page, `href="/bookings/%3Cb%3E">&lt;b&gt;</a><span class="pill good">Vacant`)
	assert.Contains(t, get("/").body, "Vacant", "it replaces the overview")
	assert.Contains(t, get("/assets/pages.css").body, ".room {}")

	_, err := console.Listen(console.Options{Pages: []console.Pages{{Templates: fstest.MapFS{"templates/bad.html": {Data: []byte("{{nosuch}}")}}}}})
	assert.ErrorContains(t, err, "bad.html")
}
