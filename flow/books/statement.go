// Package books lets the audit prove that services agree. Each service states what it holds for a correlation ID,
// as its Definition's Books, and the application declares what must agree, as its App's Checks.
package books

import (
	"context"
	"reflect"
	"time"

	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/internal/runtime/private"
	"orderflow/internal/runtime/statement"
)

// Statement is how a service says what it holds. The zero value says nothing.
type Statement struct{ in inside }

type inside struct {
	Facts reflect.Type
	Steps []workflow.Step
}

// Inside is for the library's own packages, which alone have the key.
func (s Statement) Inside(private.Key) inside { return s.in } //nolint:revive // hidden on purpose

// States makes a statement from a function that is given up to 100 IDs, and returns the facts of each, in order.
// It may be asked about an ID that it has never seen, and must be safe to repeat.
//
// Facts is a struct of strings, integers and booleans, named by json tags with no options. A pointer to one of those
// is a fact that the service may not know: while it is nil, the checks that name it are skipped.
// Facts are shown to operators and logged, so none may be personal data.
func States[Facts any](state func(ctx context.Context, table *store.Table, ids []string) ([]Facts, error)) Statement {
	step := workflow.HandleEffect(statement.StepState, func(ctx context.Context, table *store.Table, in statement.Request) ([]Facts, error) {
		if len(in.IDs) > statement.Batch {
			return nil, fault.Permanent("a statement is for at most %d IDs, not %d", statement.Batch, len(in.IDs))
		}
		facts, err := state(context.WithValue(ctx, skimKey{}, in.Skim), table, in.IDs)
		if err == nil && len(facts) != len(in.IDs) {
			err = fault.Permanent("the statement has facts for %d IDs, but was asked about %d", len(facts), len(in.IDs))
		}
		return facts, err
	})
	return Statement{inside{reflect.TypeFor[Facts](), []workflow.Step{step}}}
}

// OfRows is [States] for a service that keeps one row for each ID. Where there is none, state is given a zero row.
func OfRows[Row, Facts any](key func(id string) store.Key, state func(*Row) Facts) Statement {
	return States(func(ctx context.Context, table *store.Table, ids []string) ([]Facts, error) {
		rows, err := Rows[Row](ctx, table, key, ids)
		facts := make([]Facts, len(rows))
		for i, row := range rows {
			facts[i] = state(row)
		}
		return facts, err
	})
}

type skimKey struct{}

// Rows reads the row of each ID in one call, with a zero row where there is none.
// At the scheduled audit's first look they may be a moment old, which halves their price.
func Rows[Row any](ctx context.Context, table *store.Table, key func(id string) store.Key, ids []string) ([]*Row, error) {
	keys := make([]store.Key, len(ids))
	for i, id := range ids {
		keys[i] = key(id)
	}
	if ctx.Value(skimKey{}) == true {
		table = store.Inside(private.Key{}, table).Skim()
	}
	rows, err := store.ReadAll[Row](ctx, table, keys)
	for i, row := range rows {
		if row == nil {
			rows[i] = new(Row)
		}
	}
	return rows, err
}

// Progress is embedded in the facts of a service that does work which the log does not show,
// such as a call to another system. While UnderWay is set, only the checks that hold [Check.Throughout] are made.
type Progress struct {
	UnderWay string    `json:"under_way,omitempty"` // such as "the card is being charged"
	Since    time.Time `json:"under_way_since,omitzero"`
}

// Window is the time that an audit covers: from Since up to, but not including, Until.
type Window struct {
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until"`
	Cursor string    `json:"cursor,omitempty"` // the NextCursor of the page before
}

// WithStrays adds a function that lists the IDs from a window of which the log may know nothing, such as those of
// charges at a payment provider. The audit checks them as it does any other ID.
func (s Statement) WithStrays(list func(context.Context, *store.Table, Window) (store.Page[string], error)) Statement {
	s.in.Steps = append([]workflow.Step{workflow.HandleEffect(statement.StepStrays, list)}, s.in.Steps...)
	return s
}
