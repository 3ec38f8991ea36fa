package orders

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"orderflow/flow/fault"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
)

// A shortcut is one state that runs the steps before a wait and then waits, since Step Functions bills each state.
// It decides nothing. At any refusal, fault or delay it sends the execution the long way, where each step is run
// again in a state of its own, with its retries and its catchers.
const (
	// shortcutTime is what a shortcut's steps may take. It is added to the wait's time-out, which so never ends early.
	shortcutTime = 10 * time.Second
	// shortestWait is the least time-out that takes a shortcut: it outlasts any invocation, and shortcutTime is little beside it.
	shortestWait = 2 * time.Minute

	errLongWay       = workflow.Refusal("LongWay")
	errNotAuthorised = workflow.Refusal("NotAuthorised") // the stock is reserved, so the long way can begin after that
)

// shortcutTimeouts are those of the two shortcuts, in seconds, for the time-outs of their waits.
func shortcutTimeouts(timeouts map[question]int64) map[question]int64 {
	longer := map[question]int64{}
	for _, q := range []question{askRestaurant, askDelivery} {
		longer[q] = max(timeouts[q], int64(shortestWait.Seconds())) + int64(shortcutTime.Seconds())
	}
	return longer
}

// shortcut is one visit to a shortcut's state.
type shortcut struct {
	askCommand
	Timeouts map[question]int64 `json:"timeouts"`

	state    json.RawMessage // whole, for the other services' steps
	deadline time.Time
}

func enterShortcut(table *store.Table, state json.RawMessage, task workflow.Task, q question) (shortcut, error) {
	s := shortcut{state: state, deadline: time.Now().Add(task.EnteredAt.Add(shortcutTime).Sub(table.Now()))}
	if err := json.Unmarshal(state, &s); err != nil {
		return s, fault.Permanent("unreadable input: %w", err)
	}
	if s.Timeouts[q] < int64(shortestWait.Seconds()) {
		return s, fmt.Errorf("%w: the time-out is under %s", errLongWay, shortestWait)
	}
	return s, nil
}

func (s shortcut) run(ctx context.Context, call workflow.Caller, step string, otherwise workflow.Refusal) error {
	ctx, cancel := context.WithDeadline(ctx, s.deadline)
	defer cancel()
	if err := cmp.Or(call(ctx, step, s.state, new(none)), ctx.Err()); err != nil {
		return fmt.Errorf("%w: %w", otherwise, err)
	}
	return nil
}

func (w workflows) payAndAwaitRestaurant(ctx context.Context, table *store.Table, state json.RawMessage, task workflow.Task) (none, error) {
	s, err := enterShortcut(table, state, task, askRestaurant)
	if err != nil {
		return none{}, err
	}
	read := readAhead(ctx, table, s.OrderID)
	defer read()
	if err := s.run(ctx, w.Inventory, "ReserveStock", errLongWay); err != nil {
		return none{}, err
	}
	if err := s.run(ctx, w.Payments, "AuthorisePayment", errNotAuthorised); err != nil {
		return none{}, err
	}
	return none{}, w.askKitchen(ctx, table, s.askCommand, task, table.Now(), read())
}

// readAhead reads an order while other work goes on. What it returns waits for that, and is nil if it failed.
func readAhead(ctx context.Context, table *store.Table, orderID string) func() *store.Tx {
	read := sync.OnceValue(func() *store.Tx {
		tx, err := store.Do(ctx, table, func(ctx context.Context, tx *store.Tx) (*store.Tx, error) {
			_, err := store.Get[order](ctx, tx, orderKey(orderID))
			return tx, err
		})
		if err != nil {
			return nil
		}
		return tx
	})
	go read()
	return read
}

func (w workflows) captureAndAwaitDelivery(ctx context.Context, table *store.Table, state json.RawMessage, task workflow.Task) (none, error) {
	s, err := enterShortcut(table, state, task, askDelivery)
	if err != nil {
		return none{}, err
	}
	if err := s.run(ctx, w.Payments, "CapturePayment", errLongWay); err != nil {
		return none{}, err
	}
	return w.await(askDelivery)(ctx, table, s.OrderRef, task)
}
