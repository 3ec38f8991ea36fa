package sandbox

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/events"
	"orderflow/flow/store"
	"orderflow/functions/payments/provider"
)

// Disputes implements provider.Provider.
func (p *Provider) Disputes(ctx context.Context, c provider.Charge) ([]events.Dispute, error) {
	charge, err := store.Read[Charge](ctx, p.Table, chargeKey(c))
	if charge == nil {
		return nil, err
	}
	return charge.Disputes, nil
}

// Survey returns every charge of each order, so it shows one that was charged twice.
func (p *Provider) Survey(ctx context.Context, charges []provider.Charge) ([]provider.Record, error) {
	found, seen := make([][]provider.Record, len(charges)), map[string]bool{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i, c := range charges {
		if !seen[c.OrderID] {
			seen[c.OrderID] = true
			group.Go(func() error {
				rows, err := store.All[surveyed](ctx, p.Table, store.Query{Partitions: []string{Key(c.OrderID).PK}})
				found[i] = records(c.OrderID, rows)
				return err
			})
		}
	}
	err := group.Wait()
	return slices.Concat(found...), err
}

// Pace never waits: the sandbox has no limit.
func (*Provider) Pace(context.Context, int) error { return nil }

// surveyed is the row of a charge or of a refund, so that one query brings an order's whole statement.
type surveyed struct {
	Charge
	ChargeID      string `json:"charge_id"` // only a refund has one
	FailureReason string `json:"failure_reason"`
}

func records(orderID string, rows []*surveyed) (all []provider.Record) {
	for _, c := range rows {
		if c.ChargeID != "" {
			continue
		}
		record := provider.Record{
			Intent: provider.Intent{ID: c.ID, Status: c.Status, CapturedMinor: c.CapturedMinor}, OrderID: orderID, Disputed: len(c.Disputes) > 0,
		}
		for _, r := range rows {
			if r.ChargeID == c.ID && r.FailureReason == "" {
				record.RefundedMinor += r.AmountMinor
			}
		}
		all = append(all, record)
	}
	return all
}

// entry is the sandbox's record of something that was done in its dashboard.
type entry struct {
	OrderID  string         `json:"order_id"`
	ChargeID string         `json:"charge_id"`
	Topic    provider.Topic `json:"topic"`
	At       time.Time      `json:"at"`
}

const changeKind = "change"

var changesKey = store.NewKey("sandbox-dashboard")

func (c *entry) notice() provider.Notice {
	return provider.Notice{OrderID: c.OrderID, IntentID: c.ChargeID, Topic: c.Topic, Captured: c.Topic == provider.OfIntent}
}

// Changes lists what was done in the dashboard: nothing else happens to a charge unasked.
func (p *Provider) Changes(ctx context.Context, since, until time.Time, cursor string) ([]provider.Notice, string, error) {
	newestFirst, past := store.Children(changesKey, changeKind), false
	newestFirst.Descending = true
	page, err := store.List(ctx, p.Table, newestFirst, store.Paging{Limit: 100, Cursor: cursor}, func(c *entry) (provider.Notice, bool) {
		past = c.At.Before(since)
		return c.notice(), !past && c.At.Before(until)
	})
	if past {
		return page.Items, "", err
	}
	return page.Items, page.NextCursor, err
}
