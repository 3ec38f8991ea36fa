package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"orderflow/flow/event"
	"orderflow/internal/dev/human"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/names"
)

// MisuseError is a fault in what an operator asked for. Nothing was changed, and its text is for them to read.
type MisuseError string

func (e MisuseError) Error() string { return string(e) }

// Misuse formats a MisuseError.
func Misuse(format string, args ...any) error { return MisuseError(fmt.Sprintf(format, args...)) }

// Find is the manifest's, for a name that an operator typed.
func (l *Ledger) Find(name, role string, among []manifest.Service) (manifest.Service, error) {
	service, err := l.Manifest.Find(name, role, among)
	if err != nil {
		return service, MisuseError(err.Error())
	}
	return service, nil
}

// ErrUnknownID means that the log has no event of a correlation ID.
var ErrUnknownID = errors.New("no service has logged an event of it")

// Lookup finds a story by its correlation ID as it was typed or pasted, and returns the ID as it is stored.
// The ID as typed comes first, since two may differ only in case. Then it is tried in lower case, and in capitals.
func (l *Ledger) Lookup(ctx context.Context, typed string) (id string, story []event.Envelope, err error) {
	typed = strings.TrimSpace(typed)
	spellings := []string{typed, strings.ToLower(typed), strings.ToUpper(typed)}
	for i, id := range spellings {
		if slices.Contains(spellings[:i], id) {
			continue
		}
		if story, err = l.Story(ctx, id); err != nil || len(story) > 0 {
			return id, story, err
		}
	}
	noun := human.Noun(cmp.Or(l.Manifest.Correlation, names.DefaultCorrelation))
	return typed, nil, fmt.Errorf("no such %s in stage %s, %q: %w", noun, l.Manifest.Stage, typed, ErrUnknownID)
}
