package webhooks

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/event"
	"orderflow/flow/store"
)

const (
	maxEndpoints = 20
	everyType    = "*"
)

// An endpoint's format chooses the media type of its deliveries. One that is stored without any has formatJSON.
const (
	formatJSON        = "json"
	formatCloudEvents = "cloudevents"
)

// Webhook is an endpoint as an admin may see it at any time.
type Webhook struct {
	ID           string    `json:"id" example:"whk-3xw4bnc6ydr2fjae5k2qzt7vhm"`
	URL          string    `json:"url" example:"https://example.com/hooks"`
	Types        []string  `json:"types" nullable:"false" example:"OrderConfirmed"`
	Format       string    `json:"format" enum:"json,cloudevents"`
	RestaurantID string    `json:"restaurant_id,omitempty" doc:"It gets only the events that name this restaurant."`
	CreatedAt    time.Time `json:"created_at" doc:"It gets no event from before this."`
}

// WebhookWithSecret is an endpoint as it is stored, and shown once.
type WebhookWithSecret struct {
	Webhook
	Secret string `json:"secret" doc:"Verifies its deliveries. It is not shown again."`
}

func newEndpoint(url string, types []string, format string, now time.Time) WebhookWithSecret {
	key := make([]byte, 32)
	rand.Read(key)
	return WebhookWithSecret{
		Webhook: Webhook{ID: "whk-" + strings.ToLower(rand.Text()), URL: url, Types: types, Format: format, CreatedAt: now},
		Secret:  "whsec_" + base64.StdEncoding.EncodeToString(key),
	}
}

func (w Webhook) wants(e event.Envelope) bool {
	return !e.Time.Before(w.CreatedAt) && (slices.Contains(w.Types, e.Type) || slices.Contains(w.Types, everyType)) &&
		(w.RestaurantID == "" || w.RestaurantID == restaurantOf(e))
}

// restaurantOf is empty for an event that names none, which no restaurant's endpoint then gets.
func restaurantOf(e event.Envelope) string {
	var data struct {
		RestaurantID string `json:"restaurant_id"`
	}
	_ = json.Unmarshal(e.Data, &data) // it has been checked against its schema
	return data.RestaurantID
}

// contentType tells a CloudEvents SDK that the body is the whole event, which many JSON body parsers would skip.
func (w Webhook) contentType() string {
	if w.Format == formatCloudEvents {
		return "application/cloudevents+json"
	}
	return "application/json"
}

// parseTypes reads event types in any letter case, and returns each once.
// For a restaurant's endpoint it refuses those that would never come.
func parseTypes(typed []string, forRestaurant bool) ([]string, error) {
	known, expected := []string{everyType}, "expected one of"
	if forRestaurant {
		expected = "with restaurant_id, expected an event that names a restaurant:"
	}
	for _, event := range events.All() {
		if _, namesOne := reflect.TypeOf(event).FieldByName("RestaurantID"); namesOne || !forRestaurant {
			known = append(known, event.Kind().Type)
		}
	}
	var types []string
	for i, name := range typed {
		at := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) })
		if at < 0 {
			return nil, api.Invalid(fmt.Sprintf("types[%d]", i), "unknown_type", "%s %s", expected, strings.Join(known, ", "))
		}
		if !slices.Contains(types, known[at]) {
			types = append(types, known[at])
		}
	}
	return types, nil
}

// registry holds every endpoint, oldest first, so that an event costs one read. Every event of the whole
// system reads it, which is more than one key can serve, so it is stored as copies that change together.
type registry struct {
	Endpoints []WebhookWithSecret `json:"endpoints"`
	Paused    *bool               `json:"paused,omitempty"` // what the service last told the library
}

const registryKind = "registry"

// registryCopy is whichever copy spread picks.
func registryCopy(spread string) store.Key {
	return store.NewKey(registryKind, store.ManyShards.Of("copy", spread))
}

func readRegistry(ctx context.Context, table *store.Table, spread string) (registry, error) {
	r, err := store.Read[registry](ctx, table, registryCopy(spread))
	if r == nil {
		return registry{}, err
	}
	return *r, nil
}

func registryKeys() (keys []store.Key) {
	for _, shard := range store.ManyShards.All("copy") {
		keys = append(keys, store.NewKey(registryKind, shard))
	}
	return keys
}

func changeRegistry(ctx context.Context, tx *store.Tx, change func(*registry) error) error {
	copies := registryKeys()
	return store.Update(ctx, tx, copies[0], func(r *registry) error {
		if err := change(r); err != nil {
			return err
		}
		err := r.pauseIfEmpty(ctx, tx)
		for _, other := range copies[1:] {
			tx.Put(other, r)
		}
		return err
	})
}

// index is an endpoint's place, or -1.
func (r *registry) index(id string) int {
	return slices.IndexFunc(r.Endpoints, func(e WebhookWithSecret) bool { return e.ID == id })
}
