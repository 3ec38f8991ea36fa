package events

import "time"

// Order is what every event of the orders service says about its order.
type Order struct {
	OrderRef
	CustomerID   string `json:"customer_id" minLength:"1" doc:"The ID of the customer who placed the order." example:"cus-200"`
	RestaurantID string `json:"restaurant_id" minLength:"1" doc:"The restaurant's ID." example:"res-31"`
	TimeZone     string `json:"time_zone" minLength:"1" doc:"The restaurant's IANA time zone." example:"Europe/London"`
	TotalMinor   int64  `json:"total_minor" minimum:"0" doc:"What the customer pays, with the delivery fee, tax and tip. Refunds do not lower it." example:"2450"`
	Currency     string `json:"currency" pattern:"^[A-Z]{3}$" doc:"The ISO 4217 code of the currency of every amount." example:"GBP"`

	TipMinor     int64      `json:"tip_minor,omitempty" minimum:"0" doc:"The part of the total that is a tip."`
	Fulfilment   Fulfilment `json:"fulfilment,omitempty" enum:"delivery,pickup" doc:"How the food reaches the customer. Absent means delivery." example:"delivery"`
	ScheduledFor time.Time  `json:"scheduled_for,omitzero" doc:"When the customer wants the food. Absent means as soon as possible."`
}

// Fulfilment is how the food reaches its customer.
type Fulfilment string

// An order of 0.1.0 has neither, and is a delivery: compare with ByPickup.
const (
	ByDelivery Fulfilment = "delivery"
	ByPickup   Fulfilment = "pickup"
)

// Logistics is what the restaurant had set for cooking and carrying an order when that was placed.
type Logistics struct {
	Zone        string `json:"zone,omitempty" doc:"The name of the restaurant's delivery zone that the address is in." example:"Centre"`
	Region      string `json:"region,omitempty" doc:"The region of the couriers who may carry it." example:"london"`
	PrepMinutes int64  `json:"prep_minutes,omitempty" minimum:"0" doc:"How many minutes the kitchen usually takes. An order of 0.1.0 has none." example:"20"`
}

func (o Order) Subject() string { return "orders/" + o.OrderID }

// Item is one line of an order, at the price it was sold for.
type Item struct {
	DishID     string `json:"dish_id" minLength:"1" doc:"The dish's ID, which is unique within its restaurant." example:"d-5"`
	Name       string `json:"name" doc:"The dish's name when the order was placed." example:"Margherita"`
	Qty        int64  `json:"qty" minimum:"1" doc:"How many portions were ordered." example:"2"`
	PriceMinor int64  `json:"price_minor" minimum:"0" doc:"The price of one portion, with its options." example:"1150"`

	LineID        string         `json:"line_id,omitempty" doc:"The line's ID within the order: line-1, line-2 and so on. A line of 0.1.0 has only dish_id, name, qty and price_minor." example:"line-1"`
	Options       []ChosenOption `json:"options,omitempty" doc:"The options chosen for each portion."`
	AmountMinor   int64          `json:"amount_minor,omitempty" minimum:"0" doc:"qty times price_minor, before any discount." example:"2300"`
	DiscountMinor int64          `json:"discount_minor,omitempty" minimum:"0" doc:"The line's share of the order's discount."`
	TaxRate       float64        `json:"tax_rate,omitempty" minimum:"0" doc:"The line's rate of tax, as a percentage." example:"20"`
	TaxMinor      int64          `json:"tax_minor,omitempty" minimum:"0" doc:"The line's share of the order's tax." example:"383"`
}

// Seller is the restaurant as it stood when the order was placed.
type Seller struct {
	Name       string `json:"name" doc:"The name under which the restaurant trades." example:"Trattoria Esempio"`
	Address    string `json:"address,omitempty" doc:"The restaurant's address, where couriers collect." example:"31 Sample Road, London"`
	LegalName  string `json:"legal_name,omitempty" doc:"The restaurant's legal name, for invoices." example:"Esempio Ltd"`
	TaxID      string `json:"tax_id,omitempty" doc:"The restaurant's tax number, for invoices." example:"GB000000000"`
	TaxRateBps int64  `json:"tax_rate_bps" minimum:"0" doc:"The rate of tax on whatever has no tax class, in basis points: 2000 is 20%." example:"2000"`
}

// OrderPlaced says that an order was priced and stored. Nothing is reserved or paid yet.
type OrderPlaced struct {
	Order
	Items            []Item `json:"items" minItems:"1" doc:"The order's lines, at the prices that they were sold for."`
	DeliveryFeeMinor int64  `json:"delivery_fee_minor" minimum:"0" doc:"The delivery fee. It is 0 for a pickup, and with a promotion for free delivery." example:"150"`
	Prices
	Logistics
}

// OrderSubmitted asks the restaurant to accept an order whose stock and payment are held.
type OrderSubmitted struct {
	Order
	Items    []Item    `json:"items" minItems:"1" doc:"The order's lines, at the prices that they were sold for."`
	AcceptBy time.Time `json:"accept_by" doc:"When the order is cancelled, if the kitchen has not answered by then." example:"2027-01-08T18:52:07Z"`
	Logistics
}

// OrderConfirmed says that the restaurant accepted and the payment was captured.
type OrderConfirmed struct {
	Order
	Items            []Item    `json:"items" minItems:"1" doc:"The order's lines, at the prices that they were sold for."`
	DeliveryFeeMinor int64     `json:"delivery_fee_minor" minimum:"0" doc:"The delivery fee. It is 0 for a pickup, and with a promotion for free delivery." example:"150"`
	Seller           Seller    `json:"seller" doc:"The restaurant as it was when the order was placed, for the invoice."`
	ReadyBy          time.Time `json:"ready_by,omitzero" doc:"When the kitchen expects the food to be ready." example:"2027-01-08T19:03:15Z"`
	Prices
	Logistics
}

