package pages

import (
	"context"
	"time"

	"orderflow/flow/console"
	"orderflow/flow/stage"

	"golang.org/x/sync/errgroup"

	"orderflow/shop"
	"orderflow/shop/desk"
)

var periods = []console.Choice[period]{
	{Key: "hour", Label: "Hour", Value: period{name: "hour", bars: 60, step: time.Minute, layout: "15:04"}},
	{Key: "day", Label: "Day", Value: period{name: "day", bars: 48, step: 30 * time.Minute, layout: "Mon 15:04"}},
	{Key: "week", Label: "Week", Value: period{name: "week", bars: 42, step: 4 * time.Hour, layout: "Mon 2, 15:04"}},
}

type overviewPage struct {
	Periods []console.Choice[period]
	Period  console.Choice[period]
	Sales   *sales
	Depth   stage.Depth
	Intake  desk.Intake
	Orders  orderList
	Local   bool
}

func overview(ctx context.Context, r console.Request) (console.Reply, error) {
	page := overviewPage{Periods: periods, Period: console.Choose(periods, r.Field("period")), Local: r.Stage.Local()}
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) {
		page.Sales, err = readSales(ctx, r.Stage, page.Period.Value)
		return err
	})
	reads.Go(func() (err error) {
		page.Depth, err = r.Stage.Depth(ctx)
		return err
	})
	reads.Go(func() (err error) {
		page.Intake, err = desk.GetIntake(ctx, r.Stage)
		return err
	})
	reads.Go(func() error {
		found, err := desk.FindOrders(ctx, r.Stage, shop.Search{Limit: 6})
		page.Orders.Items = found.Items
		return err
	})
	answer := console.Reply{Title: "Overview", Template: "sales.html", Data: &page}
	if page.Local {
		answer.Refresh = r.Pace() // on a stage, reading the period's log again and again would cost too much
	}
	return answer, reads.Wait()
}
