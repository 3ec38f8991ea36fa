package fraud

import (
	"context"
	"slices"
	"time"

	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
)

var subscriptions = []inbox.Subscription{
	inbox.On(func(ctx context.Context, tx *store.Tx, e events.OrderPlaced) error {
		return watch(ctx, tx, rule{"order_burst", orderThreshold.Int(), window.Duration()}, e.CustomerID, e.OrderID)
	}).Creates("slot"), // most customers have ordered nothing else lately
	inbox.On(func(ctx context.Context, tx *store.Tx, e events.PaymentDeclined) error {
		return watch(ctx, tx, rule{"decline_burst", declineThreshold.Int(), window.Duration()}, e.CustomerID, e.OrderID)
	}).Creates("slot"),
	inbox.On(erase),
}

// commitsWithin is far more than an invocation lasts, or than two clocks differ.
const commitsWithin = time.Minute

// watch counts an order towards a rule. A burst raises a flag, or joins the flag of one that it continues.
func watch(ctx context.Context, tx *store.Tx, r rule, customerID, orderID string) error {
	seen := &sighting{OrderID: orderID, At: inbox.Envelope(ctx).Time.UTC()}
	var keys [3]store.Key
	var slots [3]slot
	for i, start := range r.slotsAround(seen.At) {
		keys[i] = store.NewKey("slot", customerID, r.name, r.window.String(), store.Time(start))
		if !seen.At.After(tx.Now()) && start.After(tx.Now().Add(commitsWithin)) {
			break // the slot is empty until then, and what enters it later will see this sighting
		}
		stored, err := store.Get[slot](ctx, tx, keys[i])
		if err != nil {
			return err
		}
		if stored != nil {
			slots[i] = *stored
		}
	}

	burst, flagged := r.observe(&slots, seen)
	var err error
	if len(burst) > 0 { // only a burst pays for reading whether its customer was erased
		var c *customer
		if c, err = store.Get[customer](ctx, tx, customerKey(customerID)); c != nil && c.Erasure > 0 {
			if !seen.At.After(c.ErasedAt) {
				return nil
			}
			slots[1].Sightings = slices.DeleteFunc(slots[1].Sightings, func(s *sighting) bool { return s == seen })
			err = c.forget(ctx, tx, customerID, &slots)
			burst, flagged = r.observe(&slots, seen)
		}
	}
	switch {
	case err != nil:
	case len(burst) == 0:
	case flagged == 0:
		err = raise(ctx, tx, r, customerID, burst)
	default:
		err = store.Update(ctx, tx, flagKey(customerID, flagged), func(f *flag) error {
			f.cover(burst)
			return nil
		})
	}
	for i, key := range keys {
		if len(slots[i].Sightings) > 0 {
			tx.Put(key, slots[i])
		}
	}
	return err
}

func raise(ctx context.Context, tx *store.Tx, r rule, customerID string, burst []*sighting) error {
	return store.Update(ctx, tx, customerKey(customerID), func(c *customer) error {
		c.Flags++
		f := &flag{CustomerID: customerID, Number: c.Flags, Rule: r.name}
		f.cover(burst)
		tx.Put(flagKey(customerID, f.Number), f)
		tx.Publish(ctx, customerKey(customerID), events.CustomerFlagged{CustomerID: customerID, Rule: r.name, OrderIDs: f.orderIDs()})
		return nil
	})
}
