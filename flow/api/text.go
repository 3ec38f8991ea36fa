package api

import (
	"crypto/sha256"
	"encoding/base64"
	"mime"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"orderflow/flow/fault"
)

// MaxTextBytes is the largest [Text] that a route may answer with. It leaves room in the 6 MB of a function's reply.
const MaxTextBytes = 4 << 20

// Text is a reply that is not JSON, such as a page or a CSV, of the type that its route's [Op] names in TextType.
// A browser runs no script in it, and loads nothing for it.
type Text struct {
	Body     []byte // in UTF-8
	Filename string // if set, a browser saves it under this name
	Style    string // all that stands in a page's one <style> element; a browser applies no other style
}

// TextOr is the reply of a route that answers with Text if that is set, and otherwise with JSON.
type TextOr[T any] struct {
	Text *Text
	JSON T
}

// textual is the reply of a route with a TextType.
type textual interface {
	choose() (text *Text, value any)
	jsonType() reflect.Type // nil if it is always text
}

func (t Text) choose() (*Text, any)      { return &t, nil }
func (Text) jsonType() reflect.Type      { return nil }
func (t TextOr[T]) choose() (*Text, any) { return t.Text, t.JSON }
func (TextOr[T]) jsonType() reflect.Type { return reflect.TypeFor[T]() }

// wire is a success as huma writes it, with a body that is already encoded.
type wire struct {
	Location    string `header:"Location" hidden:"true"`
	ContentType string `header:"Content-Type" hidden:"true"`
	Disposition string `header:"Content-Disposition" hidden:"true"`
	Policy      string `header:"Content-Security-Policy" hidden:"true"`
	Body        []byte
}

func (r *reply) wire(status int) *wire {
	switch {
	case r.text != nil:
		return r.text
	case status == http.StatusNoContent:
		return &wire{Location: r.Location, ContentType: jsonType}
	}
	return &wire{Location: r.Location, ContentType: jsonType, Body: append(r.Body, '\n')}
}

func (o Op) textReply(text *Text) (*reply, error) {
	switch {
	case o.TextType == "" || !o.readsOnly(): // a repeat under an Idempotency-Key would get no text
		return nil, fault.Permanent("%s answers with text, so it needs a TextType, and must be a GET or have ReadsOnly", o.Route)
	case len(text.Body) > MaxTextBytes:
		return nil, fault.Permanent("%s answers with %d bytes of text, and may with %d", o.Route, len(text.Body), MaxTextBytes)
	}
	w := &wire{ContentType: o.TextType + "; charset=utf-8", Body: text.Body, Policy: "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"}
	if text.Style != "" {
		sum := sha256.Sum256([]byte(text.Style))
		w.Policy += "; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	if text.Filename != "" {
		w.Disposition = mime.FormatMediaType("attachment", map[string]string{"filename": text.Filename})
	}
	return &reply{text: w}, nil
}

// contentOf describes the bodies that a route can succeed with.
func contentOf[Out any](op Op, schemas huma.Registry, hint string) map[string]*huma.MediaType {
	content, asJSON := map[string]*huma.MediaType{}, reflect.TypeFor[Out]()
	if op.TextType != "" {
		content[op.TextType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	if asJSON.Kind() == reflect.Pointer {
		asJSON = asJSON.Elem()
	}
	if out, ok := reflect.TypeAssert[textual](reflect.Zero(asJSON)); ok {
		asJSON = out.jsonType()
	}
	if asJSON != nil {
		content[jsonType] = &huma.MediaType{Schema: schemas.Schema(asJSON, true, hint)}
	}
	return content
}
