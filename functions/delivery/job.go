package delivery

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/auth"
)

type status string

const (
	open        status = "OPEN"
	claimed     status = "CLAIMED"
	pickedUp    status = "PICKED_UP"
	delivered   status = "DELIVERED"
	undelivered status = "UNDELIVERED"
	cancelled   status = "CANCELLED"
)

var statuses = []status{open, claimed, pickedUp, delivered, undelivered, cancelled}

// job is the delivery of one order. Until it is opened, it only holds what overtook the confirmation, and nobody sees it.
type job struct {
	OrderID           string    `json:"order_id,omitempty"`
	Status            status    `json:"status,omitempty"`
	RestaurantID      string    `json:"restaurant_id,omitempty"`
	RestaurantName    string    `json:"restaurant_name,omitempty"`
	RestaurantAddress string    `json:"restaurant_address,omitempty"`
	OpenedAt          time.Time `json:"opened_at,omitempty"`
	ReadyAt           time.Time `json:"ready_at,omitempty"`
	CourierID         string    `json:"courier_id,omitempty"`
	FormerCouriers    []string  `json:"former_couriers,omitempty"`
	FoodHasLeft       bool      `json:"food_has_left,omitempty"` // for good, whatever the status becomes

	Zone         string    `json:"zone,omitempty"`
	Region       string    `json:"region,omitempty"`
	ScheduledFor time.Time `json:"scheduled_for,omitempty"`
	ReadyBy      time.Time `json:"ready_by,omitempty"`
	ClaimedAt    time.Time `json:"claimed_at,omitempty"` // a claim of 0.1.0 has none, and never lapses

	FailReason   events.FailReason   `json:"fail_reason,omitempty"`
	WithdrawnFor events.CancelReason `json:"withdrawn_for,omitempty"`
}

func (j *job) exists() bool { return j != nil && !j.OpenedAt.IsZero() }

func (j *job) open(e events.OrderConfirmed, at time.Time) {
	if j.exists() {
		return
	}
	j.OrderID, j.OpenedAt = e.OrderID, at
	j.RestaurantID, j.RestaurantName, j.RestaurantAddress = e.RestaurantID, e.Seller.Name, e.Seller.Address
	j.Zone, j.Region, j.ScheduledFor, j.ReadyBy = e.Zone, e.Region, e.ScheduledFor, e.ReadyBy
	if j.Status == "" {
		j.Status = open
	}
}

func (j *job) ended() bool {
	return j.Status == delivered || j.Status == undelivered || j.Status == cancelled
}

func (j *job) cancel() {
	if !j.ended() {
		j.Status = cancelled
	}
}

// withdraw cancels the job unless the food has left, or for an admin unless it has ended.
// A workflow gives no reason. Anyone else might not live to cancel the order, so theirs is published.
func (j *job) withdraw(orderID, restaurantID string, reason events.CancelReason) []events.Event {
	if j.ended() || (j.FoodHasLeft && reason != events.ReasonAdmin) {
		return nil
	}
	j.OrderID, j.Status, j.WithdrawnFor = orderID, cancelled, reason
	j.RestaurantID = cmp.Or(j.RestaurantID, restaurantID)
	if reason == "" {
		return nil
	}
	return []events.Event{events.DeliveryWithdrawn{Delivery: j.ref(), Reason: reason, PickedUp: j.FoodHasLeft}}
}

// An action is what a courier or an admin does to a job. It returns the events to publish, and none for a repeat.
type action func(*job, auth.Identity) ([]events.Event, error)

func (j *job) claim(caller auth.Identity, now time.Time) ([]events.Event, error) {
	switch {
	case j.Status == open:
		j.Status, j.CourierID, j.ClaimedAt = claimed, caller.Subject, now
		return []events.Event{events.CourierAssigned{Delivery: j.ref()}}, nil
	case j.heldBy(caller):
		return nil, nil
	}
	return nil, j.conflict(caller)
}

// release is for the courier until pickup. An admin may also take the job from one who has the food and cannot go on.
func (j *job) release(caller auth.Identity) ([]events.Event, error) {
	switch {
	case j.Status == claimed && j.heldBy(caller), caller.IsAdmin() && j.underWay():
		return []events.Event{j.reopen()}, nil
	case j.Status == open && caller.IsAdmin(), j.CourierID != caller.Subject && slices.Contains(j.FormerCouriers, caller.Subject):
		return nil, nil
	}
	return nil, j.conflict(caller)
}

func (j *job) reopen() events.CourierReleased {
	event := events.CourierReleased{Delivery: j.ref()}
	if !slices.Contains(j.FormerCouriers, j.CourierID) {
		j.FormerCouriers = append(j.FormerCouriers, j.CourierID)
	}
	j.Status, j.CourierID = open, ""
	return event
}

// pickUp does not wait for the ticket to be ready: a busy kitchen may hand over the food without pressing anything.
func (j *job) pickUp(caller auth.Identity) ([]events.Event, error) {
	switch {
	case !j.heldBy(caller), j.Status == undelivered:
		return nil, j.conflict(caller)
	case j.Status != claimed:
		return nil, nil
	}
	j.Status, j.FoodHasLeft = pickedUp, true
	return []events.Event{events.DeliveryPickedUp{Delivery: j.ref()}}, nil
}

func (j *job) complete(caller auth.Identity) (happened []events.Event, _ error) {
	switch {
	case j.Status == delivered && (j.heldBy(caller) || caller.IsAdmin()):
		return nil, nil
	case j.Status == pickedUp && j.heldBy(caller), !j.ended() && caller.IsAdmin():
		if !j.FoodHasLeft { // nobody said that it was picked up, and the kitchen must still learn that
			happened = append(happened, events.DeliveryPickedUp{Delivery: j.ref()})
		}
		j.Status, j.FoodHasLeft = delivered, true
		return append(happened, events.DeliveryCompleted{Delivery: j.ref()}), nil
	}
	return nil, j.conflict(caller)
}

// fail is for the courier who has the food. An admin may say it for any food that has left.
func (j *job) fail(caller auth.Identity, reason events.FailReason) ([]events.Event, error) {
	switch {
	case j.FailReason == reason && (j.heldBy(caller) || caller.IsAdmin()):
		return nil, nil
	case j.Status == pickedUp && j.heldBy(caller), j.FoodHasLeft && !j.ended() && caller.IsAdmin():
		j.Status, j.FailReason = undelivered, reason
		return []events.Event{events.DeliveryFailed{Delivery: j.ref(), Reason: reason}}, nil
	}
	return nil, j.conflict(caller)
}

func (j *job) heldBy(caller auth.Identity) bool {
	return j.Status != cancelled && j.CourierID == caller.Subject
}

func (j *job) underWay() bool { return j.Status == claimed || j.Status == pickedUp }

func (j *job) ref() events.Delivery {
	return events.Delivery{OrderRef: events.OrderRef{OrderID: j.OrderID}, CourierID: j.CourierID, RestaurantID: j.RestaurantID}
}

var advice = map[status]string{
	open:        "claim it first",
	claimed:     "pick the food up first",
	pickedUp:    "only an admin can release it now",
	delivered:   "there is nothing left to do",
	undelivered: "it has been given up",
	cancelled:   "do not deliver it",
}

func (j *job) conflict(caller auth.Identity) error {
	if j.underWay() && !j.heldBy(caller) {
		return api.Conflict("job_taken", "another courier has the job")
	}
	return api.Conflict("job_"+strings.ToLower(string(j.Status)), "the job is %s: %s", j.Status, advice[j.Status])
}
