package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
)

// job is one handler of a batch, with its own context.
type job struct {
	Context context.Context // it carries the job's trace and cause to a handler that runs later
	Handler Handler
}

var errCollision = errors.New("the transaction cannot join its batch")

// runBatch has the effect of Run for each job, and returns each one's error.
//
// The handlers run concurrently, share their reads, and then commit as one transaction: sums on a row are added up,
// and a handler that read what an earlier one wrote runs again on top of it. If that commit fails, each job gets its
// own; if it is in doubt, only the jobs that are Repeatable do.
func (t *Table) runBatch(ctx context.Context, jobs []job) []error {
	b := batch{table: t, jobs: make([]job, len(jobs)), errs: make([]error, len(jobs)), shares: make([]bool, len(jobs))}
	left := make([]int, len(jobs))
	for i := range left {
		left[i], b.jobs[i] = i, job{jobs[i].Context, rereading(jobs[i].Handler)}
	}
	assume := true
	// The second round reads what the first assumed to be new.
	for round := 0; round < 2 && len(left) > 1; round++ {
		left, assume = b.merge(ctx, left, assume), false
	}
	b.runApart(left, assume)
	return b.errs
}

type batch struct {
	table  *Table
	jobs   []job
	errs   []error
	shares []bool // the job touches a row that another does
}

// merge tries one commit for the given jobs, and returns those that still have no outcome.
func (b *batch) merge(ctx context.Context, pending []int, assume bool) (left []int) {
	prepared := make([]*Tx, len(b.jobs))
	reads := &gathering{table: b.table, running: len(pending)}
	var wg sync.WaitGroup
	for _, i := range pending {
		wg.Go(func() { prepared[i], b.errs[i] = b.table.prepare(b.jobs[i].Context, b.jobs[i].Handler, assume, reads) })
	}
	wg.Wait()

	merged, firstUser := b.table.begin(assume), map[Key]int{}
	merged.repeatable = true
	var joined []int
	for _, i := range pending {
		tx := prepared[i]
		if tx == nil {
			left = append(left, i)
		}
		if b.errs[i] != nil || !tx.changed() {
			continue
		}
		for key := range tx.rows {
			if first, used := firstUser[key]; used {
				b.shares[first], b.shares[i] = true, true
			} else {
				firstUser[key] = i
			}
		}
		if merged.absorb(tx) || merged.absorbAgain(b.jobs[i], tx) {
			joined = append(joined, i)
		} else {
			left = append(left, i)
		}
	}
	err := merged.commit(ctx)
	for _, i := range joined {
		if b.errs[i] = err; err != nil && !errors.Is(err, errGateMoved) && (prepared[i].repeatable || !errors.Is(err, ErrInDoubt)) {
			left = append(left, i)
		}
	}
	slices.Sort(left)
	return left
}

// runApart gives each job its own commit. Those that share a row take turns, since they would only conflict.
func (b *batch) runApart(pending []int, assume bool) {
	var wg sync.WaitGroup
	var turn sync.Mutex
	for _, i := range pending {
		wg.Go(func() {
			if b.shares[i] {
				turn.Lock()
				defer turn.Unlock()
			}
			b.errs[i] = b.table.run(b.jobs[i].Context, b.jobs[i].Handler, assume)
		})
	}
	wg.Wait()
}

// absorbAgain runs a job once more, on top of what tx holds, reusing what its first run fetched.
func (tx *Tx) absorbAgain(job job, first *Tx) bool {
	next := tx.table.begin(first.assume)
	next.base, next.fetched = tx, first.fetched
	return next.execute(job.Context, job.Handler) == nil && tx.absorb(next)
}

// absorb takes over other's reads and writes, as if it ran after tx, or else changes nothing.
func (tx *Tx) absorb(other *Tx) bool {
	size := len(tx.rows)
	for key, theirs := range other.rows {
		ours := tx.rows[key]
		switch {
		case ours == nil:
			size++
		case ours.onlyAdds() && theirs.onlyAdds():
		case other.base == tx && len(ours.adds)+len(theirs.adds) == 0: // theirs began as a copy of ours
		default:
			return false
		}
	}
	if size > tx.table.room() {
		return false
	}
	for key, theirs := range other.rows {
		if ours := tx.rows[key]; ours != nil && ours.onlyAdds() {
			theirs.adds = maps.Clone(theirs.adds)
			for field, delta := range ours.adds {
				theirs.adds[field] += delta
			}
		}
		tx.rows[key] = theirs
	}
	tx.repeatable = tx.repeatable && other.repeatable
	return true
}

func (r *row) onlyAdds() bool { return !r.guarded && !r.written && r.while == nil }
