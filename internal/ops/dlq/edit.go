package dlq

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"orderflow/flow/event"
	"orderflow/internal/dev/schema"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/contract"
)

// Envelope is the text to start an edit from: the last edit, else the parked envelope, else the whole body.
func (e *Entry) Envelope() []byte { return EnvelopeIn(e.outgoing()) }

// EnvelopeIn takes the envelope out of a message and lays it out. It leaves anything else as it is.
func EnvelopeIn(body string) []byte {
	var message struct {
		Detail json.RawMessage `json:"detail"`
	}
	if json.Unmarshal([]byte(body), &message) == nil && message.Detail != nil {
		return laidOut(message.Detail)
	}
	return laidOut([]byte(body))
}

func laidOut(text []byte) []byte {
	var indented bytes.Buffer
	if json.Indent(&indented, text, "", "  ") != nil {
		return text
	}
	return indented.Bytes()
}

// Edit gives each entry the envelope that rewrite makes of its current one; a whole message will do too.
// The result must follow its schema, and keeps the event's ID, so that it and the original cannot both
// take effect. The entry stays parked until it is redriven. Rewrite may be called concurrently.
func (q Queue) Edit(ctx context.Context, action Action, rewrite func(envelope []byte) ([]byte, error)) (Report, error) {
	schemas := sync.OnceValues(q.ledger.Manifest.Schemas)
	return q.act(ctx, action, func(ctx context.Context, entry *Entry) (Outcome, error) {
		text, err := rewrite(entry.Envelope())
		if err != nil {
			return "", refusalError(err.Error())
		}
		return Edited, q.edit(ctx, action, schemas, entry, text)
	}, nil)
}

// RedriveAs is Redrive for an operator who has an envelope before them: what they see is what is sent.
// If it differs from an entry's, it is first saved as an edit, and an entry whose edit is refused stays parked.
func (q Queue) RedriveAs(ctx context.Context, action Action, envelope []byte) (Report, error) {
	return q.act(ctx, action, func(ctx context.Context, entry *Entry) (Outcome, error) {
		if !entry.Settled && !bytes.Equal(bare(envelope), bare(entry.Envelope())) {
			if err := q.edit(ctx, action, q.ledger.Manifest.Schemas, entry, envelope); err != nil {
				return "", err
			}
		}
		return q.redrivable(ctx, entry)
	}, q.resend)
}

// bare is a text without the layout that showing it may have changed.
func bare(text []byte) []byte {
	var compact bytes.Buffer
	if json.Compact(&compact, text) == nil {
		return compact.Bytes()
	}
	return bytes.Join(bytes.Fields(text), []byte(" "))
}

func (q Queue) edit(ctx context.Context, action Action, deployed func() (manifest.Schemas, error), entry *Entry, text []byte) error {
	schemas, err := deployed()
	if err != nil {
		return fmt.Errorf("an edit cannot be checked: %w", err)
	}
	envelope, err := q.check(schemas, entry, text)
	if err != nil {
		return refusalError(err.Error())
	}
	edit, err := json.Marshal(envelope)
	if err != nil {
		return err
	}
	if len(edit) > maxEditBytes {
		return refusalError(fmt.Sprintf("an edit may be %d KiB at most", maxEditBytes>>10))
	}
	if err := q.record(ctx, action, entry, envelope.Type, Change{Action: Edited, Edit: string(edit)}); err != nil {
		return err
	}
	entry.Edit, entry.Type = edit, envelope.Type
	return nil
}

// check refuses what the subscriber would park unread, and says where in the text the fault is.
func (q Queue) check(schemas manifest.Schemas, entry *Entry, text []byte) (event.Envelope, error) {
	typed, err := parseDraft(text)
	if err != nil {
		return event.Envelope{}, err
	}
	envelope, err := readEnvelope(typed)
	if err != nil {
		return envelope, err
	}
	if envelope.ID = cmp.Or(envelope.ID, entry.ID); envelope.ID != entry.ID {
		return envelope, typed.at("id").fault("an edit keeps the event's id, %s: leave it as it is, or out", entry.ID)
	}
	if err := contract.CheckEnvelope(envelope); err != nil {
		return envelope, typed.fault("%v", err)
	}
	kind := envelope.Kind()
	if envelope.Type != entry.Type && slices.ContainsFunc(q.ledger.Subscribers(), func(s manifest.Service) bool {
		return q.owes(s, entry.Type) && s.Reads(entry.Type)
	}) {
		return envelope, typed.at("type").fault("an edit keeps the event's type, %s", entry.Type)
	}
	if q.Service.Name != ledger.Relay && !slices.Contains(q.Service.Subscribes, kind) {
		return envelope, typed.at("schemaversion").fault("%s does not read version %d of %s", q.Service.Name, kind.Version, kind.Type)
	}
	var rules huma.Schema
	if json.Unmarshal(schemas.Of(kind), &rules) != nil {
		return envelope, fmt.Errorf("stage %s has no schema for version %d of %s", q.ledger.Manifest.Stage, kind.Version, kind.Type)
	}
	data := typed.at("data")
	if err := data.decodes("data", &rules); err != nil {
		return envelope, err
	}
	if err := contract.CheckAgainst(&rules, kind.Type, envelope.Data); err != nil {
		complaint := strings.TrimPrefix(err.Error(), kind.Type+" breaks its schema: ")
		return envelope, data.blamed("data", complaint).fault("%s", complaint)
	}
	return envelope, nil
}

func readEnvelope(typed draft) (envelope event.Envelope, err error) {
	if typed.raw()[0] != '{' {
		return envelope, typed.fault("an envelope is an object in { }")
	}
	attributes := contract.Schema(schema.Envelope{})
	for _, attribute := range typed.inner {
		if property(attributes, attribute.name) == nil { // such as nights where data.nights was meant
			return envelope, attribute.fault("unknown field %q: the event's own fields belong in data", attribute.name)
		}
	}
	if err := typed.decodes("", attributes); err != nil {
		return envelope, err
	}
	return envelope, json.Unmarshal(typed.raw(), &envelope)
}
