package orders

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/flow/timer"
	"orderflow/shop"
	"orderflow/shop/period"
)

// erasureTimer drives a customer's erasure, a stint at a time.
const erasureTimer timer.Timer[shop.CustomerRef] = "erasure"

const (
	stintTime     = 3 * time.Second
	ordersInPage  = 16
	ordersAtOnce  = 8
	maxWaitingFor = 10
)

// erasure is a customer's row. It passes over their orders until a pass finds nothing left. There are at least two,
// since an index can miss an order for the moment in which that moves.
type erasure struct {
	shop.Erasure
	Finished int      `json:"finished,omitempty"` // how many have
	Revision int      `json:"revision"`           // so that of two stints that overlap, one counts
	Open     []string `json:"open,omitempty"`     // when it was asked for; the index may not have them yet
	Passes   int      `json:"passes,omitempty"`
	Pass     pass     `json:"pass"`
}

type pass struct {
	Cursor  string   `json:"cursor,omitempty"`
	Found   bool     `json:"found,omitempty"`
	Waiting []string `json:"waiting,omitempty"`
}

func erasureKey(customerID string) store.Key { return store.NewKey("erasure", customerID) }

func continueErasure(ctx context.Context, tx *store.Tx, customerID string, at time.Time) {
	erasureTimer.Set(ctx, tx, deriveID("era", customerID), at, shop.CustomerRef{CustomerID: customerID})
}

type customerPath struct {
	CustomerID string `path:"customer_id" maxLength:"255" example:"cus-200"`
}

func deleteCustomer(ctx context.Context, tx *store.Tx, in *customerPath) (shop.Erasure, error) {
	caller := auth.Caller(ctx)
	if !caller.Reads(in.CustomerID) {
		return shop.Erasure{}, api.NotFound("customer")
	}
	if caller.Subject != in.CustomerID {
		if mistaken, err := isAddress(ctx, tx.Table(), in.CustomerID); err != nil {
			return shop.Erasure{}, err
		} else if mistaken {
			return shop.Erasure{}, api.Invalid("customer_id", "invalid_request", notAnID)
		}
	}
	return requestErasure(ctx, tx, in.CustomerID)
}

func eraseForOperator(ctx context.Context, tx *store.Tx, in shop.CustomerRef) (shop.Erasure, error) {
	if mistaken, err := isAddress(ctx, tx.Table(), in.CustomerID); err != nil {
		return shop.Erasure{}, err
	} else if mistaken || in.CustomerID == "" {
		return shop.Erasure{}, fault.Permanent("that " + notAnID)
	}
	return requestErasure(ctx, tx, in.CustomerID)
}

const notAnID = "is no customer's ID. To find the ID for a mail address, use GET /orders?email="

// isAddress catches a mail address that was given for an ID. It would erase nobody, and enter the log for good.
func isAddress(ctx context.Context, table *store.Table, id string) (bool, error) {
	if !strings.Contains(id, "@") {
		return false, nil
	}
	page, err := store.List(ctx, table, ordersOf(id), store.Paging{Limit: 1}, func(*order) (none, bool) { return none{}, true })
	return len(page.Items) == 0, err
}

func ordersOf(customerID string) store.Query {
	return narrowest(shop.Search{CustomerID: customerID}, statuses, period.Period{})
}

// requestErasure widens one that is under way to the orders placed since.
func requestErasure(ctx context.Context, tx *store.Tx, customerID string) (shop.Erasure, error) {
	open, err := openOrdersOf(customerID).IDs(ctx, tx)
	if err != nil {
		return shop.Erasure{}, err
	}
	asked := shop.Erasure{CustomerID: customerID, RequestedAt: tx.Now(), WaitingFor: open[:min(len(open), maxWaitingFor)]}
	continueErasure(ctx, tx, customerID, tx.Now())
	return asked, store.Update(ctx, tx, erasureKey(customerID), func(e *erasure) error {
		*e = erasure{Erasure: asked, Finished: e.Finished, Revision: e.Revision + 1, Open: open}
		return nil
	})
}

func readErasure(ctx context.Context, table *store.Table, in shop.CustomerRef) (shop.Erasure, error) {
	e, err := store.Read[erasure](ctx, table, erasureKey(in.CustomerID))
	if e == nil {
		return shop.Erasure{}, err
	}
	return e.Erasure, nil
}

// stint takes an erasure on for a few seconds, and sets its timer for the rest.
func (p privacy) stint(ctx context.Context, table *store.Table, in shop.CustomerRef) error {
	key := erasureKey(in.CustomerID)
	e, err := store.Read[erasure](ctx, table, key)
	if e == nil || !e.ErasedAt.IsZero() {
		return err
	}
	var wait time.Duration
	done := false
	for ends := time.Now().Add(stintTime); !done && wait == 0 && time.Now().Before(ends); {
		if err := p.erasePage(ctx, table, e); err != nil {
			return err
		}
		if e.Pass.Cursor != "" {
			continue
		}
		e.Passes, e.WaitingFor = e.Passes+1, e.Pass.Waiting
		if len(e.WaitingFor) > 0 { // an order that comes to rest does not wait for this
			wait = min(max(table.Now().Sub(e.RequestedAt)/10, time.Second), time.Hour)
		}
		done, e.Pass = !e.Pass.Found && e.Passes > 1, pass{}
	}
	if done {
		if err := p.Users.Delete(ctx, e.CustomerID); err != nil {
			return err
		}
	}
	return table.Run(ctx, func(ctx context.Context, tx *store.Tx) error {
		stored, err := store.Get[erasure](ctx, tx, key)
		if err != nil || stored.Revision != e.Revision {
			return err
		}
		*stored = *e
		if stored.Revision++; done {
			stored.Finished, stored.ErasedAt, stored.Open = e.Finished+1, tx.Now(), nil
			tx.Publish(ctx, key, events.CustomerErased{CustomerID: e.CustomerID, Erasure: stored.Finished})
		} else {
			continueErasure(ctx, tx, e.CustomerID, tx.Now().Add(wait))
		}
		tx.Put(key, stored)
		return nil
	})
}

// erasePage erases what it can of the next few orders, and moves the pass on.
func (p privacy) erasePage(ctx context.Context, table *store.Table, e *erasure) error {
	due := func(o *order) (string, bool) { return o.ID, !o.Forgotten && !o.PlacedAt.After(e.RequestedAt) }
	page, err := store.List(ctx, table, ordersOf(e.CustomerID), store.Paging{Limit: ordersInPage, Cursor: e.Pass.Cursor}, due)
	if err != nil {
		return err
	}
	ids := page.Items
	if len(e.Open) > 0 { // each is met once here: by the next pass the index has it
		few := min(len(e.Open), ordersInPage)
		ids, e.Open = slices.Compact(slices.Sorted(slices.Values(append(ids, e.Open[:few]...)))), e.Open[few:]
	}
	erased := make([]bool, len(ids))
	var work errgroup.Group
	work.SetLimit(ordersAtOnce)
	for i, id := range ids {
		work.Go(func() (err error) {
			erased[i], err = p.eraseOrder(ctx, table, id)
			return err
		})
	}
	if err := work.Wait(); err != nil {
		return err
	}
	for i, id := range ids {
		if !erased[i] && len(e.Pass.Waiting) < maxWaitingFor && !slices.Contains(e.Pass.Waiting, id) {
			e.Pass.Waiting = append(e.Pass.Waiting, id)
		}
	}
	e.Pass.Cursor, e.Pass.Found = page.NextCursor, e.Pass.Found || len(ids) > 0
	return nil
}
