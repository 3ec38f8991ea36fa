package client

import (
	"context"
	"time"
)

// Promotion is a restaurant's code. In a PUT, a field that is zero keeps its value.
type Promotion struct {
	Code              string    `json:"code,omitempty"`
	PercentOff        float64   `json:"percent_off,omitempty"`
	AmountOffMinor    int64     `json:"amount_off_minor,omitempty"`
	FreeDelivery      bool      `json:"free_delivery,omitempty"`
	MinimumOrderMinor int64     `json:"minimum_order_minor,omitempty"`
	StartsAt          time.Time `json:"starts_at,omitzero"`
	EndsAt            time.Time `json:"ends_at,omitzero"`
	MaxUses           int64     `json:"max_uses,omitempty"`
	OncePerCustomer   bool      `json:"once_per_customer,omitempty"`
	Uses              int64     `json:"uses,omitempty"` // a PUT ignores it
}

// PutPromotion creates or changes a promotion.
func (c Client) PutPromotion(ctx context.Context, restaurantID string, p Promotion) (Promotion, error) {
	path := route("PUT /promotions/%s/%s", restaurantID, p.Code)
	p.Code, p.Uses = "", 0
	return Call[Promotion](ctx, c, Request{Route: path, Body: p})
}

// Promotion reads a promotion.
func (c Client) Promotion(ctx context.Context, restaurantID, code string) (Promotion, error) {
	return Call[Promotion](ctx, c, Request{Route: route("GET /promotions/%s/%s", restaurantID, code)})
}

// Promotions lists a restaurant's promotions.
func (c Client) Promotions(ctx context.Context, restaurantID string) ([]Promotion, error) {
	return List[Promotion](ctx, c, route("GET /promotions/%s", restaurantID))
}
