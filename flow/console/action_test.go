package console_test

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/console"
	"orderflow/flow/stage"
	"orderflow/flow/store"
	"orderflow/internal/ops/ledger/ledgertest"
)

// desk is a page with one form, whose action is the test's.
type desk struct {
	*site
	cookie string
	mu     sync.Mutex
	acted  []console.Request
}

func openDesk(t *testing.T, action func(console.Request) (console.Reply, error)) *desk {
	d := &desk{}
	d.site, d.cookie = serveOver(t, ledgertest.New(t), console.Pages{
		Templates: fstest.MapFS{"templates/desk.html": {Data: []byte(`<form method="post" action="/desk/move"><input name="room" value="{{.Get "room"}}"></form>`)}},
		Routes: map[string]console.Handler{
			"GET /desk": func(_ context.Context, r console.Request) (console.Reply, error) {
				_, err := store.Listing{"rooms"}.Position(r.Field("cursor"))
				return console.Reply{Template: "desk.html", Data: r.Typed}, err
			},
			"POST /desk/move": func(_ context.Context, r console.Request) (console.Reply, error) {
				d.mu.Lock()
				defer d.mu.Unlock()
				d.acted = append(d.acted, r)
				return action(r)
			},
		},
	})
	return d
}

func (d *desk) get(address string) string { return d.send("GET "+address, "Cookie", d.cookie).body }

// press sends the form of a page, and returns the address that it leads to.
func (d *desk) press(page, room string) string {
	stamp := regexp.MustCompile(`name="(_showing)" value="([^"]+)"`).FindStringSubmatch(page)
	form := url.Values{stamp[1]: {stamp[2]}, "room": {room}}
	sent := d.sendBody("POST /desk/move", form.Encode(), "Cookie", d.cookie, "Referer", d.base+"/desk?floor=2", "Content-Type", "application/x-www-form-urlencoded")
	assert.Equal(d.t, http.StatusSeeOther, sent.status)
	return sent.header.Get("Location")
}

func moved(r console.Request) (console.Reply, error) {
	return console.Reply{Notice: console.Succeeded("Moved to %s.", r.Field("room"))}, nil
}

func TestAFormThatIsSentManyTimesActsOnce(t *testing.T) {
	d := openDesk(t, moved)
	page, answers := d.get("/desk"), make([]string, 5)
	var presses sync.WaitGroup
	for i := range answers {
		presses.Go(func() { answers[i] = d.press(page, "7") })
	}
	presses.Wait()
	for _, address := range slices.Concat(answers, []string{d.press(page, "7")}) {
		assert.Contains(t, address, "floor=2")
		assert.Contains(t, d.get(address), "Moved to 7.")
	}
	assert.Len(t, d.acted, 1)

	d.press(page, "8")
	d.press(d.get("/desk"), "7")
	require.Len(t, d.acted, 3, "other values, or a new showing, are a new wish")
	assert.NotEqual(t, d.acted[0].Key, d.acted[2].Key)
}

func TestEachTabGetsItsOwnNotice(t *testing.T) {
	d := openDesk(t, moved)
	first, second := d.press(d.get("/desk"), "7"), d.press(d.get("/desk"), "8")
	assert.NotContains(t, d.get("/desk"), "Moved")
	assert.Contains(t, d.get(first), "Moved to 7.")
	assert.Contains(t, d.get(second), "Moved to 8.")
	assert.Contains(t, d.get(second), `name="room" value=""`, "a form that was accepted is empty again")
}

func TestARefusalKeepsWhatWasTyped(t *testing.T) {
	for want, action := range map[string]func(console.Request) (console.Reply, error){
		"No such room.": func(console.Request) (console.Reply, error) { return console.Reply{}, stage.Misuse("no such room") },
		"It is taken.": func(console.Request) (console.Reply, error) {
			return console.Reply{Notice: console.Refused("It is taken.")}, nil
		},
		"On a page.": func(r console.Request) (console.Reply, error) {
			return console.Reply{Template: "desk.html", Data: r.PostForm, Notice: console.Refused("On a page.")}, nil
		},
	} {
		d := openDesk(t, action)
		page := d.get(d.press(d.get("/desk"), "<7>"))
		assert.Contains(t, page, `role="alert">`+want)
		assert.Contains(t, page, `value="&lt;7&gt;"`)
	}
}

func TestAnActionOfUnknownOutcomeIsTriedAgainWithItsKey(t *testing.T) {
	d := openDesk(t, func(console.Request) (console.Reply, error) { return console.Reply{}, errors.New("timed out") })
	page := d.get(d.press(d.get("/desk"), "7"))
	assert.Contains(t, page, "may not have finished")
	d.press(page, "7")
	require.Len(t, d.acted, 2)
	assert.Equal(t, d.acted[0].Key, d.acted[1].Key)
}

func TestAQuestionIsAnsweredOnceAndForTheFormThatLedToIt(t *testing.T) {
	d := openDesk(t, func(r console.Request) (console.Reply, error) {
		if !r.Confirmed {
			return console.Ask(console.Question{Title: "Move to " + r.Field("room") + "?"}), nil
		}
		return moved(r)
	})
	asked := d.press(d.get("/desk"), "7")
	question, again := d.get(asked), d.get(asked)
	assert.Contains(t, question, "Move to 7?")
	no := regexp.MustCompile(`href="/desk\?floor=2&amp;(typed=\w+)">No<`).FindStringSubmatch(question)
	assert.Contains(t, d.get("/desk?"+no[1]), `value="7"`)

	assert.Contains(t, d.get(d.press(question, "8")), "Moved to 7.")
	assert.Contains(t, d.get(d.press(again, "")), "Moved to 7.")
	require.Len(t, d.acted, 2)
	assert.Equal(t, d.acted[0].Key, d.acted[1].Key)
	assert.Contains(t, d.get(asked), "answered this question already")
}

func TestADamagedCursorLeadsToTheFirstPage(t *testing.T) {
	d := openDesk(t, moved)
	page := d.send("GET /desk?floor=2&cursor=torn", "Cookie", d.cookie)
	assert.Equal(t, http.StatusBadRequest, page.status)
	assert.Contains(t, page.body, `href="/desk?floor=2">Go to the first page`)
}
