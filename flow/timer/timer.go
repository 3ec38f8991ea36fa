// Package timer is work that a transaction puts off until a given time.
//
// A timer fires once, within about a minute of its time, and only if the transaction that set it committed.
// Its handler is retried, parked and audited as a subscription's is.
package timer

import (
	"context"
	"time"

	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/internal/runtime/clock"
)

// Timer names the timers that share a handler and a type of payload. Each of them has an ID.
//
//	const holdExpiry timer.Timer[Hold] = "hold-expiry"
//
// The payload is stored as JSON until the timer fires or is cancelled. The ID is logged for good, so it holds no
// personal data. A timer shows in the timeline of its ID, or of its payload's CorrelationID if it has that method.
type Timer[P any] string

// Set sets the timer with an ID. If there is one, this moves it and replaces its payload. A time that has passed
// fires just after the commit. It takes one of the transaction's rows, or then two, and no read.
func (t Timer[P]) Set(ctx context.Context, tx *store.Tx, id string, at time.Time, payload P) {
	clock.SetTimer(ctx, tx, string(t), id, at, payload)
}

// Cancel cancels the timer with an ID, if there is one. Once the transaction has committed, it never fires.
func (t Timer[P]) Cancel(tx *store.Tx, id string) { clock.CancelTimer(tx, string(t), id) }

// On declares a handler whose writes and events commit exactly once. It may set its own timer again.
// Reads gives, from the timer's ID, rows that the handler will read, so that they take no round trip of their own.
func (t Timer[P]) On(handler func(context.Context, *store.Tx, P) error, reads ...func(id string) store.Key) service.Work {
	return clock.Timer(string(t), handler, reads)
}

// Effect declares a handler that calls another system. As with inbox.Effect, only a crash just after the call
// can repeat it. A cancel does not stop an attempt that has begun.
func (t Timer[P]) Effect(handler func(context.Context, *store.Table, P) error) service.Work {
	return clock.TimerEffect(string(t), handler)
}

// Repeatable declares a handler whose writes and call are safe to repeat, as with inbox.Repeatable. A cancel does not
// stop an attempt that has begun, but does stop its Record, which is also where it may set its own timer again.
// Reads is as for [Timer.On].
func (t Timer[P]) Repeatable(handler func(context.Context, *store.Tx, P) (inbox.FollowUp, error), reads ...func(id string) store.Key) service.Work {
	return clock.TimerRepeatable(string(t), handler, reads)
}
