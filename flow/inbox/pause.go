package inbox

import (
	"context"
	"time"

	"orderflow/flow/store"
	"orderflow/internal/runtime/layout"
)

// Pause says that a service which is declared Pausable has no use for any event, past or to come, until [Resume].
// Events then cost it nothing, and the audit expects none of them to be handled. A few may still arrive.
func Pause(ctx context.Context, tx *store.Tx) error {
	return store.Update(ctx, tx, layout.PauseKey, func(p *layout.Pause) error {
		*p = layout.Pause{Paused: true}
		return nil
	})
}

// Resume ends a pause, if there is one. The service is then owed every event from a time on, which is usually tx.Now().
// Any that passed it by before the commit are sent by the healer.
func Resume(ctx context.Context, tx *store.Tx, since time.Time) error {
	return store.Update(ctx, tx, layout.PauseKey, func(p *layout.Pause) error {
		if p.Paused {
			*p = layout.Pause{Since: since}
		}
		return nil
	})
}
