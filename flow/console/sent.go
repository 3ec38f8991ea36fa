package console

import (
	"context"
	"slices"
	"sync"
	"time"

	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/consumer"
)

const sentShown = 25

// sentLately is the last messages that this console redrove. One that is under way is in no DLQ, and must not seem dealt with.
type sentLately struct {
	mu    sync.Mutex
	fates []dlq.Fate
	at    time.Time
}

// add keeps those that are under way before any other, and then the newest.
func (s *sentLately) add(sent []dlq.Fate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	older := slices.DeleteFunc(s.fates, func(old dlq.Fate) bool {
		return slices.ContainsFunc(sent, func(f dlq.Fate) bool { return f.Service == old.Service && f.ID == old.ID })
	})
	var underWay, ended []dlq.Fate
	for _, fate := range slices.Concat(sent, older) {
		if fate.UnderWay() {
			underWay = append(underWay, fate)
		} else {
			ended = append(ended, fate)
		}
	}
	all := slices.Concat(underWay, ended)
	s.fates, s.at = all[:min(len(all), sentShown)], time.Now()
}

// follow reads what has become of them, for as long as a message is ever retried.
func (s *sentLately) follow(ctx context.Context, l *ledger.Ledger) ([]dlq.Fate, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.at) > consumer.RetryHorizon {
		s.fates = nil
	}
	err := dlq.Follow(ctx, l, s.fates)
	return slices.Clone(s.fates), err
}
