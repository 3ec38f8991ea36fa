package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/event"
	"orderflow/internal/dev/schema"
)

func TestNamesAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"tips": "tips", " TIPS ": "tips", "Gift Cards": "gift-cards", "giftCards": "gift-cards", "gift_cards": "gift-cards", "Café": "cafe", "b2b": "b2b", "B2B": "b2b",
	} {
		name, err := tidyName("name", typed)
		require.NoError(t, err)
		assert.Equal(t, want, name)
	}
}

func TestUnusableNamesAreRefusedWithTheReason(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(root, "functions/rooms"), 0o755))
	assert.ErrorContains(t, checkUnused(schema.Outline{Name: "hotel", Machines: []string{"check-in"}}, "checkin"), "state machine called check-in")
	for reason, names := range map[string][]string{
		"use up to 32 letters": {"", "../up", "a/b", "9lives", "tips-", `a"b`, "日本", strings.Repeat("a", 33)},
		"is reserved":          {"type", "main", "string", "service", "internal", "Relay", "auditor", "rooms-dlq", "api-url", "bus-name"},
		"exists already":       {"rooms", "ROOMS", "ro-oms"},
	} {
		for _, name := range names {
			_, err := plan(t.Context(), root, Request{Name: name, Owner: "growth"})
			assert.ErrorContains(t, err, reason, name)
			assert.ErrorAs(t, err, new(ChoiceError), name)
		}
	}
}

func TestEventsAreChosenInEveryVersion(t *testing.T) {
	declared := func(name string, version int) schema.Declared {
		return schema.Declared{Kind: event.Kind{Type: name, Version: version}}
	}
	catalogue := []schema.Declared{declared("BookingMade", 1), declared("BookingMade", 2), declared("RoomCleaned", 1)}
	chosen, err := chooseEvents([]string{" bookingmade", "BOOKING_MADE", ""}, catalogue)
	require.NoError(t, err)
	assert.Equal(t, catalogue[:2], chosen)

	_, err = chooseEvents([]string{"BookingMade", "RoomFlooded"}, catalogue)
	assert.EqualError(t, err, `there is no event "RoomFlooded"; there are BookingMade, RoomCleaned`)
	_, err = chooseEvents([]string{" "}, catalogue)
	assert.ErrorContains(t, err, "at least one event")
}