// OrderDelivered says that the customer has the food. It is final.
type OrderDelivered struct {
	Order
}

// OrderUndelivered says that the food was made and did not reach the customer. It is final, and refunds nothing.
type OrderUndelivered struct {
	Order
	Reason FailReason `json:"reason" minLength:"1" doc:"Why the food did not arrive: customer_absent, wrong_address, damaged or not_collected. More values may come." example:"customer_absent"`
}

// OrderCancelled says that an order will not be delivered. It is final; a void or a refund follows.
type OrderCancelled struct {
	Order
	Reason    CancelReason `json:"reason" enum:"out_of_stock,payment_declined,payment_timeout,payment_failed,restaurant_rejected,restaurant_timeout,delivery_timeout,customer,restaurant,admin,system" doc:"Who or what cancelled the order." example:"payment_declined"`
	Confirmed bool         `json:"confirmed" doc:"Whether the order had been confirmed, and so paid." example:"false"`
	Code      string       `json:"code,omitempty" doc:"The code with which a check refused the order before payment. The reason is then admin."`

	ChallengeFailed bool `json:"challenge_failed,omitempty" doc:"The payment failed at 3-D Secure. The reason is then payment_declined."`
}

// OrderOverdue says that food was picked up but not delivered in time, or is ready and was not collected. The order goes on waiting.
type OrderOverdue struct {
	Order
}

// RefundRequested says that an amount is owed to the customer and set aside for a refund.
type RefundRequested struct {
	Order
	RefundID    string `json:"refund_id" minLength:"1" doc:"The refund's ID, which stays the same when it is tried again." example:"ref-7hq2m4xkcw6dt3zbn5vyr2jpsa"`
	AmountMinor int64  `json:"amount_minor" minimum:"1" doc:"The amount of this refund." example:"2450"`

	Shares      []Share    `json:"shares,omitempty" doc:"How the amount divides among the lines, the delivery fee and the tip."`
	RefundedQty []Portions `json:"refunded_qty,omitempty" doc:"The portions of each line that have been refunded so far, this refund included. The highest sequence wins."`
}

// OrderRefunded says that the provider took a refund. It is published once for each refund.
type OrderRefunded struct {
	Order
	RefundID      string `json:"refund_id" minLength:"1" doc:"The refund's ID, which stays the same when it is tried again." example:"ref-7hq2m4xkcw6dt3zbn5vyr2jpsa"`
	AmountMinor   int64  `json:"amount_minor" minimum:"1" doc:"The amount of this refund." example:"2450"`
	RefundedMinor int64  `json:"refunded_minor" minimum:"1" doc:"The sum of the order's refunds so far, this one included." example:"2450"`
	Confirmed     bool   `json:"confirmed" doc:"Whether the order had been confirmed. If not, it was cancelled as its card was charged, and has no invoice." example:"true"`

	Shares           []Share `json:"shares,omitempty" doc:"How the amount divides among the lines, the delivery fee and the tip. An event of 0.1.0 has none."`
	TipRefundedMinor int64   `json:"tip_refunded_minor,omitempty" minimum:"0" doc:"The part of refunded_minor that was the tip."`
}

func (OrderPlaced) Kind() Kind      { return Kind{Type: "OrderPlaced", Version: 1} }
func (OrderSubmitted) Kind() Kind   { return Kind{Type: "OrderSubmitted", Version: 1} }
func (OrderConfirmed) Kind() Kind   { return Kind{Type: "OrderConfirmed", Version: 1} }
func (OrderDelivered) Kind() Kind   { return Kind{Type: "OrderDelivered", Version: 1} }
func (OrderUndelivered) Kind() Kind { return Kind{Type: "OrderUndelivered", Version: 1} }
func (OrderCancelled) Kind() Kind   { return Kind{Type: "OrderCancelled", Version: 1} }
func (OrderOverdue) Kind() Kind     { return Kind{Type: "OrderOverdue", Version: 1} }
func (RefundRequested) Kind() Kind  { return Kind{Type: "RefundRequested", Version: 1} }
func (OrderRefunded) Kind() Kind    { return Kind{Type: "OrderRefunded", Version: 1} }

// CancelReason says who or what cancelled an order.
type CancelReason string

// The reasons for a cancellation.
const (
	ReasonOutOfStock         CancelReason = "out_of_stock"
	ReasonPaymentDeclined    CancelReason = "payment_declined"
	ReasonPaymentTimeout     CancelReason = "payment_timeout"
	ReasonPaymentFailed      CancelReason = "payment_failed"
	ReasonRestaurantRejected CancelReason = "restaurant_rejected"
	ReasonRestaurantTimeout  CancelReason = "restaurant_timeout"
	ReasonDeliveryTimeout    CancelReason = "delivery_timeout"
	ReasonCustomer           CancelReason = "customer"
	ReasonRestaurant         CancelReason = "restaurant"
	ReasonAdmin              CancelReason = "admin"
	ReasonSystem             CancelReason = "system"
)

// FailReason says why food that was made did not reach its customer.
type FailReason string

// A courier gives one of the first three. The last is a pickup's.
const (
	FailCustomerAbsent FailReason = "customer_absent"
	FailWrongAddress   FailReason = "wrong_address"
	FailDamaged        FailReason = "damaged"
	FailNotCollected   FailReason = "not_collected"
)
