package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
	"unicode/utf8"

	"orderflow/flow/store"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
)

const (
	keyHeader    = "Idempotency-Key"
	maxKeyLength = 255
)

// RequiredKey is embedded in the input of a route that derives its resource's ID from the Idempotency-Key.
// That resource is then the record of the request, and the handler answers ErrKeyReused if it was made by another.
// Any other route that writes takes an optional key, and its handler never sees a repeat.
type RequiredKey struct {
	Key string `header:"Idempotency-Key" required:"true" minLength:"1" maxLength:"255" doc:"Any text that is new for each intended action, such as a UUID."`
}

// ErrKeyReused refuses a request whose key has served a different one.
var ErrKeyReused = Invalid(keyHeader, "idempotency_key_reused", "this key was used for another request")

// Records selects the rows that hold the replies to a caller's keyed requests.
func Records(subject string) store.Query {
	return store.Children(recordsKey(subject), layout.RequestKind)
}

func recordsKey(subject string) store.Key { return layout.Own(layout.RequestKind, store.Join(subject)) }

// record is the row of one key. Without a fingerprint, the key is free, unless it is forgotten.
type record struct {
	Fingerprint string    `json:"fingerprint,omitempty"`
	Reply       string    `json:"reply,omitempty"`
	Parts       int       `json:"parts,omitempty"` // the rows that hold a long reply, in place of Reply
	Location    string    `json:"location,omitempty"`
	RepliedAt   time.Time `json:"replied_at,omitempty"`
	Holder      string    `json:"holder,omitempty"` // of the lease, while an effect handler runs
	HeldUntil   time.Time `json:"held_until,omitempty"`
	Forgotten   bool      `json:"forgotten,omitempty"` // the request succeeded, and nothing else of it is kept

	about string
}

// keyed is a request that came with an optional key.
type keyed struct {
	row         store.Key
	fingerprint string
}

// keyOf is nil for a request that needs no record. Its query and body have been tidied. On a public route all
// callers are one, so a replay is for whoever knows both the key and the whole request.
func (s spec) keyOf(request *http.Request, subject string, body []byte, readOnly map[string]any) (*keyed, error) {
	keys := request.Header.Values(keyHeader)
	switch {
	case len(keys) == 0 || !s.recordsKeys():
		return nil, nil
	case len(keys) > 1:
		return nil, invalid(keyHeader, "given twice")
	case keys[0] == "" || utf8.RuneCountInString(keys[0]) > maxKeyLength:
		return nil, invalid(keyHeader, "expected 1 to %d characters", maxKeyLength)
	}
	parts := []string{request.Method, request.URL.EscapedPath(), request.URL.RawQuery}
	for _, p := range s.Parameters {
		if value := request.Header.Get(p.Name); p.In == "header" && value != "" {
			parts = append(parts, p.Name, value)
		}
	}
	if len(body) > 0 && string(body) != "{}" {
		parts = append(parts, string(body))
	}
	if len(readOnly) > 0 {
		parts = append(parts, fmt.Sprint(readOnly))
	}
	return &keyed{recordsKey(subject).Child(layout.RequestKind, layout.Digest(store.Join(keys[0]))), layout.Digest(store.Join(parts...))}, nil
}

// read returns the key's record, which is empty at its first use. The commit tests that, so there is no read.
func (k *keyed) read(ctx context.Context, tx *store.Tx) (record, error) {
	store.Inside(private.Key{}, tx.Table()).AssumeNew(tx, k.row)
	stored, err := store.Get[record](ctx, tx, k.row)
	switch {
	case stored == nil:
		return record{}, err
	case stored.Fingerprint != "" && stored.Fingerprint != k.fingerprint:
		return record{}, ErrKeyReused
	}
	return k.gather(ctx, tx, *stored)
}

func (k *keyed) recordOf(r *reply, now time.Time) record {
	return record{Fingerprint: k.fingerprint, Reply: string(r.Body), Location: r.Location, RepliedAt: now, about: r.about}
}

// replay is nil until there has been a reply.
func (r record) replay() *reply {
	if r.Reply == "" {
		return nil
	}
	return &reply{Location: r.Location, Body: json.RawMessage(r.Reply)}
}

// once stores a handler's reply with its effect, or gives the stored reply. A success that changed nothing is
// recorded too: repeated later, it might.
func (k *keyed) once(ctx context.Context, tx *store.Tx, handler func() (*reply, error)) (*reply, error) {
	if k == nil {
		return handler()
	}
	stored, err := k.read(ctx, tx)
	if earlier := stored.replay(); err != nil || earlier != nil {
		return earlier, err
	}
	if stored.Forgotten {
		return nil, errForgotten
	}
	r, err := handler()
	if err == nil {
		err = k.keep(ctx, tx, k.recordOf(r, tx.Now()))
	}
	return r, err
}
