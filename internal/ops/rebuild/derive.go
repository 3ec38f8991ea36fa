package rebuild

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"orderflow/flow/store"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/message"
)

const (
	// clockSkew is how far the operator's clock may be behind the services'.
	clockSkew = time.Hour
	// maxLapsed is how many events may fail before the fault is taken to be in the code.
	maxLapsed = 100

	firstPoll, slowestPoll = 50 * time.Millisecond, 2 * time.Second
)

// derive returns once the shadows hold every event that the live rows do, and the rest of the log.
func (r *Rebuild) derive(ctx context.Context, gate layout.Gate) error {
	r.result, r.lapsed, r.own = Result{Service: r.Service.Name}, nil, map[string]bool{}
	listed := time.Now().Add(store.IndexLag)
	if err := r.replay(ctx, gate, time.Time{}, r.tally); err != nil {
		return err
	}
	if len(r.lapsed) > 0 {
		return r.lapse()
	}
	// The markers say what the log's index did not list.
	var recent []string
	err := r.scan(ctx, func(ctx context.Context, keys []store.Key) error {
		keys = slices.DeleteFunc(keys, func(key store.Key) bool { return key.SK != layout.MarkerKind || !layout.IsOwn(key.PK) })
		markers, err := store.ReadAll[consumer.Marker](ctx, r.table, keys)
		if err != nil {
			return err
		}
		var edited, bodies []string
		for i, marker := range markers {
			switch id := store.Split(keys[i].PK)[1]; {
			case marker == nil, r.own[id], marker.SettledIn(gate.Generation), marker.State != consumer.Done && !marker.Lapsed:
			case marker.Edit != "": // a message that was unreadable, so that its edit is all there is of it
				edited, bodies = append(edited, id), append(bodies, message.Body([]byte(marker.Edit)))
			case marker.At.After(gate.Began.Add(-store.IndexLag)):
				recent = append(recent, id)
			default:
				r.result.Unlogged++
			}
		}
		return r.deliver(ctx, gate, edited, bodies, r.tally)
	})
	if err == nil {
		err = r.catchUp(ctx, gate, recent, listed)
	}
	if err == nil && len(r.lapsed) > 0 {
		return r.lapse()
	}
	return err
}

// catchUp replays the end of the log until it has had some events, or the index has had its time.
func (r *Rebuild) catchUp(ctx context.Context, gate layout.Gate, ids []string, listed time.Time) error {
	for last := false; len(ids) > 0 && !last; {
		if err := ledger.Sleep(ctx, min(slowestPoll, time.Until(listed))); err != nil {
			return err
		}
		last = time.Now().After(listed)
		err := r.replay(ctx, gate, gate.Began.Add(-10*store.IndexLag), func(id string, marker *consumer.Marker) {
			if i := slices.Index(ids, id); i >= 0 {
				ids = slices.Delete(ids, i, i+1)
				r.tally(id, marker)
			}
		})
		if err != nil {
			return err
		}
	}
	r.result.Unlogged += len(ids)
	return nil
}

// replay delivers the log from a time on. It sends a few chunks and waits for them, so live events never queue behind the whole log.
func (r *Rebuild) replay(ctx context.Context, gate layout.Gate, since time.Time, note func(string, *consumer.Marker)) error {
	window := ledger.Window{Since: since, Until: r.ledger.Now().Add(clockSkew)}
	for _, kind := range r.Service.Subscribes {
		window.Types = append(window.Types, kind.Type)
	}
	return r.ledger.Walk(ctx, window, func(ctx context.Context, chunk []ledger.Event) error {
		r.mu.Lock()
		chunk = slices.DeleteFunc(chunk, func(event ledger.Event) bool {
			if layout.IsPrivate(event.Type) {
				r.own[event.ID] = true
			}
			return r.own[event.ID]
		})
		r.mu.Unlock()
		bodies, err := ledger.Bodies(ctx, chunk)
		if err != nil {
			return err
		}
		ids := make([]string, len(chunk))
		for i, event := range chunk {
			ids[i] = event.ID
		}
		return r.deliver(ctx, gate, ids, bodies, note)
	})
}

// deliver sends the events that the shadows lack, and notes each once nothing more will become of it.
func (r *Rebuild) deliver(ctx context.Context, gate layout.Gate, ids, bodies []string, note func(string, *consumer.Marker)) error {
	moved := time.Now()
	for poll := firstPoll; len(ids) > 0; poll = min(2*poll, slowestPoll) {
		markers, err := r.ledger.Markers(ctx, r.Service, ids)
		if err != nil {
			return err
		}
		if err := r.current(ctx, gate); err != nil {
			return err
		}
		var waiting, unsent []string
		r.mu.Lock()
		for i, marker := range markers {
			if final(marker, gate.Generation) {
				note(ids[i], marker)
				moved = time.Now()
			} else if waiting = append(waiting, ids[i]); bodies != nil {
				unsent = append(unsent, bodies[i])
			}
		}
		if len(r.lapsed) >= maxLapsed {
			err = r.lapse()
		}
		r.mu.Unlock()
		r.advance(layout.Deriving, len(ids)-len(waiting))
		if ids, bodies = waiting, nil; err != nil || len(ids) == 0 {
			return err
		}
		if time.Since(moved) > r.Patience {
			return fmt.Errorf("%s has not handled event %s in %s: see its logs", r.Service.Name, ids[0], r.Patience)
		}
		if err := r.ledger.Send(ctx, r.Service, unsent); err != nil {
			return err
		}
		if err := ledger.Sleep(ctx, poll); err != nil {
			return err
		}
	}
	return nil
}

// final leaves a parked event to its operator, unless it was an earlier rebuild that parked it.
func final(marker *consumer.Marker, generation int) bool {
	if marker != nil && marker.State == consumer.Parked {
		return !marker.Lapsed || marker.Generation >= generation
	}
	return marker.SettledIn(generation)
}

func (r *Rebuild) tally(id string, marker *consumer.Marker) {
	switch {
	case marker.State == consumer.Discarded:
		r.result.Discarded++
	case marker.Lapsed:
		r.lapsed = append(r.lapsed, id)
	case marker.State == consumer.Parked:
		r.result.Parked++
	default:
		if r.result.Events++; marker.Edit != "" {
			r.result.Edited++
		}
	}
}

// lapse refuses to put rows that lack events in the place of rows that have them.
func (r *Rebuild) lapse() error {
	return fmt.Errorf("%s has parked events that it once handled (%d, such as %s), so its old rows stay: mend its code, or edit or discard them",
		r.Service.Name, len(r.lapsed), strings.Join(r.lapsed[:min(len(r.lapsed), 3)], ", "))
}
