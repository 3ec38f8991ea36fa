package invoicing

import (
	"bytes"
	"context"
	_ "embed"
	"html/template"
	"strconv"
	"sync"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/shop/documents"
	"orderflow/shop/money"
)

var (
	//go:embed print.html
	printHTML string
	//go:embed print.css
	printCSS string
)

var printTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("invoice").Funcs(template.FuncMap{
		"money":   money.Format,
		"sum":     func(a, b int64) int64 { return a + b },
		"percent": func(rate float64) string { return strconv.FormatFloat(rate, 'f', -1, 64) + "%" },
	}).Parse(printHTML))
})

// printed is a page with a sheet for the invoice, and one for each of its credit notes.
func (a *account) printed() (*api.Text, error) {
	page, err := a.print("invoice")
	return &api.Text{Body: page, Style: printCSS}, err
}

// readSheets returns no documents for an order that has no invoice.
func readSheets(ctx context.Context, table *store.Table, in events.OrderRef) (documents.Sheets, error) {
	a, err := store.Read[account](ctx, table, accountKey(in.OrderID))
	if a == nil || a.Invoice == nil {
		return documents.Sheets{}, err
	}
	a.Invoice.complete()
	sheets, err := a.print("sheets")
	return documents.Sheets{Documents: a.documents(), HTML: string(sheets)}, err
}

func (a *account) print(name string) ([]byte, error) {
	var page bytes.Buffer
	all := a.documents()
	err := printTemplate().ExecuteTemplate(&page, name, struct {
		Invoice     documents.Document
		Lines       []InvoiceLine
		CreditNotes []documents.Document
		Style       template.CSS
	}{all[0], a.Invoice.Lines, all[1:], template.CSS(printCSS)})
	if err != nil {
		return nil, fault.Permanent("print the invoice: %w", err)
	}
	return page.Bytes(), nil
}
