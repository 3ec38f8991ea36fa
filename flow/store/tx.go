package store

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"orderflow/flow/fault"
	"orderflow/internal/runtime/layout"
)

// Tx buffers writes and events, and commits them only if every row that it read, or found absent, is
// unchanged. Otherwise its handler runs again. The package's documentation has the contract. A Tx is for one goroutine.
type Tx struct {
	table      *Table
	now        time.Time
	rows       map[Key]*row
	fetched    map[Key]item
	base       *Tx        // earlier work of the same batch, whose writes this one sees
	assume     bool       // a read may be skipped, for the commit to test its likely answer
	earlier    *Tx        // whose rows are usually as it left them
	newKinds   []string   // of the rows that are usually absent
	along      []Key      // for the next read to fetch too
	gathering  *gathering // nil unless its reads are shared with a batch
	await      func() error
	repeatable bool
	err        error // the first misuse; it fails the commit
}

// row is what a Tx knows of one key, and wants of it.
type row struct {
	guarded  bool   // the commit depends on the row as read
	assumed  bool   // it was not read, but taken to be so
	existed  bool   // as read, if only as a sequence
	revision string // as read
	storedAs string // the revision that its commit gave it
	sequence int64
	value    item // without the store's attributes; nil if absent or deleted
	written  bool
	isEvent  bool
	unread   *unread // if it was written and never read
	adds     map[string]int64
	while    *Guard
}

// load takes what the table holds.
func (r *row) load(stored item) {
	r.existed, r.revision, r.sequence, r.value = stored != nil, textOf(stored[attrRevision]), numberOf(stored[attrSequence]), nil
	if !absent(stored) {
		r.value = maps.Clone(stored)
		for _, own := range [...]string{layout.AttrPK, layout.AttrSK, attrRevision, attrSequence} {
			delete(r.value, own)
		}
	}
}

// plusAdds is a value of the row, with this transaction's sums.
func (r *row) plusAdds(value item) item {
	if r == nil || len(r.adds) == 0 {
		return value
	}
	sum := item{}
	maps.Copy(sum, value)
	delete(sum, attrDeleted)
	for field, delta := range r.adds {
		sum[field] = number(numberOf(sum[field]) + delta)
	}
	return sum
}

func (r *row) changed() bool { return r.written || len(r.adds) > 0 }

// Now is the time of the transaction and of its events.
func (tx *Tx) Now() time.Time { return tx.now }

// Table is for reads that the commit need not depend on, such as lists.
func (tx *Tx) Table() *Table { return tx.table }

// Get returns a row, or nil if there is none, and makes the commit depend on that.
func Get[T any](ctx context.Context, tx *Tx, key Key) (*T, error) {
	tx.assumeUnchanged(key)
	if slices.Contains(tx.newKinds, key.kind()) {
		tx.assumeNew(key)
	}
	r := tx.known(key)
	if r == nil {
		if err := tx.Prefetch(ctx, key); err != nil {
			return nil, err
		}
		r = tx.touch(key)
		r.guarded = true
		r.load(tx.fetched[key])
	}
	return decode[T](r.plusAdds(r.value))
}

// Peek is Get without the guard, for where a value that is a moment old is right.
func Peek[T any](ctx context.Context, tx *Tx, key Key) (*T, error) {
	r := tx.rows[key]
	if r != nil && r.written {
		return decode[T](r.value)
	}
	if err := tx.Prefetch(ctx, key); err != nil {
		return nil, err
	}
	return decode[T](r.plusAdds(tx.fetched[key]))
}

// Update changes a row, starting from the zero value if there is none. It writes only if something changed.
func Update[T any](ctx context.Context, tx *Tx, key Key, change func(*T) error) error {
	value, err := Get[T](ctx, tx, key)
	if err != nil {
		return err
	}
	absent := value == nil
	if absent {
		value = new(T)
	}
	if err := change(value); err != nil {
		return err
	}
	if !absent || !reflect.ValueOf(value).Elem().IsZero() {
		tx.Put(key, value)
	}
	return nil
}

// Prefetch reads rows in one round trip, for the calls of Get and Peek that follow.
func (tx *Tx) Prefetch(ctx context.Context, keys ...Key) error {
	fetched := func(key Key) bool {
		_, fetched := tx.fetched[key]
		return fetched
	}
	if !slices.ContainsFunc(keys, func(key Key) bool { return !fetched(key) }) {
		return nil
	}
	fetch := tx.table.fetch
	if tx.gathering != nil {
		fetch = tx.gathering.fetch
	}
	items, err := fetch(ctx, slices.DeleteFunc(slices.Concat(keys, tx.along), fetched))
	maps.Copy(tx.fetched, items)
	return err
}

