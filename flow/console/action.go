package console

import (
	"crypto/rand"
	"errors"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"orderflow/flow/stage"
)

// showing is one showing of a page. Each of its forms carries it, which tells a second press from a second wish.
type showing struct {
	// series is shared with the showings that carry on from this one: its question, or its form after an error.
	series string
	// id is random, or on a question the ID of that answer.
	id string
}

const showingField = "_showing"

func newShowing() showing { return showing{rand.Text(), rand.Text()} }

// parseShowing makes a new one if the text names none, as in a request from a program.
func parseShowing(text string) showing {
	if series, id, named := strings.Cut(text, "."); named {
		return showing{series, id}
	}
	return newShowing()
}

func (s showing) String() string { return s.series + "." + s.id }

// postForm cannot match a user's text, in which a template has escaped every "<" and ">".
var postForm = regexp.MustCompile(`(?i)<form\b[^>]*\smethod=["']?post\b[^>]*>`)

// stamp marks every form of a page, so that no template can forget to.
func (s showing) stamp(page string) string {
	field := `<input type="hidden" name="` + showingField + `" value="` + template.HTMLEscapeString(s.String()) + `">`
	return postForm.ReplaceAllStringFunc(page, func(tag string) string { return tag + field })
}

// press is a form as it was sent.
type press struct {
	showing      showing
	from, action string // the addresses of its page and of its handler
	form         url.Values
	confirmed    bool
}

func (p press) id() string  { return digest(p.showing.String(), p.action, p.form.Encode()) }
func (p press) key() string { return digest(p.showing.series, p.action, p.form.Encode()) }

// pressOf reads a request's form. For the yes to a question, it puts the form that led to the question in its place.
func (c *Console) pressOf(r *http.Request) (press, error) {
	const inMemory = 32 << 20
	err := r.ParseForm()
	if err == nil {
		if err = r.ParseMultipartForm(inMemory); errors.Is(err, http.ErrNotMultipart) {
			err = nil
		}
	}
	p := press{showing: parseShowing(r.PostForm.Get(showingField)), from: "/", action: r.URL.RequestURI(), form: r.PostForm}
	p.form.Del(showingField)
	if page, unreadable := url.Parse(r.Referer()); unreadable == nil && page.Host == r.Host {
		takeParams(page)
		p.from = "/" + strings.TrimLeft(page.RequestURI(), "/")
	}
	if asked := c.answers.find(p.showing.id); asked != nil && asked.action == p.action {
		p = asked.yes()
		r.PostForm, r.Form = maps.Clone(p.form), r.URL.Query()
		maps.Copy(r.Form, p.form)
	}
	if err != nil {
		return p, stage.Misuse("the form could not be read: %v", err)
	}
	return p, nil
}

// act runs an action once, and always answers with a redirect.
func (c *Console) act(w http.ResponseWriter, r *http.Request, action Handler) {
	p, err := c.pressOf(r)
	a := c.answers.once(p, func(a *answer) {
		if err == nil {
			a.reply, err = c.call(action, Request{Request: r, Confirmed: p.confirmed, Key: p.key()})
		}
		if err != nil {
			why := c.explain(err)
			a.reply, a.unsure = Reply{Notice: why.notice()}, why.unsure()
		}
	})
	http.Redirect(w, r, a.address(), http.StatusSeeOther)
}
