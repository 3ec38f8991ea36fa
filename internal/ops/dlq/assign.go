package dlq

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/sjson"

	"orderflow/internal/ops/ledger"
)

// Assign makes a rewrite for Edit from assignments such as data.items.0.qty=2.
// A value is JSON if it can be read so, and else text. Null removes the field.
func Assign(assignments ...string) (func(envelope []byte) ([]byte, error), error) {
	for _, assignment := range assignments {
		if path, _, found := strings.Cut(assignment, "="); !found || strings.TrimSpace(path) == "" {
			return nil, ledger.Misuse("expected PATH=VALUE, such as data.currency=GBP, not %q", assignment)
		}
	}
	return func(envelope []byte) (_ []byte, err error) {
		if !json.Valid(envelope) {
			return nil, errors.New("it is not JSON, so it needs a whole new envelope")
		}
		for _, assignment := range assignments {
			path, value, _ := strings.Cut(assignment, "=")
			if envelope, err = assign(envelope, strings.TrimPrefix(strings.TrimSpace(path), "detail."), strings.TrimSpace(value)); err != nil {
				return nil, fmt.Errorf("set %s: %w", path, err)
			}
		}
		return laidOut(envelope), nil // so that a refusal's line is the one that an editor would show
	}, nil
}

func assign(envelope []byte, path, value string) ([]byte, error) {
	switch {
	case value == "null":
		return sjson.DeleteBytes(envelope, path)
	case json.Valid([]byte(value)):
		return sjson.SetRawBytes(envelope, path, []byte(value))
	}
	return sjson.SetBytes(envelope, path, value)
}
