package orders

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/event"
	"orderflow/flow/personal"
	"orderflow/flow/store"
	"orderflow/shop/contact"
)

// privacy exports and erases customers.
type privacy Deps

const (
	// mailPatience is how long an address is kept for a mail that is parked or missing.
	mailPatience = 24 * time.Hour
	// A mail usually follows its event at once, so it is worth a short wait, which spares a tick's minute.
	mailPause     = 400 * time.Millisecond
	mailPauses    = 5
	refundsAtOnce = 40
)

// step is how far one transaction took an order.
type step int

const (
	orderBare step = iota
	orderInUse
	mailOwed
	moreToErase
)

// atRest reports whether the order has ended, and is owed no refund.
func (o *order) atRest() bool {
	return o.Status.final() && o.Run.Settled && o.ReservedMinor == o.RefundedMinor
}

// history is an order, with what was stored of it up to a moment after its row was read.
// A transaction depends on that row, which any new refund or event changes.
type history struct {
	order   *order
	refunds []*refund
	story   []event.Envelope
}

// readHistory reads only the row of an order that is forgotten.
func readHistory(ctx context.Context, tx *store.Tx, id string) (h history, err error) {
	if err := tx.Prefetch(ctx, orderKey(id), contact.Key(id)); err != nil {
		return h, err
	}
	if h.order, err = existing(store.Get[order](ctx, tx, orderKey(id))); err != nil || h.order.Forgotten {
		return h, err
	}
	var reads errgroup.Group
	reads.Go(func() (err error) {
		h.refunds, err = store.All[refund](ctx, tx.Table(), refundsOf(id))
		return err
	})
	reads.Go(func() (err error) {
		h.story, err = personal.Story(ctx, tx.Table(), id)
		return err
	})
	err = reads.Wait()
	return h, err
}

// eraseOrder erases an order at its customer's request. It reports false if the details are still needed.
func (p privacy) eraseOrder(ctx context.Context, table *store.Table, id string) (bool, error) {
	for pauses := 0; ; {
		reached, err := store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (step, error) {
			h, err := readHistory(ctx, tx, id)
			if err != nil || h.order.Forgotten {
				return orderBare, err
			}
			return p.eraseSome(ctx, tx, h, true)
		})
		switch {
		case err != nil:
			return false, err
		case reached == mailOwed && pauses < mailPauses:
			pauses++
			time.Sleep(mailPause)
		case reached != moreToErase:
			return reached == orderBare, nil
		}
	}
}

func (p privacy) eraseSome(ctx context.Context, tx *store.Tx, h history, requested bool) (step, error) {
	o, id, refunds := h.order, h.order.ID, h.refunds
	if !o.atRest() || slices.ContainsFunc(refunds, func(r *refund) bool { return !r.Run.Settled }) {
		o.Awaited = o.Awaited || requested
		tx.Put(orderKey(id), o)
		return orderInUse, nil
	}
	if owed, err := p.owesMail(ctx, tx, h); err != nil || owed {
		return mailOwed, err
	}
	if done, err := eraseRefunds(ctx, tx, refunds); err != nil || !done {
		return moreToErase, err
	}
	if done, err := api.Forget(ctx, tx, id); err != nil || !done {
		return moreToErase, err
	}
	lookups, err := storedLookups(ctx, tx, o)
	if err != nil {
		return 0, err
	}
	for _, key := range append(lookups, contact.Key(id)) {
		tx.Delete(key)
	}
	o.erase(requested)
	save(ctx, tx, o)
	return orderBare, nil
}

func (o *order) erase(requested bool) {
	o.DeliveryAddress, o.PostalCode, o.Location, o.Name, o.Phone, o.Note, o.LineNotes = "", "", nil, "", "", "", nil
	o.Fingerprint, o.PaymentMethod = "", ""
	o.Erased, o.Forgotten, o.Awaited = true, requested, false
	o.announce(events.OrderErased{Order: o.summary(), Requested: requested})
}

// erase removes what people typed, and reports whether there was any. A refund that nobody asked for has a code for its reason.
func (r *refund) erase() (changed bool) {
	if changed = r.Fingerprint != ""; changed {
		r.Reason, r.Fingerprint = "", ""
	}
	for outcome, given := range r.Resolutions {
		changed, given.Note = changed || given.Note != "", ""
		r.Resolutions[outcome] = given
	}
	return changed
}

func (r *refund) erased() bool { return r.Reason == "" }

func eraseRefunds(ctx context.Context, tx *store.Tx, refunds []*refund) (done bool, err error) {
	refunds = slices.DeleteFunc(refunds, func(r *refund) bool { return !r.erase() })
	for _, r := range refunds[:min(len(refunds), refundsAtOnce)] {
		err := store.Update(ctx, tx, refundKey(r.OrderID, r.ID), func(stored *refund) error {
			stored.erase()
			return nil
		})
		if err != nil {
			return false, err
		}
	}
	return len(refunds) <= refundsAtOnce, nil
}

// owesMail reports whether notifications may still need the order's contact.
func (p privacy) owesMail(ctx context.Context, tx *store.Tx, h history) (bool, error) {
	to, err := store.Get[contact.Contact](ctx, tx, contact.Key(h.order.ID))
	if to == nil || p.Notifications == nil {
		return false, err
	}
	for _, e := range h.story {
		if !slices.Contains(contact.Mailed, e.Type) || tx.Now().Sub(e.Time) > mailPatience {
			continue
		}
		if sent, err := personal.Handled(ctx, p.Notifications, e.ID); !sent {
			return true, err
		}
	}
	return false, nil
}
