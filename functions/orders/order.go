package orders

import (
	"time"

	"orderflow/events"
	"orderflow/flow/workflow"
	"orderflow/shop/pricing"
	"orderflow/shop/zones"
)

// order is an order's row. Its methods are the rules: each is safe to repeat, and notes what it made happen.
type order struct {
	ID           string    `json:"id"`
	CustomerID   string    `json:"customer_id"`
	RestaurantID string    `json:"restaurant_id"`
	PlacedAt     time.Time `json:"placed_at"`
	Fingerprint  string    `json:"fingerprint"` // of the request that placed it

	Items               []events.Item `json:"items"`
	DeliveryFeeMinor    int64         `json:"delivery_fee_minor"`
	TotalMinor          int64         `json:"total_minor"`
	Currency            string        `json:"currency"`
	Seller              events.Seller `json:"seller"`
	TimeZone            string        `json:"time_zone"`
	AcceptWithinSeconds int64         `json:"accept_within"`

	events.Prices               // read them through bill, which completes those of 0.1.0
	TipMinor      int64         `json:"tip_minor,omitempty"`
	Promotion     *promotionUse `json:"promotion,omitempty"`

	Fulfilment   events.Fulfilment `json:"fulfilment,omitempty"`
	ScheduledFor time.Time         `json:"scheduled_for,omitempty"`
	CookFrom     time.Time         `json:"cook_from,omitempty"` // when the kitchen is to be asked, if that is not at once
	events.Logistics

	PaymentMethod   string            `json:"payment_method"`
	DeliveryAddress string            `json:"address"`
	Phone           string            `json:"phone,omitempty"`
	Note            string            `json:"note,omitempty"`
	Name            string            `json:"name,omitempty"`
	PostalCode      string            `json:"postal_code,omitempty"`
	Location        *zones.Location   `json:"location,omitempty"`
	LineNotes       map[string]string `json:"line_notes,omitempty"` // by line ID, and apart from Items, which events carry

	Status          status              `json:"status"`
	CancelReason    events.CancelReason `json:"cancel_reason,omitempty"`
	CancelCode      string              `json:"cancel_code,omitempty"`  // of the check that refused it
	CancelledBy     string              `json:"cancelled_by,omitempty"` // the last admin who asked for it
	ChallengeFailed bool                `json:"challenge_failed,omitempty"`
	FailReason      events.FailReason   `json:"fail_reason,omitempty"`
	TimeToCook      bool                `json:"time_to_cook,omitempty"` // CookFrom has come
	ChallengePassed bool                `json:"challenge_passed,omitempty"`
	Confirmed       bool                `json:"confirmed,omitempty"` // stays true after a cancellation
	Overdue         bool                `json:"overdue,omitempty"`
	FoodStayed      bool                `json:"food_stayed,omitempty"` // the job said so, when it was withdrawn
	ReadyBy         time.Time           `json:"ready_by,omitempty"`
	Promised        bool                `json:"promised,omitempty"` // somebody chose ReadyBy, so the delivery time-out counts from it
	ReadyAt         time.Time           `json:"ready_at,omitempty"`
	CourierID       string              `json:"courier_id,omitempty"`
	JobSequence     int64               `json:"job_seq,omitempty"` // of the event that CourierID is from

	// RefundedMinor ≤ ReservedMinor ≤ CapturedMinor.
	CapturedMinor int64 `json:"captured_minor,omitempty"`
	ReservedMinor int64 `json:"reserved_minor,omitempty"` // for refunds, paid or still owed
	RefundedMinor int64 `json:"refunded_minor,omitempty"`

	Reserved         pricing.Shares  `json:"reserved,omitempty"`        // what ReservedMinor is made of; read it through account
	Unshared         pricing.Account `json:"unshared,omitempty"`        // the part of that for refunds which 0.1.0 left owed
	WithdrawnMinor   int64           `json:"withdrawn_minor,omitempty"` // of refunds that were set aside, and are no longer
	Unbooked         []unbooked      `json:"unbooked,omitempty"`
	BlockedMinor     int64           `json:"blocked_minor,omitempty"` // by disputes
	DisputeSequence  int64           `json:"dispute_seq,omitempty"`   // of the event that BlockedMinor is from
	TipRefundedMinor int64           `json:"tip_refunded_minor,omitempty"`

	Erased    bool `json:"erased,omitempty"`    // its personal details have gone
	Forgotten bool `json:"forgotten,omitempty"` // with its customer, so it counts for no points
	Awaited   bool `json:"awaited,omitempty"`   // by its customer's erasure

	Run  workflow.Run `json:"run"`
	Wait *wait        `json:"wait,omitempty"`

	news       []events.Event
	newRefunds []*refund
}

