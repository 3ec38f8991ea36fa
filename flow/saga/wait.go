package saga

import (
	"context"
	"encoding/json"

	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
)

// wait is where a state's task and its reply meet. Whichever comes second resumes the machine.
type wait struct {
	Task    workflow.Task    `json:"task"`
	Reply   *fact            `json:"reply,omitempty"`
	Refusal workflow.Refusal `json:"refusal,omitempty"`
}

func (w wait) met() bool { return w.Task.Token != "" && w.Reply != nil }

func (r runner) await(state string) func(context.Context, *store.Table, story, workflow.Task) (struct{}, error) {
	return func(ctx context.Context, table *store.Table, in story, task workflow.Task) (struct{}, error) {
		return struct{}{}, commitAndCall(ctx, table, func(ctx context.Context, tx *store.Tx) (inbox.Call, error) {
			return r.meet(ctx, tx, in.ID, state, func(w *wait) {
				if !task.OlderThan(w.Task) {
					w.Task = task
				}
			})
		})
	}
}

func (r runner) answer(reply Reply) rule {
	return func(ctx context.Context, tx *store.Tx, envelope event.Envelope) (inbox.Call, error) {
		return r.meet(ctx, tx, envelope.CorrelationID, reply.state, func(w *wait) {
			if w.Reply == nil {
				w.Reply, w.Refusal = factOf(envelope), reply.refusal
			}
		})
	}
}

func (r runner) meet(ctx context.Context, tx *store.Tx, id, state string, bring func(*wait)) (inbox.Call, error) {
	row, err := r.update(ctx, tx, id, func(row *run) error {
		if row.Run.Settled {
			return nil
		}
		if row.Waits == nil {
			row.Waits = map[string]wait{}
		}
		w := row.Waits[state]
		bring(&w)
		row.Waits[state] = w
		return nil
	})
	return func(ctx context.Context) error { return r.resume(ctx, tx.Table(), row.Waits[state]) }, err
}

func (r runner) resume(ctx context.Context, table *store.Table, w wait) error {
	switch {
	case !w.met():
		return nil
	case w.Refusal != "":
		return r.engine(table).Interrupt(ctx, w.Task.Token, string(w.Refusal))
	}
	return r.engine(table).Resume(ctx, w.Task.Token, struct {
		workflow.Cause
		Answer json.RawMessage `json:"answer"`
	}{workflow.Cause{EventID: w.Reply.EventID}, json.RawMessage(w.Reply.Data)})
}

func (r runner) resumeAll(ctx context.Context, table *store.Table, row *run, done *workflow.Retried) error {
	resumed := false
	for _, w := range row.Waits {
		if err := r.resume(ctx, table, w); err != nil {
			return err
		}
		resumed = resumed || w.met()
	}
	if resumed {
		done.Resumed = append(done.Resumed, row.Run.Execution(row.ID))
	}
	return nil
}
