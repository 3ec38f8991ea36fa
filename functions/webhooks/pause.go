package webhooks

import (
	"context"

	"orderflow/flow/inbox"
	"orderflow/flow/store"
)

// pauseIfEmpty keeps the service's pause in step with its endpoints.
func (r *registry) pauseIfEmpty(ctx context.Context, tx *store.Tx) error {
	if r.Paused = new(len(r.Endpoints) == 0); *r.Paused {
		return inbox.Pause(ctx, tx)
	}
	return inbox.Resume(ctx, tx, r.Endpoints[0].CreatedAt)
}

// mendPause pauses a new stage, and follows a registry that an earlier release has changed.
// It has its chance after each deploy, since a new relay sends its first events even in a pause.
func mendPause(ctx context.Context, table *store.Table, seen *registry) error {
	if seen != nil && seen.Paused != nil && *seen.Paused == (len(seen.Endpoints) == 0) {
		return nil
	}
	return table.Run(ctx, func(ctx context.Context, tx *store.Tx) error {
		return changeRegistry(ctx, tx, func(*registry) error { return nil })
	})
}