func (o *order) summary() events.Order {
	return events.Order{
		OrderRef: events.OrderRef{OrderID: o.ID}, CustomerID: o.CustomerID, RestaurantID: o.RestaurantID,
		TimeZone: o.TimeZone, TotalMinor: o.TotalMinor, Currency: o.Currency,
		TipMinor: o.TipMinor, Fulfilment: o.Fulfilment, ScheduledFor: o.ScheduledFor,
	}
}

func (o *order) announce(event events.Event) { o.news = append(o.news, event) }

// endChallenge takes the outcome of 3-D Secure.
func (o *order) endChallenge(authorised bool) {
	switch {
	case !authorised && o.mayCancel(events.ReasonPaymentDeclined):
		o.ChallengeFailed = true
		o.cancel(events.ReasonPaymentDeclined)
	case authorised && o.Status == awaitingPayment:
		o.ChallengePassed = true
	}
}

// submit asks the restaurant, which has from askedAt to answer.
func (o *order) submit(askedAt time.Time) {
	if o.Status.before(awaitingRestaurant) {
		o.Status = awaitingRestaurant
		acceptBy := askedAt.Add(time.Duration(o.AcceptWithinSeconds) * time.Second)
		o.announce(events.OrderSubmitted{Order: o.summary(), Items: o.Items, AcceptBy: acceptBy, Logistics: o.Logistics})
	}
}

func (o *order) accept(e events.TicketAccepted) {
	if o.Status == awaitingRestaurant {
		o.Status, o.ReadyBy = accepted, e.ReadyBy
		o.Promised = e.PrepMinutes > 0 || !o.ScheduledFor.IsZero() || o.PrepMinutes > events.DefaultPrepMinutes
	}
}

// confirm follows the capture of the payment.
func (o *order) confirm() {
	if o.Status == accepted {
		o.Status, o.Confirmed, o.CapturedMinor = confirmed, true, o.TotalMinor
		o.announce(events.OrderConfirmed{
			Order: o.summary(), Items: o.Items, DeliveryFeeMinor: o.DeliveryFeeMinor, Seller: o.Seller, Prices: o.Prices, Logistics: o.Logistics,
			ReadyBy: o.ReadyBy,
		})
	}
}

// assign notes who holds the job, unless a later event has already said.
func (o *order) assign(courierID string, sequence int64) {
	if sequence > o.JobSequence {
		o.CourierID, o.JobSequence = courierID, sequence
	}
}

func (o *order) pickUp() {
	if o.Status == confirmed {
		o.Status = outForDelivery
	}
}

// deliver may overtake the news of the pickup.
func (o *order) deliver() {
	if o.underWay() {
		o.Status, o.Run.Settled = delivered, true
		o.announce(events.OrderDelivered{Order: o.summary()})
	}
}

// fail leaves the money and the stock where they are. It may overtake the news of the pickup.
func (o *order) fail(reason events.FailReason) {
	if o.underWay() {
		o.Status, o.FailReason, o.Run.Settled = undelivered, reason, true
		o.announce(events.OrderUndelivered{Order: o.summary(), Reason: reason})
	}
}

func (o *order) underWay() bool { return o.Status == confirmed || o.Status == outForDelivery }

// runLate is what the delivery time-out does once the food has left, or a pickup's is ready: it cancels nothing.
func (o *order) runLate() {
	if o.Fulfilment != events.ByPickup {
		o.pickUp()
	}
	if o.underWay() && !o.Overdue {
		o.Overdue = true
		o.announce(events.OrderOverdue{Order: o.summary()})
	}
}