// Insert stores a row unless there is one, which it then returns. A new row takes no read.
func Insert[T any](ctx context.Context, tx *Tx, key Key, value *T) (existing *T, err error) {
	tx.assumeNew(key)
	if existing, err = Get[T](ctx, tx, key); existing == nil && err == nil {
		tx.Put(key, value)
	}
	return existing, err
}

// Repeatable says that the handler recognises its own work, so that running it again after its commit
// changes nothing. A commit of one row is then a plain write, at half the price of a transaction.
func (tx *Tx) Repeatable() { tx.repeatable = true }

// Put stores a struct as the row at key. Storing what was read costs nothing.
// A row that was not read is taken to be new: if it usually exists, Prefetch it to save a round trip.
func (tx *Tx) Put(key Key, value any) {
	it, err := encode(value)
	if err != nil {
		tx.fail(err)
		return
	}
	r, as := tx.toWrite(key), reflect.TypeOf(value)
	if r.unread != nil && !r.written {
		r.unread.as = as
	}
	r.set(tx.table.keepUnknown(r.value, it, as))
}

// Delete removes a row. If it has published, its sequence stays, for a later row at the same key.
func (tx *Tx) Delete(key Key) {
	if r := tx.known(key); r == nil || r.sequence == 0 { // or else keeping the sequence makes it a put
		tx.fail(tx.table.permit(Deletes))
	}
	tx.drop(key)
}

func (tx *Tx) drop(key Key) {
	r := tx.toWrite(key)
	if r.unread != nil {
		r.unread.as = nil
	}
	r.set(nil)
}

func (tx *Tx) toWrite(key Key) *row {
	r := tx.known(key)
	if r == nil {
		r = tx.touch(key)
		r.unread = &unread{}
	}
	return r
}

func (r *row) set(value item) {
	if !r.guarded || !sameItem(r.value, value) {
		r.value, r.written = value, true
	}
}

// Add adds to a number without reading it, making the row if need be.
func (tx *Tx) Add(key Key, field string, delta int64) {
	tx.fail(tx.table.permit(Adds))
	if reserved(field) {
		tx.fail(fault.Permanent("the name %s is the store's own", field))
	}
	if delta == 0 {
		return
	}
	r := tx.touch(key)
	if r.adds == nil {
		r.adds = map[string]int64{}
	}
	r.adds[field] += delta
}

// Guard is the text that a field of a row must hold.
type Guard struct{ Field, Value string }

// AddWhile is Add, on condition that the guard holds and the number does not fall below zero.
// Otherwise the handler runs again, and should Peek at the row to learn why.
func (tx *Tx) AddWhile(key Key, field string, delta int64, while Guard) {
	if delta != 0 {
		tx.Add(key, field, delta)
		tx.rows[key].while = &while
	}
}

// known returns the row if this transaction, or the one that it builds on, has read or written it.
func (tx *Tx) known(key Key) *row {
	if r := tx.rows[key]; r != nil && (r.guarded || r.written) {
		return r
	}
	if tx.base == nil || tx.base.rows[key] == nil {
		return nil
	}
	inherited := *tx.base.rows[key]
	if len(inherited.adds) > 0 || tx.rows[key] != nil {
		tx.fail(errCollision) // a sum that is not stored yet cannot be read
	}
	inherited.adds = nil
	if inherited.unread != nil {
		inherited.unread = new(*inherited.unread)
	}
	tx.rows[key] = &inherited
	return &inherited
}

func (tx *Tx) touch(key Key) *row {
	if tx.rows[key] == nil {
		tx.rows[key] = &row{}
	}
	return tx.rows[key]
}

func (tx *Tx) fail(err error) { tx.err = cmp.Or(tx.err, err) }

func (tx *Tx) changed() bool {
	for _, r := range tx.rows {
		if r.changed() {
			return true
		}
	}
	return false
}

// execute runs a handler, with its panics and misuses as errors.
func (tx *Tx) execute(ctx context.Context, handler Handler) (err error) {
	defer fault.Recover(&err)
	if err := cmp.Or(handler(ctx, tx), tx.err); err != nil {
		return err
	}
	return tx.placeUnread(ctx)
}
