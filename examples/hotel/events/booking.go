package events

import "orderflow/flow/event"

// Stay is one room for one night. Each event of a booking embeds it, and so has its fields and methods.
type Stay struct {
	BookingID string `json:"booking_id" minLength:"1" doc:"The booking's ID." example:"bkg-1"`
	Room      string `json:"room" minLength:"1" doc:"The room's number." example:"101"`
	Night     string `json:"night" format:"date" doc:"The date on which the night begins." example:"2099-06-01"`
}

func (s Stay) Subject() string { return "bookings/" + s.BookingID }

// CorrelationID names the story that the timeline command tells.
func (s Stay) CorrelationID() string { return s.BookingID }

// BookingRequested says that a guest has asked for a room.
type BookingRequested struct{ Stay }

// BookingConfirmed says that the room is the guest's.
type BookingConfirmed struct{ Stay }

// BookingDeclined says that the room was taken, or that no good card came in time.
type BookingDeclined struct{ Stay }

func (BookingRequested) Kind() event.Kind { return event.Kind{Type: "BookingRequested", Version: 1} }
func (BookingConfirmed) Kind() event.Kind { return event.Kind{Type: "BookingConfirmed", Version: 1} }
func (BookingDeclined) Kind() event.Kind  { return event.Kind{Type: "BookingDeclined", Version: 1} }

// CardChecked is the bank's word on the card that guarantees a booking. No money moves.
type CardChecked struct {
	BookingID string `json:"booking_id" minLength:"1" maxLength:"64" doc:"The booking that the card guarantees." example:"bkg-1"`
	Good      bool   `json:"good" doc:"Whether the bank accepts the card." example:"true"`
}

func (CardChecked) Kind() event.Kind  { return event.Kind{Type: "CardChecked", Version: 1} }
func (e CardChecked) Subject() string { return "cards/" + e.BookingID }

// CorrelationID puts the check in its booking's story.
func (e CardChecked) CorrelationID() string { return e.BookingID }

// NightClosed says how many rooms were sold for a night.
type NightClosed struct {
	Night string `json:"night" format:"date" doc:"The date on which the night began." example:"2099-06-01"`
	Sold  int    `json:"sold" doc:"How many bookings were confirmed for it." example:"2"`
}

func (NightClosed) Kind() event.Kind  { return event.Kind{Type: "NightClosed", Version: 1} }
func (e NightClosed) Subject() string { return "nights/" + e.Night }
