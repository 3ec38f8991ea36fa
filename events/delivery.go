package events

// Delivery names an order's delivery job and its courier.
type Delivery struct {
	OrderRef
	CourierID    string `json:"courier_id,omitempty" doc:"The ID of the courier who has the job, or has just given it back. Absent if there is none." example:"cou-7"`
	RestaurantID string `json:"restaurant_id,omitempty" doc:"The restaurant's ID. An event of 0.1.0 has none." example:"res-31"`
}

func (d Delivery) Subject() string { return "deliveries/" + d.OrderID }

// CourierAssigned says that a courier claimed the job.
type CourierAssigned struct {
	Delivery
}

// CourierReleased says that the job was given back and is open again.
type CourierReleased struct {
	Delivery
	TimedOut bool `json:"timed_out,omitempty" doc:"True if the job was taken back because the courier did not pick the food up in time."`
}

// DeliveryPickedUp says that the food has left the restaurant.
type DeliveryPickedUp struct {
	Delivery
}

// DeliveryCompleted says that the food was handed over.
type DeliveryCompleted struct {
	Delivery
}

// DeliveryFailed says that the courier has the food and cannot hand it over. OrderUndelivered follows.
type DeliveryFailed struct {
	Delivery
	Reason FailReason `json:"reason" minLength:"1" doc:"Why the food could not be handed over: customer_absent, wrong_address or damaged. More values may come." example:"customer_absent"`
}

// DeliveryWithdrawn says that the job was called off to cancel its order. OrderCancelled follows.
type DeliveryWithdrawn struct {
	Delivery
	Reason   CancelReason `json:"reason" enum:"restaurant,admin" doc:"Who cancelled the order." example:"restaurant"`
	PickedUp bool         `json:"picked_up" doc:"Whether the food had left the restaurant." example:"false"`
}

func (CourierAssigned) Kind() Kind   { return Kind{Type: "CourierAssigned", Version: 1} }
func (CourierReleased) Kind() Kind   { return Kind{Type: "CourierReleased", Version: 1} }
func (DeliveryPickedUp) Kind() Kind  { return Kind{Type: "DeliveryPickedUp", Version: 1} }
func (DeliveryCompleted) Kind() Kind { return Kind{Type: "DeliveryCompleted", Version: 1} }
func (DeliveryFailed) Kind() Kind    { return Kind{Type: "DeliveryFailed", Version: 1} }
func (DeliveryWithdrawn) Kind() Kind { return Kind{Type: "DeliveryWithdrawn", Version: 1} }
