package desk

import (
	"context"

	"orderflow/flow/stage"
	"orderflow/flow/store"
	"orderflow/shop"
)

// Restaurants lists them all, closed ones too.
func Restaurants(ctx context.Context, s *stage.Stage) (all []shop.RestaurantName, err error) {
	for after := (shop.NamesAfter{}); ; {
		var page store.Page[shop.RestaurantName]
		err := s.Invoke(ctx, "restaurants", shop.StepNames, after, &page)
		if all, after.Cursor = append(all, page.Items...), page.NextCursor; err != nil || after.Cursor == "" {
			return all, err
		}
	}
}
