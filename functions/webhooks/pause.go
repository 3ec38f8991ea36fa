package webhooks

import (
	"context"
	"sync/atomic"

	"orderflow/flow/inbox"
	"orderflow/flow/store"
)

func (r *registry) pauseIfEmpty(ctx context.Context, tx *store.Tx) error {
	if len(r.Endpoints) == 0 {
		return inbox.Pause(ctx, tx)
	}
	return inbox.Resume(ctx, tx, r.Endpoints[0].CreatedAt)
}

// pauseCheck pauses a new stage, and follows a registry that an earlier release has changed. Once in a process
// is enough: the routes keep the two in step, and a deploy's new relay sends its first events even in a pause.
type pauseCheck struct{ done atomic.Bool }

func (c *pauseCheck) once(ctx context.Context, table *store.Table) error {
	if c.done.Swap(true) {
		return nil
	}
	err := table.Run(ctx, func(ctx context.Context, tx *store.Tx) error {
		return store.Update(ctx, tx, registryKeys()[0], func(r *registry) error { return r.pauseIfEmpty(ctx, tx) })
	})
	c.done.Store(err == nil)
	return err
}
