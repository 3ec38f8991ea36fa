package restaurants

import (
	"cmp"
	"strings"
	"time"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/store"
)

type status string

const (
	pending     status = "PENDING"
	accepted    status = "ACCEPTED"
	confirmed   status = "CONFIRMED"
	ready       status = "READY"
	delivered   status = "DELIVERED" // this and the next are only a pickup's
	undelivered status = "UNDELIVERED"
	rejected    status = "REJECTED"
	cancelled   status = "CANCELLED"
)

var statuses = []status{pending, accepted, confirmed, ready, delivered, undelivered, rejected, cancelled}

// ticket is the kitchen's copy of an order. Until it has items it is only a tombstone, which nobody sees.
type ticket struct {
	OrderID      string              `json:"order_id"`
	RestaurantID string              `json:"restaurant_id"`
	Status       status              `json:"status"`
	Items        []events.Item       `json:"items,omitempty"`
	ReceivedAt   time.Time           `json:"received_at,omitempty"`
	AcceptBy     time.Time           `json:"accept_by,omitempty"`
	ReadyAt      time.Time           `json:"ready_at,omitempty"`
	CancelReason events.CancelReason `json:"cancel_reason,omitempty"`

	Fulfilment   events.Fulfilment `json:"fulfilment,omitempty"`
	ScheduledFor time.Time         `json:"scheduled_for,omitempty"`
	PrepMinutes  int64             `json:"prep_minutes,omitempty"` // the restaurant's usual, until the kitchen gives its own
	ReadyBy      time.Time         `json:"ready_by,omitempty"`

	Refunded         []events.Portions `json:"refunded,omitempty"`
	RefundedSequence int64             `json:"refunded_seq,omitempty"` // of the event that Refunded is from
}

func ticketKey(orderID string) store.Key { return store.NewKey("ticket", orderID) }

// listedAs keeps a ticket where it is at its confirmation, since each move in an index is two writes.
func (s status) listedAs() status {
	if s == accepted {
		return confirmed
	}
	return s
}

func ticketsPartition(restaurantID string, s status) string {
	return store.Join("tickets", restaurantID, string(s))
}

func (t *ticket) Entries() []store.Entry {
	if !t.belongsTo(t.RestaurantID) {
		return nil
	}
	return []store.Entry{{
		Index: listIndex, Partition: ticketsPartition(t.RestaurantID, t.Status.listedAs()), Sort: store.Join(store.Time(t.ReceivedAt), t.OrderID),
	}}
}

func (t *ticket) belongsTo(restaurantID string) bool {
	return t != nil && len(t.Items) > 0 && t.RestaurantID == restaurantID
}

func (t *ticket) ref() events.Ticket {
	return events.Ticket{OrderRef: events.OrderRef{OrderID: t.OrderID}, RestaurantID: t.RestaurantID}
}

// submit leaves the status to a confirmation or cancellation that overtook it.
func (t *ticket) submit(e events.OrderSubmitted, at time.Time) {
	t.OrderID, t.RestaurantID, t.Items, t.AcceptBy, t.ReceivedAt = e.OrderID, e.RestaurantID, e.Items, e.AcceptBy, at
	t.Fulfilment, t.ScheduledFor, t.PrepMinutes = e.Fulfilment, e.ScheduledFor, e.PrepMinutes
	if t.Status == "" {
		t.Status = pending
	}
}

// confirm returns TicketReady if the kitchen has already said so.
func (t *ticket) confirm(e events.OrderConfirmed, at time.Time) events.Event {
	if len(t.Items) == 0 {
		t.OrderID, t.RestaurantID, t.Items, t.ReceivedAt = e.OrderID, e.RestaurantID, e.Items, at
		t.Fulfilment, t.ScheduledFor = e.Fulfilment, e.ScheduledFor
	}
	t.ReadyBy = cmp.Or(t.ReadyBy, e.ReadyBy)
	if t.Status == "" || t.Status == pending || t.Status == accepted {
		t.Status = confirmed
	}
	return t.announceReady()
}

func (t *ticket) ended() bool {
	return t.Status == delivered || t.Status == undelivered || t.Status == rejected || t.Status == cancelled
}

// leave takes a ticket off the list to cook once its food has gone, though nobody pressed ready. It may overtake the confirmation.
func (t *ticket) leave() {
	if !t.ended() {
		t.Status = ready
	}
}

// refund notes the order's running total of refunded portions, unless a later event has already said.
func (t *ticket) refund(portions []events.Portions, sequence int64) {
	if sequence > t.RefundedSequence {
		t.Refunded, t.RefundedSequence = portions, sequence
	}
}

func (t *ticket) cancel(e events.OrderCancelled) {
	t.OrderID, t.RestaurantID, t.CancelReason = e.OrderID, e.RestaurantID, e.Reason
	if !t.ended() {
		t.Status = cancelled
	}
}

// An action is what a kitchen does to a ticket. It returns the event to publish, or nil for a repeat.
type action func(t *ticket, now time.Time) (events.Event, error)

// accept does not look at the deadline: one write on the order decides between an answer and its time-out.
// With no minutes it takes the usual time, but is not due before a scheduled order's own.
func (t *ticket) accept(now time.Time, minutes int64) (events.Event, error) {
	switch {
	case t.Status == rejected || t.Status == cancelled:
		return nil, t.conflict("do not cook it")
	case t.Status != pending && minutes != 0 && minutes != t.PrepMinutes:
		return nil, t.conflict("it was accepted with another prep_minutes, which cannot change")
	case t.Status != pending:
		return nil, nil
	}
	t.Status, t.PrepMinutes = accepted, cmp.Or(minutes, t.PrepMinutes, events.DefaultPrepMinutes)
	if t.ReadyBy = now.Add(time.Duration(t.PrepMinutes) * time.Minute); minutes == 0 && t.ReadyBy.Before(t.ScheduledFor) {
		t.ReadyBy = t.ScheduledFor
	}
	return events.TicketAccepted{Ticket: t.ref(), ReadyBy: t.ReadyBy, PrepMinutes: minutes}, nil
}

func (t *ticket) reject(time.Time) (events.Event, error) {
	switch t.Status {
	case pending:
		t.Status = rejected
		return events.TicketRejected{Ticket: t.ref()}, nil
	case rejected:
		return nil, nil
	case cancelled, delivered, undelivered:
		return nil, t.conflict("there is nothing to reject")
	}
	return nil, t.conflict("cancel the order instead")
}

// markReady remembers a kitchen that is a moment ahead of the confirmation, so that it need not press twice.
func (t *ticket) markReady(now time.Time) (events.Event, error) {
	switch t.Status {
	case pending:
		return nil, t.conflict("accept it first")
	case rejected, cancelled:
		return nil, t.conflict("nobody will come for it")
	case delivered, undelivered:
		return nil, nil
	}
	if t.ReadyAt.IsZero() {
		t.ReadyAt = now
	}
	return t.announceReady(), nil
}

func (t *ticket) announceReady() events.Event {
	if t.Status != confirmed || t.ReadyAt.IsZero() {
		return nil
	}
	t.Status = ready
	return events.TicketReady{Ticket: t.ref(), ReadyAt: t.ReadyAt}
}

func (t *ticket) conflict(advice string) error {
	return api.Conflict("ticket_"+strings.ToLower(string(t.Status)), "the ticket is %s: %s", t.Status, advice)
}
