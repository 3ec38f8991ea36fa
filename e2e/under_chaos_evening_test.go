package e2e

import (
	"context"
	"fmt"
	"time"

	"orderflow/events"
	"orderflow/shop/client"
)

// A chaos run's kitchens take a minute to cook, and so are asked two minutes before the food is wanted.
const (
	askedBefore = 2 * time.Minute
	soon        = askedBefore + 20*time.Second
)

func (c *cast) awaitScheduled(ctx context.Context) error {
	return c.until(ctx, func(o client.Order) bool { return o.Status == client.Scheduled })
}

// awaitTimeToCook fails if the kitchen is asked early.
func (c *cast) awaitTimeToCook(ctx context.Context) error {
	due := c.placed.ScheduledFor.Add(-askedBefore)
	err := c.until(ctx, func(o client.Order) bool { return o.Status == client.AwaitingRestaurant })
	if err == nil && time.Now().Before(due) {
		err = fmt.Errorf("the kitchen was asked before %s", due)
	}
	return err
}

func (c *cast) awaitConfirmed(ctx context.Context) error {
	err := c.until(ctx, func(o client.Order) bool { return o.Status == client.Confirmed })
	c.Confirmed = err == nil
	return err
}

// atTheCounter ends a pickup. Its food is spent whether or not the customer came.
func atTheCounter(action client.TicketAction) act {
	return func(c *cast, ctx context.Context) error {
		if _, err := c.staff.AwaitTicket(ctx, c.Restaurant, c.ID, client.Confirmed, "READY"); err != nil {
			return err
		}
		_, err := c.staff.ActOnTicket(ctx, c.Restaurant, c.ID, action)
		c.Confirmed, c.PickedUp = true, err == nil
		return err
	}
}

// runOutOfDrink has the kitchen refund a portion of the second line, twice with one key.
func (c *cast) runOutOfDrink(ctx context.Context) (err error) {
	c.Refunds = append(c.Refunds, c.Bill.ReturnPortion(1))
	for i := 0; i < 2 && err == nil; i++ {
		_, err = c.staff.RefundLines(ctx, "line", c.ID, "ran out", events.Portions{LineID: c.placed.Items[1].LineID, Qty: 1})
	}
	return err
}

// idle has another courier claim the job and never come, until it opens again.
func (c *cast) idle(ctx context.Context) error {
	if _, err := c.idler.AwaitJob(ctx, c.ID); err != nil {
		return err
	}
	if _, err := c.idler.ActOnJob(ctx, c.ID, client.Claim); err != nil {
		return err
	}
	_, err := c.admin.AwaitJob(ctx, c.ID, "OPEN")
	return err
}

func (c *cast) findNobody(ctx context.Context) error {
	_, err := c.courier.FailJob(ctx, c.ID, events.FailCustomerAbsent)
	return err
}
