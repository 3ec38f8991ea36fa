package consumer

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/internal/runtime/private"
)

// leaseTime outlasts the invocation that holds it, and ends before its message comes back.
const leaseTime = FunctionTimeout + 5*time.Second

var errEdited = errors.New("the event was edited while it was being handled")

// claim is one delivery's dealings with one marker, from before a call until after it.
type claim struct {
	key     store.Key
	attempt int
	holder  string

	// From the transaction before the call.
	opened *store.Tx
	edit   string
	leased bool
}

func newClaim(key store.Key, attempt int) claim {
	return claim{key: key, attempt: attempt, holder: rand.Text()}
}

// open updates the marker, which is usually absent, and notes what it found for close.
func (c *claim) open(ctx context.Context, tx *store.Tx, change func(*Marker) error) error {
	store.Inside(private.Key{}, tx.Table()).AssumeNew(tx, c.key)
	return updateMarker(ctx, tx, c.key, func(marker *Marker) error {
		c.opened, c.edit, c.leased = tx, marker.Edit, false
		return change(marker)
	})
}

func (c *claim) lease(tx *store.Tx, marker *Marker) error {
	// The holder can be this claim, when the reply to its first try was lost.
	if marker.Leased(tx.Now()) && marker.Lease.Holder != c.holder {
		return inbox.ErrLeased
	}
	marker.State, marker.At, marker.Lease = Pending, tx.Now(), &Lease{c.holder, tx.Now().Add(leaseTime)}
	c.leased = true
	return nil
}

// close updates the marker, which is usually as open left it.
func (c *claim) close(ctx context.Context, tx *store.Tx, change func(*Marker) error) error {
	if c.leased {
		tx.Follows(c.opened)
	} else {
		store.Inside(private.Key{}, tx.Table()).AssumeNew(tx, c.key)
	}
	return updateMarker(ctx, tx, c.key, change)
}

// finish marks the event done, in one commit with what record does, which may be nil.
// An operator may have acted meanwhile, if no lease held them off. An edit is still to be handled, but a discard came too late.
func (c *claim) finish(record store.Handler) store.Handler {
	return func(ctx context.Context, tx *store.Tx) error {
		return c.close(ctx, tx, func(marker *Marker) error {
			switch {
			case marker.State == Done:
				return nil
			case marker.Edit != c.edit && marker.State != Discarded && !c.leased:
				return errEdited
			}
			if marker.finish(tx.Now(), c.attempt); record == nil {
				return nil
			}
			return record(ctx, tx)
		})
	}
}

// release gives the lease back, for the next attempt.
func (c *claim) release(ctx context.Context, tx *store.Tx) error {
	return c.close(ctx, tx, func(marker *Marker) error {
		if marker.Lease != nil && marker.Lease.Holder == c.holder {
			marker.Lease = nil
		}
		return nil
	})
}
