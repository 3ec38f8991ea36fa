package client

import (
	"context"
	"net/url"
	"time"

	"orderflow/events"
)

// The statuses of an order. Tickets and jobs use the same words where they mean the same.
const (
	AwaitingPayment    = "AWAITING_PAYMENT"
	Scheduled          = "SCHEDULED"
	AwaitingRestaurant = "AWAITING_RESTAURANT"
	Accepted           = "ACCEPTED"
	Confirmed          = "CONFIRMED"
	OutForDelivery     = "OUT_FOR_DELIVERY"
	Delivered          = "DELIVERED"
	Undelivered        = "UNDELIVERED"
	Cancelled          = "CANCELLED"
)

// Order is an order as the caller may see it.
type Order struct {
	OrderID         string              `json:"order_id"`
	CustomerID      string              `json:"customer_id"`
	RestaurantID    string              `json:"restaurant_id"`
	Status          string              `json:"status"`
	CancelReason    events.CancelReason `json:"cancel_reason,omitempty"`
	CancelCode      string              `json:"cancel_code,omitempty"`
	ChallengeFailed bool                `json:"challenge_failed,omitempty"`
	FailReason      events.FailReason   `json:"fail_reason,omitempty"`
	PlacedAt        time.Time           `json:"placed_at"`
	CookFrom        time.Time           `json:"cook_from,omitzero"`
	ReadyBy         time.Time           `json:"ready_by,omitzero"`
	ReadyAt         time.Time           `json:"ready_at,omitzero"`
	Quote
	Name            string    `json:"name,omitempty"`
	Note            string    `json:"note,omitempty"`
	RefundedMinor   int64     `json:"refunded_minor"`
	CourierID       string    `json:"courier_id,omitempty"`
	DeliveryAddress string    `json:"delivery_address,omitempty"`
	Phone           string    `json:"phone,omitempty"`
	PostalCode      string    `json:"postal_code,omitempty"`
	Location        *Location `json:"location,omitempty"`
}

// Final reports whether the status will never change again.
func (o Order) Final() bool {
	return o.Status == Delivered || o.Status == Undelivered || o.Status == Cancelled
}

// Refund is money that is owed or was returned.
type Refund struct {
	RefundID    string       `json:"refund_id"`
	Status      string       `json:"status"`
	AmountMinor int64        `json:"amount_minor"`
	Currency    string       `json:"currency"`
	Reason      string       `json:"reason"`
	Taxes       []events.Tax `json:"taxes,omitempty"`
}

// PlaceOrder places one order for each key.
func (c Client) PlaceOrder(ctx context.Context, key string, checkout Checkout) (Order, error) {
	return Call[Order](ctx, c, Request{Route: "POST /orders", Key: key, Body: checkout})
}

// Order reads an order.
func (c Client) Order(ctx context.Context, id string) (Order, error) {
	return Call[Order](ctx, c, Request{Route: route("GET /orders/%s", id)})
}

// Orders lists the caller's orders, or for an admin all that match a filter, which may be nil.
func (c Client) Orders(ctx context.Context, filter url.Values) ([]Order, error) {
	return List[Order](ctx, c, "GET /orders?"+filter.Encode())
}

// CancelOrder succeeds only if the order ends cancelled.
func (c Client) CancelOrder(ctx context.Context, id string) (Order, error) {
	return Call[Order](ctx, c, Request{Route: route("POST /orders/%s/cancel", id)})
}

// Refund asks for one refund for each key. An amount of 0 means all that is left.
func (c Client) Refund(ctx context.Context, key, orderID, reason string, amountMinor int64) (Refund, error) {
	body := map[string]any{"reason": reason}
	if amountMinor != 0 {
		body["amount_minor"] = amountMinor
	}
	return Call[Refund](ctx, c, Request{Route: route("POST /orders/%s/refunds", orderID), Key: key, Body: body})
}

// RefundLines asks for one refund for each key, of some portions of an order's lines.
func (c Client) RefundLines(ctx context.Context, key, orderID, reason string, lines ...events.Portions) (Refund, error) {
	body := map[string]any{"reason": reason, "lines": lines}
	return Call[Refund](ctx, c, Request{Route: route("POST /orders/%s/refunds", orderID), Key: key, Body: body})
}

// Refunds lists an order's refunds.
func (c Client) Refunds(ctx context.Context, orderID string) ([]Refund, error) {
	return List[Refund](ctx, c, route("GET /orders/%s/refunds", orderID))
}
