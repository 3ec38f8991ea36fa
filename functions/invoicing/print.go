package invoicing

import (
	"bytes"
	"context"
	_ "embed"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/store"
	"orderflow/shop/documents"
)

//go:embed print.css
var printCSS string

// printed is a page with a sheet for the invoice, and one for each of its credit notes.
func (a *account) printed() (*api.Text, error) {
	var page bytes.Buffer
	err := h.Doctype(h.HTML(h.Lang("en"),
		h.Head(
			h.Meta(h.Charset("utf-8")),
			// A page that is saved, or shown from a blob, has lost the reply's stricter policy.
			h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content("script-src 'none'; object-src 'none'; base-uri 'none'")),
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.TitleEl(g.Textf("Invoice %d, %s", a.Invoice.Number, a.Invoice.Seller.Name)),
			h.StyleEl(g.Raw(printCSS)),
		),
		h.Body(a.sheets()),
	)).Render(&page)
	return &api.Text{Body: page.Bytes(), Style: printCSS}, err
}

// readSheets returns no documents for an order that has no invoice.
func readSheets(ctx context.Context, table *store.Table, in events.OrderRef) (documents.Sheets, error) {
	a, err := store.Read[account](ctx, table, accountKey(in.OrderID))
	if a == nil || a.Invoice == nil {
		return documents.Sheets{}, err
	}
	a.Invoice.complete()
	return documents.Sheets{Documents: a.documents(), HTML: a.sheets().String()}, nil
}
