package consumer

import (
	"context"
	"slices"

	"orderflow/flow/event"
	"orderflow/flow/fault"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/internal/runtime/contract"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

// owed is what a delivery has left to do after its first commit: one of these, or nothing.
type owed struct {
	effect     inbox.Call
	recipients map[string]inbox.Call
	followUp   inbox.FollowUp
}

// admitAll makes a batch's first commit. A read model does so by its gate as it was last read. A commit proves that
// this was right; any other outcome stands only if the gate has not moved.
func (c Consumer) admitAll(ctx context.Context, batch []*delivery) {
	for len(batch) > 0 {
		table, gate := store.Inside(private.Key{}, c.Table).Gated()
		runBatch(ctx, table, batch, func(d *delivery) store.Handler { return c.admit(d, gate) })
		batch = slices.DeleteFunc(slices.Clone(batch), func(d *delivery) bool { return d.Err == nil && !d.duplicate })
		if len(batch) == 0 {
			return
		}
		moved, err := store.Inside(private.Key{}, table).ReadGate(ctx)
		if err != nil {
			for _, d := range batch {
				d.Err = err
			}
		}
		if !moved {
			return
		}
	}
}

// admit is every delivery's first transaction. It alone decides, by the marker, whether and as what the event is handled.
func (c Consumer) admit(d *delivery, gate layout.Gate) store.Handler {
	in, key := store.Inside(private.Key{}, c.Table), d.claim.key
	return func(ctx context.Context, tx *store.Tx) error {
		d.owed = owed{}
		err := d.claim.open(ctx, tx, func(marker *Marker) error {
			if d.duplicate = marker.SettledIn(gate.Shadows()); d.duplicate {
				return nil
			}
			subscription, envelope, err := c.resolve(d, marker)
			if err != nil {
				return err
			}
			switch handler := subscription.Inside(private.Key{}); {
			case handler.Effect != nil:
				d.owed.effect = func(ctx context.Context) error { return handler.Effect(ctx, c.Table, envelope) }
				return d.claim.lease(tx, marker)
			case handler.Repeatable != nil:
				// An event that has failed before may be in an operator's hands, and a lease makes an edit or a discard wait.
				if marker.State != "" {
					if err := d.claim.lease(tx, marker); err != nil {
						return err
					}
				}
				in.ReadAlong(tx, key)
				d.owed.followUp, err = handler.Repeatable(ctx, tx, envelope)
				return err
			case handler.FanOut != nil:
				// Most events have no recipient, and their marker needs no read. A batch pays for one, to save a round trip.
				if !d.alone {
					in.ReadAlong(tx, key)
				}
				if d.owed.recipients, err = handler.FanOut(ctx, tx, envelope); len(d.owed.recipients) == 0 {
					marker.finish(tx.Now(), d.claim.attempt)
				}
				return err
			default:
				apart := handler.Idempotent && d.alone && marker.State == ""
				if apart {
					in.ReadAlong(tx, key)
				}
				in.AssumeKinds(tx, handler.Creates)
				if err = handler.Apply(ctx, tx, envelope); apart && in.NeedsNoTransaction(tx, key) {
					d.owed.followUp.Call = func(context.Context) error { return nil } // only the marker is left
					return err
				}
				marker.finish(tx.Now(), d.claim.attempt)
				marker.Generation, marker.Lapsed = gate.Generation, false
				return err
			}
		})
		if err != nil {
			return err
		}
		return in.Unguard(ctx, tx, key) // if it is not written until after the calls
	}
}

// resolve picks the envelope to handle, which is an operator's edit if there is one, and its subscription.
func (c Consumer) resolve(d *delivery, marker *Marker) (inbox.Subscription, event.Envelope, error) {
	envelope, err := d.envelope, d.unopened
	if marker.Edit != "" {
		envelope, err = contract.Parse([]byte(marker.Edit))
	}
	if err != nil {
		return inbox.Subscription{}, envelope, err
	}
	subscription, err := c.subscription(envelope)
	return subscription, envelope, err
}

func (c Consumer) subscription(envelope event.Envelope) (inbox.Subscription, error) {
	for _, subscription := range c.Subscriptions {
		if subscription.Event.Kind() == envelope.Kind() {
			return subscription, nil
		}
	}
	return inbox.Subscription{}, fault.Permanent("%s does not read version %d of %s", store.Inside(private.Key{}, c.Table).Service, envelope.SchemaVersion, envelope.Type)
}
