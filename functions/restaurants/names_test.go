package restaurants

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/shop"
)

func TestSupportListsEveryRestaurantsName(t *testing.T) {
	h := withRestaurant(t)
	h.Request(servicetest.Admin, "PUT /restaurants/res-2", restaurantWith(object{"name": "Zoë", "address": "2 Side Street", "open": false})).Expect(http.StatusOK)
	var page store.Page[shop.RestaurantName]
	require.Empty(t, h.Step(shop.StepNames, shop.NamesAfter{}, &page))
	assert.Equal(t, []shop.RestaurantName{{RestaurantID: "res-1", Name: "Esempio"}, {RestaurantID: "res-2", Name: "Zoë", Address: "2 Side Street"}}, page.Items)
	assert.Empty(t, page.NextCursor)
}
