package pages

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/flow/auth"
	"orderflow/flow/console"
	"orderflow/flow/stage"
	"orderflow/shop"
	"orderflow/shop/client"
)

// The playground calls the public API, as any app would, with a token for each part that it plays.
var (
	playCustomer = auth.Identity{Subject: "cus-playground", Email: "playground@example.com"}
	playAdmin    = auth.Identity{Subject: "adm-playground", Groups: []string{auth.RoleAdmin}}
)

func as(r console.Request, identity auth.Identity) (client.Client, error) {
	token, err := r.Stage.Token(identity)
	return client.Client(r.Stage.API().As(token)), err
}

func playground(ctx context.Context, r console.Request) (console.Reply, error) {
	if id := r.Field("order"); id != "" {
		return follow(ctx, r, shop.ID(id))
	}
	return menu(ctx, r)
}

func followAddress(orderID string) string { return "/playground?order=" + url.QueryEscape(orderID) }

// followPage is one order, as each of its three people sees it. A part that does not exist yet is zero.
type followPage struct {
	described
	Waterfall console.Waterfall
	Ticket    client.Ticket
	Job       client.Job
	Mail      []stage.Mail
}

func follow(ctx context.Context, r console.Request, id string) (console.Reply, error) {
	var page followPage
	admin, err := as(r, playAdmin)
	if err != nil {
		return console.Reply{}, err
	}
	if page.described, err = describe(ctx, r.Stage, trail{ID: id}); err != nil {
		return console.Reply{}, err
	}
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) {
		page.Waterfall, err = r.Waterfall(ctx, id)
		return err
	})
	reads.Go(func() (err error) {
		page.Ticket, err = admin.Ticket(ctx, page.RestaurantID, id)
		return unlessAbsent(err)
	})
	reads.Go(func() (err error) {
		page.Job, err = admin.Job(ctx, id)
		return unlessAbsent(err)
	})
	reads.Go(func() (err error) {
		page.Mail, err = r.Stage.Mail(ctx, id)
		return err
	})
	err = reads.Wait()
	answer := console.Reply{Title: "Playground", Template: "follow.html", Data: &page, Refresh: r.Pace()}
	if !page.Final() || page.Waterfall.Moving {
		answer.Refresh = time.Second
	}
	return answer, err
}

func unlessAbsent(err error) error {
	if client.Status(err) == http.StatusNotFound {
		return nil
	}
	return err
}
