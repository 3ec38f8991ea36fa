package e2e

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/console"
	"orderflow/flow/store"
	"orderflow/internal/runtime/consumer"
	"orderflow/localstack"
	"orderflow/shop"
	"orderflow/shop/client"
)

const scriptName = `<script>alert("dish")</script><img src=x>`

func TestTheConsoleRepairsAndRetriesWhatItsAuditFinds(t *testing.T) {
	w := alone(t)
	b := w.openConsole("staging")
	r := w.newRestaurant()
	delivered, stuck := r.place(client.CardVisa), r.place(client.CardVisa)
	lost := delivered.deliver().event("orders", "OrderDelivered")
	w.awaitMarker("loyalty", lost, consumer.Done)
	require.NoError(t, w.table("loyalty").Run(w.ctx(), func(_ context.Context, tx *store.Tx) error {
		tx.Delete(consumer.MarkerKey(lost))
		return nil
	}))
	stuck.awaitTicket()
	try(w.sfn().StopExecution(w.ctx(), &sfn.StopExecutionInput{ExecutionArn: w.executionARN(shop.Fulfilment, stuck.id)})).must(w)

	b.visit("/audit?since=1h&grace=0s")
	b.sees("#missing", lost)
	b.sees("#missing", delivered.id)
	b.resize(narrow)
	b.fits()
	b.shoot("audit-stuck")
	b.press("#missing", "Repair")
	w.awaitMarker("loyalty", lost, consumer.Done)
	b.press(`#stuck tr:has([value="`+stuck.id+`"])`, "Retry")
	b.sees("#notice", "1 workflow started")
	assert.Equal(t, "0s", b.eval(`() => document.querySelector("[name=grace]").value`), "it is the same audit")
	stuck.deliver()
}

func TestTheConsoleNeedsNoPageOfTheApplications(t *testing.T) {
	w := together(t)
	o := w.newRestaurant().place(client.CardVisa).deliver()
	b := w.openPages(localstack.Stage)
	assert.Equal(t, b.base+"/ cookies:", b.eval(`() => location.href + " cookies:" + document.cookie`), "no script sees the token")
	require.NoError(t, b.page.Keyboard.Type(input.Tab))
	b.sees(":focus", "Skip to the content")
	b.resize(narrow)
	look := func(name, selector, text string) {
		t.Helper()
		b.sees(selector, text)
		b.fits()
		b.shoot(name + "-full")
	}

	look("library-overview", "#latest", "Latest events")
	b.press("nav", "Timelines")
	look("timelines", "h1", "Timelines")
	b.fill("[name=id]", " "+strings.ToUpper(o.id))
	b.press("main", "Show")
	b.eval(`() => { document.querySelector("details").open = true }`)
	look("timeline", "#timeline", "OrderDelivered")
	b.press("nav", "Services")
	assert.Regexp(t, `OrderDelivered\s+Read by .*loyalty`, b.eval(`() => document.querySelector("#map").innerText`))
	look("services", "#services", "loyalty")
	b.press("nav", "Events")
	look("events", "main", "OrderPlaced")
	assert.Equal(t, "0", b.eval(`() => document.querySelectorAll(".catalogue .prose:empty").length`), "each event has its meaning")
	b.press("main", "OrderPlaced")
	b.sees("pre", `"type": "OrderPlaced"`)
	look("event", "#fields", "items[].price_minor")
	assert.Empty(t, b.eval(`() => [...document.querySelectorAll("#fields tbody tr")].filter(row => !row.cells[1].innerText).map(row => row.innerText).join()`),
		"each field has its meaning")
	b.press(".facts", "analytics")
	b.sees(":target", "analytics")

	mail := eventually(w, func(context.Context) ([]map[string]any, error) {
		return reported[struct{ Items []map[string]any }](w, 0, "mail", "--order", o.id).Items, nil
	}, func(mail []map[string]any) bool { return len(mail) > 0 })
	assert.Equal(t, o.id, mail[0]["order_id"])
	assert.Equal(t, o.id, reported[map[string]any](w, 0, "timeline", o.id)["order_id"])
}

// ticker is a live list of the three numbers up to newest, with a button that counts on. It fails while newest is negative.
func ticker(newest *atomic.Int64) console.Pages {
	return console.Pages{
		Templates: fstest.MapFS{"templates/ticker.html": {Data: []byte(`<div id="ticker" data-live>
			<form method="post" action="/ticker"><input id="note" name="note"><button>Count</button></form>
			<table><tbody>{{range .}}
				<tr id="row-{{.}}"><td><a href="/">Row {{.}}</a></td></tr>{{end}}
			</tbody></table></div>`)}},
		Routes: map[string]console.Handler{
			"GET /ticker": func(context.Context, console.Request) (console.Reply, error) {
				n := newest.Load()
				if n < 0 {
					return console.Reply{}, localstack.ErrNotRunning
				}
				return console.Reply{Template: "ticker.html", Data: []int64{n, n - 1, n - 2}, Refresh: 50 * time.Millisecond}, nil
			},
			"POST /ticker": func(context.Context, console.Request) (console.Reply, error) {
				return console.Reply{Notice: console.Succeeded("Counted to %d.", newest.Add(1))}, nil
			},
		},
	}
}

func TestALivePageOfTheConsoleKeepsTheReadersPlace(t *testing.T) {
	w := together(t)
	var newest atomic.Int64
	newest.Store(3)
	b := w.openPages(localstack.Stage, ticker(&newest))
	b.visit("/ticker")
	b.fill("#note", "half typed")

	b.keepsFocusAndSelection("#row-2 a", func() {
		newest.Store(4)
		b.sees("#ticker", "Row 4")
		newest.Store(5)
		b.sees("#live", "Held on your row")
	})
	b.eval(`() => { getSelection().removeAllRanges(); document.activeElement.blur() }`)
	b.sees("#ticker", "Row 5")
	assert.Equal(t, "half typed", b.eval(`() => document.querySelector("#note").value`))

	newest.Store(-1)
	b.sees("#stale", "The local stack is not running. This page shows what it last read.")
	newest.Store(6)
	b.sees("#ticker", "Row 6")
	b.lacks("main", "last read")

	b.press("main", "Count")
	b.sees("#notice", "Counted to 7.")
}

func TestTheConsoleSaysThatTheStackIsDownAndComesBackWithIt(t *testing.T) {
	w := together(t)
	b, up := w.openDownConsole()
	for _, address := range []string{"/", "/timeline", "/timeline/ord-1", "/dead-letters", "/dead-letters/loyalty/message?id=1", "/audit", "/events", "/services"} {
		b.visit(address)
		b.sees("main", "The local stack is not running\n\nStart it with “orderflow up”.")
	}
	b.shoot("down-empty")
	up()
	b.sees("#services", "loyalty")
}
