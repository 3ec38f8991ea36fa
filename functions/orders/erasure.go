package orders

import (
	"context"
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
)

// erasureTimer drives a customer's erasure, a stint at a time.
const erasureTimer timer.Timer[shop.CustomerRef] = "erasure"

const (
	stintTime     = 3 * time.Second
	ordersAtOnce  = 8
	maxWaitingFor = 10
	// maxFollowed keeps the row within its size. It is more than a customer may have open.
	maxFollowed = 2000
)

// erasure is a customer's row. It passes over their orders until a pass finds nothing left.
type erasure struct {
	shop.Erasure
	Finished int  `json:"finished,omitempty"` // how many have
	Revision int  `json:"revision"`           // so that of two stints that overlap, one counts
	Pass     pass `json:"pass"`
}

type pass struct {
	walk
	Found   bool     `json:"found,omitempty"`
	Waiting []string `json:"waiting,omitempty"` // the next pass reads these by ID, since the index can lose one as it ends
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

// requestErasure widens one that is under way to the orders placed since.
func requestErasure(ctx context.Context, tx *store.Tx, customerID string) (shop.Erasure, error) {
	open, recent, err := openOrdersOf(customerID).IDs(ctx, tx)
	if err != nil {
		return shop.Erasure{}, err
	}
	asked := shop.Erasure{CustomerID: customerID, RequestedAt: tx.Now(), WaitingFor: open[:min(len(open), maxWaitingFor)]}
	continueErasure(ctx, tx, customerID, tx.Now())
	return asked, store.Update(ctx, tx, erasureKey(customerID), func(e *erasure) error {
		*e = erasure{Erasure: asked, Finished: e.Finished, Revision: e.Revision + 1, Pass: pass{walk: walk{Known: recent}}}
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
		if more, err := p.erasePage(ctx, table, e); err != nil {
			return err
		} else if more {
			continue
		}
		e.WaitingFor = e.Pass.Waiting[:min(len(e.Pass.Waiting), maxWaitingFor)]
		if len(e.WaitingFor) > 0 { // an order that comes to rest does not wait for this
			wait = min(max(table.Now().Sub(e.RequestedAt)/10, time.Second), time.Hour)
		}
		done, e.Pass = !e.Pass.Found, pass{walk: walk{Known: e.Pass.Waiting}}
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
			stored.Finished, stored.ErasedAt = e.Finished+1, tx.Now()
			tx.Publish(ctx, key, events.CustomerErased{CustomerID: e.CustomerID, Erasure: stored.Finished})
		} else {
			continueErasure(ctx, tx, e.CustomerID, tx.Now().Add(wait))
		}
		tx.Put(key, stored)
		return nil
	})
}

// erasePage erases what it can of the next few orders, and reports whether the pass has more.
func (p privacy) erasePage(ctx context.Context, table *store.Table, e *erasure) (bool, error) {
	due, more, err := e.Pass.next(ctx, table, e.CustomerID, func(o *order) bool { return !o.Forgotten && !o.PlacedAt.After(e.RequestedAt) })
	if err != nil {
		return false, err
	}
	erased := make([]bool, len(due))
	var work errgroup.Group
	work.SetLimit(ordersAtOnce)
	for i, o := range due {
		work.Go(func() (err error) {
			erased[i], err = p.eraseOrder(ctx, table, o.ID)
			return err
		})
	}
	if err := work.Wait(); err != nil {
		return false, err
	}
	for i, o := range due {
		if !erased[i] && len(e.Pass.Waiting) < maxFollowed {
			e.Pass.Waiting = append(e.Pass.Waiting, o.ID)
		}
	}
	e.Pass.Found = e.Pass.Found || len(due) > 0
	return more, nil
}
