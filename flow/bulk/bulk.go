// Package bulk is work over more rows than one transaction, or one invocation, can take.
//
// Any transaction can start a job: a route's, a subscription's, a timer's, a schedule's or a step's. The job then
// pages through a query in the background, with a transaction for each few rows. Its place commits with their
// effects, so it goes on where it stopped, and each row's effect happens once.
package bulk

import (
	"context"

	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/internal/runtime/clock"
)

// Job names the jobs that share their handlers, a type of payload P and a type of row T. Each of them has an ID.
//
//	const closeFloor bulk.Job[Floor, Booking] = "close-floor"
//
// The payload is stored as JSON until the job ends. The ID is kept for good, so it holds no personal data.
type Job[P, T any] string

// Start starts a job if the transaction commits. An ID is good for one job: starting it again does nothing, so that
// a step may be repeated. For work that recurs, put the period in the ID. A job whose query has an index waits
// [store.IndexLag] before it begins, so that it meets every row that was stored before.
func (j Job[P, T]) Start(ctx context.Context, tx *store.Tx, id string, payload P) error {
	return clock.StartJob(ctx, tx, string(j), id, payload)
}

// Finished reports whether the job with an ID has ended.
func (j Job[P, T]) Finished(ctx context.Context, tx *store.Tx, id string) (bool, error) {
	return clock.JobFinished(ctx, tx, string(j), id)
}

// Each declares the job: the query that a payload stands for, the handler of each row, and what follows the last,
// which may be nil. The handler gets the row as store.Get reads it, and stores a change with Put.
// An error holds the job at that row, and is retried or parked as a subscription's is.
func (j Job[P, T]) Each(
	query func(P) store.Query,
	handler func(ctx context.Context, tx *store.Tx, payload P, key store.Key, row *T) error,
	then func(context.Context, *store.Tx, P) error,
) service.Work {
	return clock.Job(string(j), query, handler, then)
}
