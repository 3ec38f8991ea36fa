package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// A first run may skip a read whose answer is likely, and leave the commit to test it. If the answer was another,
// the handler runs again with a real read, so the outcome is the same either way.

// AssumeNew saves the read of a row that is usually absent.
func (*inside) AssumeNew(tx *Tx, key Key) { tx.assumeNew(key) }

// AssumeKinds is AssumeNew for each row of some kinds that the transaction goes on to Get.
func (*inside) AssumeKinds(tx *Tx, kinds []string) { tx.newKinds = kinds }

func (tx *Tx) assumeNew(key Key) {
	if tx.mayAssume(key) {
		r := tx.touch(key)
		r.guarded, r.assumed = true, true
	}
}

func (tx *Tx) mayAssume(key Key) bool {
	_, fetched := tx.fetched[key]
	return tx.assume && !fetched && tx.known(key) == nil
}

// Follows saves reading again the rows that an earlier transaction read or stored: Get takes them to be as it left them.
// If one has changed since, the commit fails and the handler runs again, so the outcome is the same either way.
// Earlier is the Tx that its handler was last given, in a Run that has returned nil. Nil changes nothing.
func (tx *Tx) Follows(earlier *Tx) { tx.earlier = earlier }

func (tx *Tx) assumeUnchanged(key Key) {
	if tx.earlier == nil {
		return
	}
	left := tx.earlier.rows[key]
	// A write has no revision if it was laid under a later one of its batch, and a sum has no value.
	if left == nil || len(left.adds) > 0 || !left.guarded || left.written && left.storedAs == "" || !tx.mayAssume(key) {
		return
	}
	r := tx.touch(key)
	r.guarded, r.assumed, r.value, r.sequence = true, true, left.value, left.sequence
	if r.existed = left.value != nil || left.sequence > 0; r.existed {
		r.revision = cmp.Or(left.storedAs, left.revision)
	}
}

// ReadAlong has a row fetched by the transaction's next read, if it makes one.
func (*inside) ReadAlong(tx *Tx, key Key) { tx.along = append(tx.along, key) }

// rereading makes a handler that runs again fetch, with its first read, every row that its last run needed.
func rereading(handler Handler) Handler {
	var last *Tx
	return func(ctx context.Context, tx *Tx) error {
		if last != nil && !tx.assume {
			tx.along = slices.AppendSeq(tx.along, maps.Keys(last.fetched))
			for key, r := range last.rows {
				if r.assumed || r.unread != nil {
					tx.along = append(tx.along, key)
				}
			}
		}
		last = tx
		return handler(ctx, tx)
	}
}

// Unguard makes a Peek of the Get that took a row to be absent. A read then tests that, and not the commit,
// which may so be a plain write or none at all.
func (*inside) Unguard(ctx context.Context, tx *Tx, key Key) error {
	if r := tx.rows[key]; r.existed || r.changed() {
		return nil
	}
	err := tx.Prefetch(ctx, key)
	if err == nil && tx.fetched[key] == nil {
		delete(tx.rows, key)
	}
	return err
}

// misassumed reports whether a read has already shown an assumption to be wrong.
func (tx *Tx) misassumed() bool {
	for key, stored := range tx.fetched {
		if r := tx.rows[key]; r != nil && r.assumed && (r.existed != (stored != nil) || r.revision != textOf(stored[attrRevision])) {
			return true
		}
	}
	return false
}
