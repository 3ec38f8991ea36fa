package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"orderflow/flow/api"
	"orderflow/flow/stage"
	"orderflow/internal/ops/ledger"
)

// Request is a request that has passed the guard, with the stage that it is about.
type Request struct {
	*http.Request
	Stage *stage.Stage
	// Operator is who is using the console, for the record of what they do.
	Operator string
	// Confirmed says that the operator said yes to the question that this action gave to [Ask].
	Confirmed bool
	// Key is an action's idempotency key. It is the same before and after a question, and when the same form
	// is sent again after an error that left the outcome unknown.
	Key string
	// Typed is the form that led to this page, if its action was refused or its question declined. Otherwise it is nil.
	Typed url.Values

	ledger  *ledger.Ledger
	console *Console
}

// Field is a value of the form or the query, without the spaces that come with a paste.
func (r Request) Field(name string) string { return strings.TrimSpace(r.FormValue(name)) }

// Pace is how often to read a live page again. Each read of a stage on AWS is billed, so there it is slower.
func (r Request) Pace() time.Duration { return r.console.pace() }

// refreshHeader marks the requests by which a page keeps its live parts up to date. It holds the page's showing.
const refreshHeader = "X-Refresh"

func (r Request) refreshing() bool { return r.Header.Get(refreshHeader) != "" }

// Reply is a page, or after an action the address of one.
type Reply struct {
	Title string
	// Template is the name of a file in templates, and Data what it is given.
	Template string
	Data     any
	// Refresh is how soon the browser reads again each element that has an id and data-live. Zero means never.
	Refresh time.Duration
	Status  int // zero means 200
	// Location, if set, is where the browser goes instead. The notice is shown there.
	// An action that gives neither a location nor a template goes back to the page of its form.
	Location string
	Notice   *Notice
}

// Notice is the outcome of an action.
type Notice struct {
	Text   string
	Failed bool

	underWay bool
}

// Tone is the notice's colour.
func (n *Notice) Tone() Tone {
	switch {
	case n.Failed:
		return Bad
	case n.underWay:
		return Waiting
	}
	return Good
}

// Succeeded says that an action was done.
func Succeeded(format string, args ...any) *Notice {
	return &Notice{Text: fmt.Sprintf(format, args...)}
}

// UnderWay says that an action was begun, and that its outcome is not yet known.
func UnderWay(format string, args ...any) *Notice {
	return &Notice{Text: fmt.Sprintf(format, args...), underWay: true}
}

// Refused says that an action was not done.
func Refused(format string, args ...any) *Notice {
	return &Notice{Text: fmt.Sprintf(format, args...), Failed: true}
}

// Refusal says why the application's API said no. It is nil for any other error, or none.
func Refusal(err error) *Notice {
	if p, is := errors.AsType[*api.Problem](err); is {
		return Refused("%s", inWords(p))
	}
	return nil
}

// inWords leaves out the name of a lone field, which is the API's and not the form's, if its message stands by itself.
func inWords(p *api.Problem) string {
	if len(p.Errors) == 1 && p.Code != "invalid_request" {
		return sentence(p.Errors[0].Message)
	}
	return sentence(p.Detail)
}
