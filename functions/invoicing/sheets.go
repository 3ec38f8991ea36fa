package invoicing

import (
	"cmp"
	"fmt"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"orderflow/events"
	"orderflow/shop/documents"
	"orderflow/shop/money"
)

// sheets are not made with html/template, whose calls by name make the linker keep every method of the SDK's clients.
// That adds 6 MB to the function, and 2 ms to its cold start.
func (a *account) sheets() g.Group {
	all := a.documents()
	invoice := sheet{all[0]}
	sheets := g.Group{h.Article(h.H1(g.Textf("Invoice %d", invoice.Number)), invoice.parties(), invoice.items(a.Invoice.Lines), invoice.taxes())}
	for _, d := range all[1:] {
		note := sheet{d}
		sheets = append(sheets, h.Article(h.ID(fmt.Sprint("credit-note-", note.Number)), h.H1(g.Textf("Credit note %d", note.Number)), note.parties(), note.taxes()))
	}
	return sheets
}

type sheet struct{ documents.Document }

func (s sheet) parties() g.Node {
	line := func(text string) g.Node { return g.If(text != "", h.Span(h.Dir("auto"), g.Text(text))) }
	fact := func(name, value string) g.Node { return g.Group{h.Dt(g.Text(name)), h.Dd(g.Text(value))} }
	return h.Header(
		h.Address(
			h.Strong(h.Dir("auto"), g.Text(s.Seller.Name)), line(s.Seller.LegalName), line(s.Seller.Address),
			g.If(s.Seller.TaxID != "", h.Span(g.Text("Tax ID "), isolated(s.Seller.TaxID))),
		),
		h.Dl(
			fact("Date", cmp.Or(s.IssuedOn, s.IssuedAt.UTC().Format("2006-01-02 15:04 UTC"))),
			g.If(s.InvoiceNumber != 0, fact("Corrects", fmt.Sprint("Invoice ", s.InvoiceNumber))),
			fact("Order", s.OrderID), fact("Currency", s.Currency),
		),
	)
}

func (s sheet) items(lines []InvoiceLine) g.Node {
	rows := g.Map(lines, func(line InvoiceLine) g.Node {
		item, qty, price := g.Group{isolated(line.Name)}, "", ""
		for _, option := range line.Options {
			item = append(item, h.Small(g.If(option.Qty > 1, g.Textf("%d × ", option.Qty)), isolated(option.Name)))
		}
		if line.DishID != "" {
			qty, price = fmt.Sprint(line.Qty), s.money(line.PriceMinor)
		}
		return h.Tr(h.Td(item), cells(qty, price, s.money(line.AmountMinor)))
	})
	return grid([]string{"Item", "Quantity", "Price", "Amount"}, rows, "Total", "", "", s.money(s.TotalMinor))
}

func (s sheet) taxes() g.Node {
	rows := g.Map(s.Taxes, func(t events.Tax) g.Node {
		return h.Tr(cells(strconv.FormatFloat(t.Rate, 'f', -1, 64)+"%", s.money(t.NetMinor), s.money(t.TaxMinor), s.money(t.NetMinor+t.TaxMinor)))
	})
	if s.TipMinor != 0 {
		rows = append(rows, h.Tr(cells("Tip, which bears no tax", "", "", s.money(s.TipMinor))))
	}
	total := "Total"
	if s.RefundID != "" {
		total = "Total refunded"
	}
	return grid([]string{"Tax rate", "Net", "Tax", "Gross"}, rows, total, "", s.money(s.TaxMinor), s.money(s.TotalMinor))
}

func (s sheet) money(minor int64) string { return money.Format(minor, s.Currency) }

func grid(headings []string, rows g.Group, total ...string) g.Node {
	return h.Table(
		h.THead(h.Tr(g.Map(headings, func(heading string) g.Node { return h.Th(g.Text(heading)) }))),
		h.TBody(rows, h.Tr(h.Class("total"), cells(total...))),
	)
}

func cells(texts ...string) g.Node {
	return g.Map(texts, func(text string) g.Node { return h.Td(g.Text(text)) })
}

// isolated keeps a name that reads from right to left from reordering what is around it.
func isolated(name string) g.Node { return g.El("bdi", g.Text(name)) }
