package store

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"orderflow/internal/runtime/goroutine"
)

// Handler is work inside a transaction. It may run many times, and takes effect at most once for each Run.
type Handler func(context.Context, *Tx) error

// Run commits what handler does, running it again with jitter while it loses races or is throttled.
// If handler returns an error, nothing is stored. The package's documentation has the whole contract.
func (t *Table) Run(ctx context.Context, handler Handler) error {
	return t.run(ctx, rereading(handler), true)
}

// Do is Run for a handler with a result.
func Do[R any](ctx context.Context, table *Table, handler func(context.Context, *Tx) (R, error)) (result R, err error) {
	err = table.Run(ctx, func(ctx context.Context, tx *Tx) (err error) {
		result, err = handler(ctx, tx)
		return err
	})
	return result, err
}

func (t *Table) run(ctx context.Context, handler Handler, assume bool) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		tx, err := t.prepare(ctx, handler, assume, nil)
		if assume = false; tx == nil {
			return struct{}{}, err
		}
		if err != nil {
			return struct{}{}, backoff.Permanent(err)
		}
		if err = tx.commit(ctx); err != nil && !errors.Is(err, ErrContended) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, patience()...)
	if stop, ok := errors.AsType[*backoff.PermanentError](err); ok {
		return stop.Err
	}
	return err
}

// prepare runs handler up to the commit. It returns no Tx, and ErrContended, if the handler must run again.
func (t *Table) prepare(ctx context.Context, handler Handler, assume bool, reads *gathering) (*Tx, error) {
	tx, err := t.attempt(ctx, handler, assume, reads)
	if tx.await != nil {
		if err := tx.await(); err != nil {
			return tx, err
		}
	}
	if err == nil && tx.changed() {
		return tx, nil
	}
	// No commit will test the reads that this outcome rests on.
	switch doubt := tx.recheck(ctx); {
	case errors.Is(doubt, ErrContended):
		return nil, doubt
	case doubt != nil:
		return tx, doubt
	}
	return tx, err
}

// attempt runs handler, and at once again if its own reads prove an assumption wrong.
func (t *Table) attempt(ctx context.Context, handler Handler, assume bool, reads *gathering) (*Tx, error) {
	goroutine.GrowStack()
	if reads != nil {
		defer reads.leave()
	}
	for fetched := map[Key]item{}; ; {
		tx := t.begin(assume)
		tx.fetched, tx.gathering = fetched, reads
		if err := tx.execute(ctx, handler); !tx.misassumed() {
			return tx, err
		}
	}
}

func (t *Table) begin(assume bool) *Tx {
	return &Tx{table: t, now: t.Now(), rows: map[Key]*row{}, fetched: map[Key]item{}, assume: assume}
}

// patience starts at about one round trip, and gives up in time for a request to be answered.
func patience() []backoff.RetryOption {
	return []backoff.RetryOption{
		backoff.WithBackOff(&backoff.ExponentialBackOff{
			InitialInterval:     5 * time.Millisecond,
			RandomizationFactor: 1,
			Multiplier:          2,
			MaxInterval:         400 * time.Millisecond,
		}),
		backoff.WithMaxElapsedTime(8 * time.Second),
	}
}
