package store

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"orderflow/flow/event"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

// Inside is for the library's own packages, which alone have the key.
func Inside(_ private.Key, table *Table) *inside { return &table.in } //nolint:revive // hidden on purpose

type inside struct {
	Client    *dynamodb.Client
	Name      string
	Service   string           // the source of its events
	Publishes []event.Event    // the only kinds that its outbox takes
	Private   []string         // the types of the events that it sends to itself
	Indexes   []string         // that its rows are listed in, beside the ledger
	Never     Uses             // what it refuses
	Clock     func() time.Time // nil means time.Now
	Engine    any              // a func() stepfunctions.Engine that a test lends to its sagas; nil means the deployed one

	table *Table
	model *model // nil unless the service is a read model
}

// Skim returns the table for Read and ReadAll at half the price, with rows that may be a moment old. It is not for transactions.
func (in *inside) Skim() *Table {
	view := &Table{in: *in, gate: in.table.gate, skims: true}
	view.in.table = view
	return view
}

// Walk yields every hit of a query, to the last page, holding one page of each partition at a time.
// A page size of zero means 1,000.
func (in *inside) Walk(ctx context.Context, q Query, pageSize int) iter.Seq2[layout.Hit, error] {
	return func(yield func(layout.Hit, error) bool) {
		for hit, err := range in.table.walk(ctx, q, cmp.Or(pageSize, maxRoundHits)) {
			if !yield(layout.Hit{Key: hit.Key, Sort: hit.Sort}, err) {
				return
			}
		}
	}
}

// RunBatch has the effect of Run for each handler, in its own context, and returns each one's error.
func (in *inside) RunBatch(ctx context.Context, contexts []context.Context, handlers []Handler) []error {
	jobs := make([]job, len(handlers))
	for i := range jobs {
		jobs[i] = job{contexts[i], handlers[i]}
	}
	return in.table.runBatch(ctx, jobs)
}

// Stamp is the first half of Publish, and Log the second.
func (*inside) Stamp(ctx context.Context, tx *Tx, subject Key, fact event.Event) event.Envelope {
	return tx.stamp(ctx, subject, fact)
}

// Log adds a finished envelope to a transaction's outbox.
func (*inside) Log(tx *Tx, envelope event.Envelope) { tx.log(envelope) }

// Await holds back a transaction's commit until wait returns, so that its reads overlap with other work.
// An error from wait is the transaction's.
func (*inside) Await(tx *Tx, wait func() error) { tx.await = wait }

// NeedsNoTransaction reports whether, but for one row, a commit would be a plain write or none at all.
func (*inside) NeedsNoTransaction(tx *Tx, but Key) bool {
	others := 0
	for key, r := range tx.rows {
		if key == but {
			continue
		}
		if others++; others > 1 || !r.guarded || len(r.adds) > 0 || r.written && r.value == nil {
			return false
		}
	}
	return tx.table.gate == nil
}

// Drop is Delete for one of the library's rows, which a service's Never does not speak of.
func (*inside) Drop(tx *Tx, key Key) { tx.drop(key) }

// Fail fails a transaction, as a misuse of it does, unless err is nil.
func (*inside) Fail(tx *Tx, err error) { tx.fail(err) }
