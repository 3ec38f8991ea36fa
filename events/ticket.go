package events

import "time"

// Ticket names the kitchen's copy of an order.
type Ticket struct {
	OrderRef
	RestaurantID string `json:"restaurant_id" minLength:"1" doc:"The restaurant's ID." example:"res-31"`
}

func (t Ticket) Subject() string { return "tickets/" + t.OrderID }

// TicketAccepted is the kitchen's yes. A cancellation may still have come first: OrderConfirmed settles it.
type TicketAccepted struct {
	Ticket
	ReadyBy     time.Time `json:"ready_by,omitzero" doc:"When the kitchen expects the food to be ready." example:"2027-01-08T19:03:15Z"`
	PrepMinutes int64     `json:"prep_minutes,omitempty" minimum:"0" doc:"How many minutes the kitchen said it needs. Absent if it named no time, so that its usual one applies." example:"20"`
}

// TicketRejected is the kitchen's no.
type TicketRejected struct {
	Ticket
}

// TicketReady says that the food waits for its courier or its customer.
type TicketReady struct {
	Ticket
	ReadyAt time.Time `json:"ready_at" doc:"When the kitchen said that the food was ready." example:"2027-01-08T19:01:40Z"`
}

// TicketCollected says that the customer has fetched a pickup order. OrderDelivered follows.
type TicketCollected struct {
	Ticket
}

// TicketUncollected says that nobody came for a pickup order. OrderUndelivered follows.
type TicketUncollected struct {
	Ticket
}

// TicketWithdrawn says that a pickup's ticket was called off to cancel its order. OrderCancelled follows.
type TicketWithdrawn struct {
	Ticket
	Reason CancelReason `json:"reason" enum:"restaurant,admin" doc:"Who cancelled the order." example:"restaurant"`
}

func (TicketAccepted) Kind() Kind    { return Kind{Type: "TicketAccepted", Version: 1} }
func (TicketRejected) Kind() Kind    { return Kind{Type: "TicketRejected", Version: 1} }
func (TicketReady) Kind() Kind       { return Kind{Type: "TicketReady", Version: 1} }
func (TicketCollected) Kind() Kind   { return Kind{Type: "TicketCollected", Version: 1} }
func (TicketUncollected) Kind() Kind { return Kind{Type: "TicketUncollected", Version: 1} }
func (TicketWithdrawn) Kind() Kind   { return Kind{Type: "TicketWithdrawn", Version: 1} }
