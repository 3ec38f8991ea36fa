package console

import (
	"errors"
	"net/http"
	"strings"
	"syscall"

	"orderflow/flow/api"
	"orderflow/flow/fault"
	"orderflow/flow/stage"
	"orderflow/flow/store"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
	"orderflow/localstack"
)

// failure is why a page cannot be shown, or an action was not done.
type failure struct {
	Status        int
	Title, Detail string
	Next, Label   string // a link to go on by
}

// explain shows an error whole: whoever sees it could have run the command that prints it.
func (c *Console) explain(err error) failure {
	_, misused := errors.AsType[ledger.MisuseError](err)
	_, gone := errors.AsType[dlq.NotParkedError](err)
	refusal, _ := errors.AsType[*api.Problem](err)
	switch said := sentence(err.Error()); {
	case strings.Contains(err.Error(), store.ErrInvalidCursor.Error()): // from a step, an error comes as text
		return failure{Status: http.StatusBadRequest, Title: "This link is damaged", Detail: "Its cursor is no place in this list."}
	case misused:
		return failure{Status: http.StatusBadRequest, Title: "That cannot be done", Detail: said}
	case gone:
		return failure{http.StatusNotFound, "No longer parked", "Nothing was changed. " + said, "/dead-letters", "Open the dead letters"}
	case errors.Is(err, stage.ErrUnknownID):
		return failure{Status: http.StatusNotFound, Title: "No such " + c.noun(), Detail: "This stage has no " + c.noun() + " with that ID."}
	case refusal != nil:
		return failure{Status: refusal.Status, Title: "The API refused", Detail: inWords(refusal)}
	case fault.IsPermanent(err):
		return failure{Status: http.StatusUnprocessableEntity, Title: "The service refused", Detail: said}
	case c.isLocal() && (errors.Is(err, localstack.ErrNotRunning) || errors.Is(err, syscall.ECONNREFUSED)):
		return failure{Status: http.StatusServiceUnavailable, Title: "The local stack is not running", Detail: "Start it with “" + c.App + " up”."}
	default:
		return failure{Status: http.StatusBadGateway, Title: "The stack did not answer as it should", Detail: said}
	}
}

// unsure says that the fault is the stack's, so that it may pass, and an action may have taken effect.
func (f failure) unsure() bool { return f.Status >= http.StatusInternalServerError }

func (f failure) page() Reply {
	return Reply{Title: f.Title, Status: f.Status, Template: "failure.html", Data: f}
}

func (f failure) notice() *Notice {
	if f.unsure() {
		return Refused("%s. %s The action may not have finished: look before you try it again.", f.Title, f.Detail)
	}
	return Refused("%s", f.Detail)
}

// failedPage stands in for a page. If the fault may pass, it is live, and gives way to the page when it does.
func (c *Console) failedPage(r Request, err error) Reply {
	why := c.explain(err)
	if query := r.URL.Query(); query.Has("cursor") && !why.unsure() {
		query.Del("cursor")
		why.Next, why.Label = r.URL.EscapedPath()+"?"+query.Encode(), "Go to the first page"
	}
	page := why.page()
	if why.unsure() {
		page.Refresh = c.pace()
	}
	return page
}

func notFound(title, detail string) Reply {
	return failure{Status: http.StatusNotFound, Title: title, Detail: detail}.page()
}
