package contract_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/event"
	"orderflow/flow/fault"
	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
)

// tippedV1 knew only pounds. tipped is its successor.
type (
	tippedV1 struct {
		Pence int64 `json:"pence" minimum:"1"`
	}
	tipped struct {
		AmountMinor int64  `json:"amount_minor" minimum:"0"`
		Currency    string `json:"currency" pattern:"^[A-Z]{3}$"`
	}
)

func (tippedV1) Kind() event.Kind { return event.Kind{Type: "Tipped", Version: 1} }
func (tipped) Kind() event.Kind   { return event.Kind{Type: "Tipped", Version: 2} }
func (tippedV1) Subject() string  { return "tips/1" }
func (tipped) Subject() string    { return "tips/1" }

var lastTip = store.NewKey("tip", "last")

func tips(t *testing.T) *servicetest.Harness {
	fromV1 := func(old tippedV1) tipped { return tipped{AmountMinor: old.Pence, Currency: "GBP"} }
	return servicetest.New(t, service.Definition{
		Name:          "tips",
		Publishes:     []event.Event{tipped{}},
		Subscriptions: []inbox.Subscription{inbox.On(record), inbox.On(inbox.Upgraded(fromV1, record))},
	})
}

func record(ctx context.Context, tx *store.Tx, e tipped) error {
	return store.Update(ctx, tx, lastTip, func(row *tipped) error {
		*row = e
		return nil
	})
}

func recorded(t *testing.T, h *servicetest.Harness) *tipped {
	row, err := store.Read[tipped](t.Context(), h.Table, lastTip)
	require.NoError(t, err)
	return row
}

func arrive(h *servicetest.Harness, version int, data string) error {
	envelope := h.Envelope(tipped{Currency: "EUR"})
	envelope.SchemaVersion, envelope.Data = version, json.RawMessage(data)
	return h.Consume(envelope)
}

func TestAnEventThatBreaksItsSchemaNeverEntersTheOutbox(t *testing.T) {
	h := tips(t)
	publish := func(event tipped) error {
		return h.Table.Run(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			err := record(ctx, tx, event)
			tx.Publish(ctx, lastTip, event)
			return err
		})
	}
	err := publish(tipped{AmountMinor: -1, Currency: "pounds"})
	require.ErrorContains(t, err, "data.amount_minor")
	require.ErrorContains(t, err, "data.currency")
	assert.Empty(t, h.Rows(), "neither the event nor the state")

	require.NoError(t, publish(tipped{AmountMinor: 1, Currency: "GBP"}))
	assert.Len(t, h.Published(), 1)
}

func TestWhatCannotBeReadIsParkedAndNotReadAsZero(t *testing.T) {
	h := tips(t)
	for data, cause := range map[string]string{
		`{"currency":"EUR"}`:                     "amount_minor",
		`{"currency":"EUR","amount_minor":null}`: "amount_minor",
		`{"currency":"EUR","amount_minor":"5"}`:  "amount_minor",
		`{"currency":"EUR","amount_minor":0.5}`:  "amount_minor",
		`{"currency":"EUR","amount_minor":1e30}`: "amount_minor",
		// The decoder would take the second for the first, unchecked.
		`{"currency":"EUR","amount_minor":5,"AMOUNT_MINOR":-5}`: "amount_minor",
		`{"currency":"EUR","amount_minor":2450.0}`:              "amount_minor cannot be this number 2450.0",
		`null`: "expected object",
	} {
		err := arrive(h, 2, data)
		require.Error(t, err, data)
		assert.Contains(t, strings.ToLower(err.Error()), cause, data)
		assert.NotContains(t, err.Error(), "int64", data)
		assert.True(t, fault.IsPermanent(err), "only a permanent error parks at once: %s", data)
	}
	assert.Empty(t, h.Rows())
}

func TestAnUnknownVersionIsParked(t *testing.T) {
	h := tips(t)
	err := arrive(h, 3, `{"currency":"EUR","amount_minor":5}`)
	require.ErrorContains(t, err, "tips does not read version 3 of Tipped")
	assert.True(t, fault.IsPermanent(err))
	assert.Empty(t, h.Rows())
}

func TestUnknownFieldsAreIgnored(t *testing.T) {
	h := tips(t)
	require.NoError(t, arrive(h, 2, `{"currency":"EUR","amount_minor":5,"added_later":{"by":[1]}}`))
	assert.Equal(t, &tipped{AmountMinor: 5, Currency: "EUR"}, recorded(t, h))
}

func TestAnOlderVersionIsReadThroughItsUpgrade(t *testing.T) {
	h := tips(t)
	h.Deliver(tippedV1{Pence: 250})
	assert.Equal(t, &tipped{AmountMinor: 250, Currency: "GBP"}, recorded(t, h))
	assert.ErrorContains(t, arrive(h, 1, `{"pence":0}`), "data.pence", "it is held to its own schema")
}
