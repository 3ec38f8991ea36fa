// Package events holds the food backend's published contracts: a Go type for each event.
package events

import "orderflow/flow/event"

// Event is any of them.
type Event = event.Event

// Kind identifies one version of an event's schema.
type Kind = event.Kind

// OrderRef is the part of an event that names its order.
type OrderRef struct {
	OrderID string `json:"order_id" minLength:"1" doc:"The order's ID." example:"ord-5k2qzt7vhm3xw4bnc6ydr2fjae"`
}

// CorrelationID is the order's ID.
func (r OrderRef) CorrelationID() string { return r.OrderID }
