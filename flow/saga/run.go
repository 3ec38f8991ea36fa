package saga

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"orderflow/flow/event"
	"orderflow/flow/fault"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/names"
)

const runKind = "_saga"

// run is the row of one saga for one correlation ID.
type run struct {
	Machine string `json:"machine"`
	ID      string `json:"id"`
	// Start is the event that started it. A reply can overtake that, and so make the row.
	Start *fact           `json:"start,omitempty"`
	Waits map[string]wait `json:"waits,omitempty"` // by state
	Run   workflow.Run    `json:"run"`
}

type fact struct {
	EventID string `json:"event_id"`
	Data    string `json:"data"`
}

func factOf(envelope event.Envelope) *fact { return &fact{envelope.ID, string(envelope.Data)} }

// Entries lists the run for the audit, from its start until it is settled.
func (r *run) Entries() []store.Entry {
	if r.Start == nil {
		return nil
	}
	return r.Run.Entries(r.Machine, r.ID, r.ID)
}

// story is what the library's steps take from an execution's state, and from an operator.
type story struct {
	ID string `json:"correlation_id"`
}

func (r runner) key(id string) store.Key {
	return store.Key(layout.Own(runKind, store.Join(r.machine, id)))
}

// update applies a rule that is safe to repeat, and returns the row.
func (r runner) update(ctx context.Context, tx *store.Tx, id string, rule func(*run) error) (row *run, err error) {
	if id == "" {
		return nil, fault.Permanent("the saga %s needs a correlation ID, and its event or its state has none", r.machine)
	}
	tx.Repeatable()
	err = store.Update(ctx, tx, r.key(id), func(stored *run) error {
		row, stored.Machine, stored.ID = stored, r.machine, id
		return rule(stored)
	})
	return row, err
}

// commit is update in a transaction of its own.
func (r runner) commit(ctx context.Context, table *store.Table, id string, rule func(*run) error) (*run, error) {
	return store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*run, error) { return r.update(ctx, tx, id, rule) })
}

// start lists the run before it starts it, so that the audit knows of an execution that never began.
func (r runner) start(ctx context.Context, tx *store.Tx, envelope event.Envelope) (inbox.Call, error) {
	row, err := r.update(ctx, tx, envelope.CorrelationID, func(row *run) error {
		if row.Start == nil {
			row.Start, row.Run.Due = factOf(envelope), tx.Now()
		} else if row.Start.EventID != envelope.ID && row.Start.Data != string(envelope.Data) {
			return fault.Permanent("the saga %s runs once for %s, and event %s has started it", r.machine, row.ID, row.Start.EventID)
		}
		_, err := row.input(ctx)
		return err
	})
	return func(ctx context.Context) error { return r.execute(ctx, tx.Table(), row) }, err
}

// execute never starts a settled run: Step Functions frees its name after 90 days, and a replay may come later.
func (r runner) execute(ctx context.Context, table *store.Table, row *run) error {
	input, err := row.input(ctx)
	if err != nil || row.Run.Settled {
		return err
	}
	return r.engine(table).Start(ctx, r.machine, row.Run.Execution(row.ID), input)
}

// input is the fields of the event that started the run, and the library's beside them.
func (r *run) input(ctx context.Context) (map[string]any, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(r.Start.Data), &fields); err != nil {
		return nil, fault.Permanent("the event that starts the saga %s is unreadable: %w", r.Machine, err)
	}
	input := map[string]any{"cause": workflow.Cause{EventID: r.Start.EventID}, "traceparent": workflow.OriginOf(ctx).Traceparent}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if input[name] != nil {
			return nil, fault.Permanent("the event that starts the saga %s has a field %q, which is the library's own", r.Machine, name)
		}
		input[name] = fields[name]
	}
	input[names.DefaultCorrelation], input[names.Correlation()] = r.ID, r.ID
	return input, nil
}

func (r runner) settle(ctx context.Context, table *store.Table, in story) (struct{}, error) {
	_, err := r.commit(ctx, table, in.ID, func(row *run) error {
		row.Run.Settled, row.Waits = true, nil
		return nil
	})
	return struct{}{}, err
}

// retry starts a run whose execution has ended or never began, and sends one that is running any reply that it has.
func (r runner) retry(ctx context.Context, table *store.Table, id string, done *workflow.Retried) error {
	row, err := store.Read[run](ctx, table, r.key(id))
	if err != nil || row == nil || row.Start == nil || row.Run.Settled {
		return err
	}
	attempt, running, err := r.engine(table).NextAttempt(ctx, r.machine, id, row.Run)
	if err != nil {
		return err
	}
	if running {
		return r.resumeAll(ctx, table, row, done)
	}
	row, err = r.commit(ctx, table, id, func(row *run) error {
		row.Run.Restart(attempt, table.Now())
		return nil
	})
	if err != nil || row.Run.Settled {
		return err
	}
	done.Started = append(done.Started, row.Run.Execution(id))
	return r.execute(ctx, table, row)
}
