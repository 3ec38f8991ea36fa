package orders

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"strings"

	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/shop"
)

const (
	byCustomer   = "customer"
	byRestaurant = "restaurant"
	byPhase      = "phase"
	refundKind   = "refund"
)

func orderKey(id string) store.Key { return store.NewKey("order", id) }

func refundKey(orderID, id string) store.Key { return orderKey(orderID).Child(refundKind, id) }

func refundsOf(orderID string) store.Query { return store.Children(orderKey(orderID), refundKind) }

func (o *order) Entries() []store.Entry {
	placed := store.Join(store.Time(o.PlacedAt), o.ID)
	return append(o.Run.Entries(shop.Fulfilment, o.ID, o.ID),
		store.Entry{Index: byCustomer, Partition: store.Join(o.CustomerID, o.Status.phase()), Sort: placed},
		store.Entry{Index: byRestaurant, Partition: store.Join(o.RestaurantID, o.Status.phase()), Sort: placed},
		store.Entry{Index: byPhase, Partition: store.FewShards.Of(o.Status.phase(), o.ID), Sort: placed},
	)
}

func (r *refund) Entries() []store.Entry { return r.Run.Entries(shop.Refund, r.OrderID, r.ID) }

// save stores an order with the refunds and events that its rules noted. The transaction has read its row.
func save(ctx context.Context, tx *store.Tx, o *order) {
	o.noteDue(tx.Now())
	for _, r := range o.newRefunds {
		r.RequestedAt, r.Run.Due = tx.Now(), tx.Now()
		if o.Erased {
			r.erase()
		}
		tx.Put(refundKey(o.ID, r.ID), r)
	}
	if o.Awaited && o.atRest() {
		o.Awaited = false
		continueErasure(ctx, tx, o.CustomerID, tx.Now())
	}
	tx.Put(orderKey(o.ID), o)
	for _, fact := range o.news {
		tx.Publish(ctx, orderKey(o.ID), fact)
	}
}

// change applies a rule to a stored order, and frees its customer's place if that ends it.
func change(ctx context.Context, tx *store.Tx, id string, rule func(*order)) (*order, error) {
	o, ended, err := applyRule(ctx, tx, id, rule)
	if ended && err == nil {
		err = o.freePlace(ctx, tx)
	}
	return o, err
}

// applyRule is where every order ends.
func applyRule(ctx context.Context, tx *store.Tx, id string, rule func(*order)) (o *order, ended bool, err error) {
	if o, err = existing(store.Get[order](ctx, tx, orderKey(id))); err != nil {
		return nil, false, err
	}
	was := o.Status
	rule(o)
	if err = bookLearned(ctx, tx, o); err != nil {
		return nil, false, err
	}
	keepCookTimer(ctx, tx, was, o)
	save(ctx, tx, o)
	if was.final() || !o.Status.final() {
		return o, false, nil
	}
	expireIfSwept(ctx, tx, o)
	if o.Status == cancelled {
		err = unredeem(ctx, tx, o)
	}
	return o, true, err
}

func (o *order) freePlace(ctx context.Context, tx *store.Tx) error {
	return openOrdersOf(o.CustomerID).Free(ctx, tx, o.ID)
}

// errUnknown is permanent: an order or refund is stored before any event or step can name it.
var errUnknown = fault.Permanent("no such order or refund")

func existing[T any](row *T, err error) (*T, error) {
	if err == nil && row == nil {
		err = errUnknown
	}
	return row, err
}

// deriveID gives the same ID for the same parts, so that a repeated request is one request.
func deriveID(prefix string, parts ...string) string { return prefix + "-" + digest(parts...) }

// digest is 130 bits, in letters and digits that are safe anywhere.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(store.Join(parts...)))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:26])
}

// commit is change in a transaction of its own. The rule must be safe to repeat, as all of an order's are.
func commit(ctx context.Context, table *store.Table, id string, rule func(*order)) (*order, error) {
	return store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*order, error) {
		tx.Repeatable()
		return change(ctx, tx, id, rule)
	})
}

// commitRefund applies a rule that is safe to repeat to a refund, in a transaction of its own.
func commitRefund(ctx context.Context, table *store.Table, orderID, id string, rule func(*refund)) (*refund, error) {
	return store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*refund, error) {
		tx.Repeatable()
		r, err := existing(store.Get[refund](ctx, tx, refundKey(orderID, id)))
		if err != nil {
			return nil, err
		}
		rule(r)
		tx.Put(refundKey(orderID, id), r)
		return r, nil
	})
}
