package inbox_test

import (
	"context"
	"errors"
	"fmt"

	"orderflow/flow/event"
	"orderflow/flow/inbox"
	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/internal/dev/exampletest"
	"orderflow/internal/dev/hoteltest"
)

var made = hoteltest.BookingMade{Booking: hoteltest.Booking{BookingID: "bkg-1", HotelID: "hot-1"}}

func subscriber(subscriptions ...inbox.Subscription) *servicetest.Harness {
	return servicetest.New(exampletest.T, service.Definition{Name: "desk", Subscriptions: subscriptions})
}

// An event that arrives twice is counted once.
func ExampleOn() {
	type tally struct {
		Bookings int `json:"bookings"`
	}
	h := subscriber(inbox.On(func(_ context.Context, tx *store.Tx, e hoteltest.BookingMade) error {
		tx.Add(store.NewKey("tally", e.HotelID), "bookings", 1)
		return nil
	}))
	envelope := h.Envelope(made)
	fmt.Println(h.Consume(envelope), h.Consume(envelope))
	fmt.Println(store.Read[tally](context.Background(), h.Table, store.NewKey("tally", "hot-1")))
	// Output:
	// <nil> <nil>
	// &{1} <nil>
}

// A second copy calls nobody.
func ExampleEffect() {
	h := subscriber(inbox.Effect(func(ctx context.Context, _ *store.Table, e hoteltest.BookingMade) error {
		fmt.Println("a mail about", e.BookingID, "for its event number", inbox.Envelope(ctx).Sequence)
		return nil
	}))
	envelope := h.Envelope(made)
	fmt.Println(h.Consume(envelope), h.Consume(envelope))
	// Output:
	// a mail about bkg-1 for its event number 1
	// <nil> <nil>
}

// A call that fails is made again, after a commit that changes nothing more.
func ExampleRepeatable() {
	type stay struct {
		HotelID string `json:"hotel_id"`
	}
	answers := []error{errors.New("busy"), nil}
	h := subscriber(inbox.Repeatable(func(ctx context.Context, tx *store.Tx, e hoteltest.BookingMade) (inbox.FollowUp, error) {
		_, err := store.Insert(ctx, tx, store.NewKey("stay", e.BookingID), &stay{e.HotelID})
		return inbox.FollowUp{Call: func(context.Context) (answer error) {
			fmt.Println("start the execution named", e.BookingID)
			answer, answers = answers[0], answers[1:]
			return answer
		}}, err
	}))
	envelope := h.Envelope(made)
	fmt.Println(h.Consume(envelope), h.Consume(envelope), h.Consume(envelope))
	// Output:
	// start the execution named bkg-1
	// start the execution named bkg-1
	// busy <nil> <nil>
}

// RoomClosedV1 had one room.
type RoomClosedV1 struct {
	Room string `json:"room"`
}

// RoomClosed has several.
type RoomClosed struct {
	Rooms []string `json:"rooms"`
}

func (RoomClosedV1) Kind() event.Kind { return event.Kind{Type: "RoomClosed", Version: 1} }
func (RoomClosedV1) Subject() string  { return "rooms" }
func (RoomClosed) Kind() event.Kind   { return event.Kind{Type: "RoomClosed", Version: 2} }
func (RoomClosed) Subject() string    { return "rooms" }

func ExampleUpgraded() {
	handle := func(_ context.Context, _ *store.Table, e RoomClosed) error {
		fmt.Println(e.Rooms)
		return nil
	}
	fromV1 := func(old RoomClosedV1) RoomClosed { return RoomClosed{Rooms: []string{old.Room}} }
	h := subscriber(inbox.Effect(handle), inbox.Effect(inbox.Upgraded(fromV1, handle)))
	h.Deliver(RoomClosedV1{Room: "101"}, RoomClosed{Rooms: []string{"102", "103"}})
	// Output:
	// [101]
	// [102 103]
}
