package console

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"strings"

	"orderflow/flow/stage"
	"orderflow/internal/runtime/private"
)

var (
	//go:embed assets
	assetFiles embed.FS
	//go:embed templates
	templateFiles embed.FS
)

// call gives a handler its stage.
func (c *Console) call(handler Handler, r Request) (_ Reply, err error) {
	if r.Stage, err = c.connect(r.Context()); err != nil {
		return Reply{}, err
	}
	r.Operator, r.ledger, r.console = c.Operator, stage.Inside(private.Key{}, r.Stage), c
	return handler(r.Context(), r)
}

// show serves a page, with the answer that its address names.
func (c *Console) show(w http.ResponseWriter, sent *http.Request, handler Handler) {
	params, r := takeParams(sent.URL), Request{Request: sent}
	shown := parseShowing(r.Header.Get(refreshHeader)) // a refresh is the same showing
	var notice *Notice
	if declined := c.answers.find(params.Get(typedParam)); declined != nil {
		r.Typed = declined.form
	}
	if a := c.answers.find(params.Get(answerParam)); a != nil {
		if a.reply.Location == "" && a.reply.Template != "" {
			page, shown := c.pageIn(a)
			c.render(w, sent, page, shown)
			return
		}
		if notice = a.reply.Notice; notice != nil && notice.Failed {
			r.Typed = a.form
		}
		if a.unsure {
			shown.series = a.showing.series
		}
	}
	page, err := c.call(handler, r)
	if err != nil {
		page = c.failedPage(r, err)
	}
	page.Notice = cmp.Or(notice, page.Notice)
	if page.Location == "" {
		c.render(w, sent, page, shown)
		return
	}
	to := page.Location
	if page.Notice != nil {
		to = c.answers.once(press{showing: newShowing(), form: r.Typed}, func(a *answer) { a.reply = page }).address()
	}
	http.Redirect(w, sent, to, http.StatusSeeOther)
}

// frame is what stands around every page. One with no Stage has no navigation.
type frame struct {
	Reply
	Stage, Section, Operator string
	Local                    bool
	Tabs                     []Tab
	Showing                  showing
	Content                  template.HTML
}

func (c *Console) render(w http.ResponseWriter, r *http.Request, page Reply, shown showing) {
	section, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	c.write(w, frame{Reply: page, Stage: c.Stage, Section: "/" + section, Operator: c.Operator, Local: c.isLocal(), Tabs: c.tabs(), Showing: shown})
}

func (c *Console) write(w http.ResponseWriter, f frame) {
	var content, whole bytes.Buffer
	err := c.templates.ExecuteTemplate(&content, f.Template, f.Data)
	f.Content = template.HTML(f.Showing.stamp(content.String())) // escaped by the line above
	if err = cmp.Or(err, c.templates.ExecuteTemplate(&whole, "frame.html", f)); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(f.Status, http.StatusOK))
	_, _ = whole.WriteTo(w) // it fails only if the browser has gone
}
