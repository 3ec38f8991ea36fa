package events_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/internal/dev/schema"
)

func TestEventsKeepTheirPublishedSchemas(t *testing.T) {
	report, err := schema.Check(os.DirFS(".."), events.All())
	require.NoError(t, err)
	require.NoError(t, report.Err())
}

func TestEveryFieldHasItsMeaning(t *testing.T) {
	for _, checkout := range []string{"..", "../examples/hotel"} {
		published, err := schema.Published(os.DirFS(checkout))
		require.NoError(t, err)
		require.NotEmpty(t, published)
		for kind, s := range published {
			for _, field := range s.AllFields() {
				assert.NotEmpty(t, field.Meaning(), "give %s of %s a doc tag, and generate the schemas", field.Path, kind.Type)
			}
		}
	}
}

var personal = regexp.MustCompile(`(^|_)(e?mail|phone|mobile|address|street|postcode|zip|name|birth|dob|ip|lat|lng|latitude|longitude|` +
	`location|card|iban|method|secret|token|password|note|comment|message|text|instruction|description)(e?s)?($|_)`)

// aboutABusiness lists the fields whose names look personal, and that describe a restaurant or a dish.
var aboutABusiness = []string{
	"RestaurantUpdated.name", "RestaurantUpdated.address", "RestaurantUpdated.legal_name",
	"DishUpdated.name", "DishPriceChanged.name", "items.name", "seller.name", "seller.address", "seller.legal_name",
	"DishUpdated.description", "DishPriceChanged.description", "zones.name", "option_groups.name", "options.name",
}

func personalFields(parent string, s schema.Schema) (found []string) {
	if items := s.Child("items"); items != nil {
		return personalFields(parent, items)
	}
	for _, name := range s.Fields() {
		if field := parent + "." + name; personal.MatchString(name) && !slices.Contains(aboutABusiness, field) {
			found = append(found, field)
		}
		found = append(found, personalFields(name, s.Field(name))...)
	}
	return found
}

func TestNoEventHasAFieldForPersonalData(t *testing.T) {
	for _, event := range events.All() {
		s, err := schema.Of(event)
		require.NoError(t, err)
		assert.Empty(t, personalFields(event.Kind().Type, s), "events are kept for good: carry an ID, and let subscribers ask")
	}
}

func TestPersonalFieldsAreFoundAtAnyDepth(t *testing.T) {
	type leaky struct {
		events.OrderDelivered
		DeliveryAddress string `json:"delivery_address"`
		Guests          []struct {
			Email string `json:"email"`
		} `json:"guests"`
	}
	s, err := schema.Of(leaky{})
	require.NoError(t, err)
	assert.Equal(t, []string{"leaky.delivery_address", "guests.email"}, personalFields("leaky", s))
}
