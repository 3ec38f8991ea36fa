package pages

import (
	"cmp"
	"context"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"orderflow/flow/console"
	"orderflow/flow/stage"
	"orderflow/shop"
	"orderflow/shop/client"
	"orderflow/shop/desk"
	"orderflow/shop/documents"
)

// trail is an order, and the search that led to it. Each of the order's pages passes that on.
type trail struct{ ID, Search string }

func trailOf(r console.Request) trail {
	return trail{shop.ID(r.PathValue("order_id")), r.URL.Query().Get("search")}
}

// To is the address of one of the order's pages, such as "/refund".
func (t trail) To(page string) string {
	address := "/orders/" + url.PathEscape(t.ID) + page
	if t.Search != "" {
		address += "?search=" + url.QueryEscape(t.Search)
	}
	return address
}

// Back is the address of the search.
func (t trail) Back() string {
	return (&url.URL{Path: "/orders", RawQuery: t.Search}).String()
}

func actOf(r console.Request) shop.Act { return shop.Act{OrderID: trailOf(r).ID, Operator: r.Operator} }

// described is an order as support sees it.
type described struct {
	desk.Description
	Trail trail
}

func describe(ctx context.Context, on *stage.Stage, t trail) (described, error) {
	if err := console.CheckIDs(t.ID); err != nil {
		return described{}, err
	}
	d, err := desk.Describe(ctx, on, t.ID)
	if client.Status(err) == http.StatusNotFound {
		err = stage.ErrUnknownID
	}
	slices.SortStableFunc(d.Refunds, func(a, b desk.Refund) int { return a.RequestedAt.Compare(b.RequestedAt) })
	return described{d, t}, err
}

// NameOf is that of the dish on one of the order's lines.
func (d described) NameOf(lineID string) string {
	for _, item := range d.Items {
		if item.LineID == lineID {
			return cmp.Or(item.Name, item.DishID)
		}
	}
	return lineID
}

type orderPage struct {
	described
	Waterfall     console.Waterfall
	Documents     []documents.Document
	InvoiceUnread error
	Local         bool
}

// order stays live after the order has ended, since someone else may yet refund it.
func order(ctx context.Context, r console.Request) (console.Reply, error) {
	t, page := trailOf(r), orderPage{Local: r.Stage.Local()}
	var unfound, untold error
	var reads sync.WaitGroup
	reads.Go(func() { page.described, unfound = describe(ctx, r.Stage, t) })
	reads.Go(func() { page.Waterfall, untold = r.Waterfall(ctx, r.PathValue("order_id")) })
	reads.Go(func() {
		sheets, err := desk.ReadInvoice(ctx, r.Stage, t.ID)
		page.Documents, page.InvoiceUnread = sheets.Documents, err
	})
	reads.Wait()
	if untold == nil && errors.Is(unfound, stage.ErrUnknownID) { // it is the story of a service that the application has added
		return console.Reply{Location: console.TimelineAddress(r.PathValue("order_id"))}, nil
	}
	return console.Reply{Title: "Order " + t.ID, Template: "order.html", Data: page, Refresh: r.Pace()}, cmp.Or(untold, unfound)
}

// details is not live, since each reading is logged.
func details(ctx context.Context, r console.Request) (console.Reply, error) {
	if err := console.CheckIDs(trailOf(r).ID); err != nil {
		return console.Reply{}, err
	}
	read, err := desk.ReadDetails(ctx, r.Stage, actOf(r))
	return console.Reply{Title: "Personal details", Template: "details.html", Data: struct {
		desk.Details
		Trail trail
	}{read, trailOf(r)}}, err
}

func invoice(ctx context.Context, r console.Request) (console.Reply, error) {
	if err := console.CheckIDs(trailOf(r).ID); err != nil {
		return console.Reply{}, err
	}
	sheets, err := desk.ReadInvoice(ctx, r.Stage, trailOf(r).ID)
	return console.Reply{Title: "Invoice", Template: "invoice.html", Data: struct {
		Sheets template.HTML // invoicing's own template has escaped it
		Trail  trail
	}{template.HTML(sheets.HTML), trailOf(r)}}, err
}
