package orders

import (
	"cmp"
	"context"
	"time"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/shop/contact"
)

type placeInput struct {
	api.RequiredKey
	Body checkout
}

// place takes two round trips, for one dish or fifty, with a promotion or without: one read and one commit.
func place(ctx context.Context, tx *store.Tx, in *placeInput) (orderView, error) {
	caller := auth.Caller(ctx)
	id := deriveID("ord", caller.Subject, in.Key)
	lines, err := in.Body.lines()
	if in.Body.DeliveryAddress == "" && in.Body.Fulfilment != events.ByPickup {
		err = api.Invalid("delivery_address", "invalid_request", "is needed, unless fulfilment is pickup")
	}
	if err != nil {
		o, unread := store.Get[order](ctx, tx, orderKey(id))
		if o != nil && o.Erased { // its key returns it, whatever the body
			return o.viewFor(caller), nil
		}
		return orderView{}, cmp.Or(unread, err)
	}
	if err := tx.Prefetch(ctx, append(in.Body.keys(caller.Subject, lines), orderKey(id))...); err != nil {
		return orderView{}, err
	}

	fingerprint := in.Body.fingerprint(lines)
	o, err := store.Get[order](ctx, tx, orderKey(id))
	switch {
	case err != nil:
		return orderView{}, err
	case o != nil && !o.Erased && o.Fingerprint != fingerprint:
		return orderView{}, api.ErrKeyReused
	case o != nil:
		return o.viewFor(caller), nil
	}
	offer, err := in.Body.offer(ctx, tx, lines)
	if err != nil {
		return orderView{}, err
	}
	o = offer.order(in.Body.Basket, lines)
	o.ID, o.CustomerID, o.PlacedAt, o.Fingerprint, o.PaymentMethod = id, caller.Subject, tx.Now(), fingerprint, in.Body.PaymentMethod
	o.announce(events.OrderPlaced{Order: o.summary(), Items: o.Items, DeliveryFeeMinor: o.DeliveryFeeMinor, Prices: o.Prices, Logistics: o.Logistics})
	if err := admit(ctx, tx, o); err != nil {
		return orderView{}, err
	}
	if err := redeem(ctx, tx, o); err != nil {
		return orderView{}, err
	}
	if caller.Email != "" {
		tx.Put(contact.Key(id), contact.Contact{Email: caller.Email})
	}
	o.putLookups(tx, o.lookups(caller.Email))
	save(ctx, tx, o)
	return o.viewFor(caller), nil
}

// order copies all that the order will ever need of the restaurant, its menu and the promotion.
func (f *offer) order(b Basket, lines []line) *order {
	r := f.restaurant
	o := &order{
		RestaurantID: r.RestaurantID, Currency: r.Currency, Seller: r.Seller, TimeZone: r.TimeZone, AcceptWithinSeconds: r.AcceptWithinSeconds,
		Items: f.Items, DeliveryFeeMinor: f.DeliveryFeeMinor, TipMinor: f.TipMinor, TotalMinor: f.TotalMinor, Prices: f.Prices, Promotion: f.promotion.use(),
		Fulfilment: cmp.Or(b.Fulfilment, events.ByDelivery), ScheduledFor: b.ScheduledFor.UTC().Truncate(time.Millisecond), Logistics: f.logistics,
		DeliveryAddress: b.DeliveryAddress, PostalCode: b.PostalCode, Location: b.Location, Name: b.Name, Phone: b.Phone, Note: b.Note,
		Status: awaitingPayment, CookFrom: f.cookFrom,
	}
	for i, l := range lines {
		if l.note == "" {
			continue
		}
		if o.LineNotes == nil {
			o.LineNotes = map[string]string{}
		}
		o.LineNotes[o.Items[i].LineID] = l.note
	}
	return o
}
