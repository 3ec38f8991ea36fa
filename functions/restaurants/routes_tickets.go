package restaurants

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/store"
	"orderflow/shop"
)

// KitchenTicket is a ticket as its kitchen sees it. The customer's name and notes are on the order.
type KitchenTicket struct {
	OrderID      string              `json:"order_id" example:"ord-5k2qzt7vhm3xw4bnc6ydr2fjae"`
	RestaurantID string              `json:"restaurant_id" example:"res-31"`
	Status       status              `json:"status" enum:"PENDING,ACCEPTED,CONFIRMED,READY,DELIVERED,UNDELIVERED,REJECTED,CANCELLED" doc:"Cook on CONFIRMED. Only a pickup goes on from READY."`
	Fulfilment   events.Fulfilment   `json:"fulfilment" enum:"delivery,pickup"`
	ScheduledFor time.Time           `json:"scheduled_for,omitzero"`
	Items        []shop.Line         `json:"items" nullable:"false"`
	ReceivedAt   time.Time           `json:"received_at"`
	AcceptBy     time.Time           `json:"accept_by,omitzero" doc:"When the order is cancelled if nobody has answered."`
	ReadyBy      time.Time           `json:"ready_by,omitzero" doc:"When the food is due. It is set on acceptance."`
	ReadyAt      time.Time           `json:"ready_at,omitzero" doc:"When the kitchen said that the food was ready."`
	CancelReason events.CancelReason `json:"cancel_reason,omitempty" example:"customer"`
}

func (t *ticket) view() KitchenTicket {
	return KitchenTicket{
		OrderID: t.OrderID, RestaurantID: t.RestaurantID, Status: t.Status, Items: shop.Lines(t.Items, t.Refunded),
		ReceivedAt: t.ReceivedAt, AcceptBy: t.AcceptBy, ReadyAt: t.ReadyAt, CancelReason: t.CancelReason,
		Fulfilment: cmp.Or(t.Fulfilment, events.ByDelivery), ScheduledFor: t.ScheduledFor, ReadyBy: t.ReadyBy,
	}
}

func (t *ticket) exported() *KitchenTicket {
	if !t.belongsTo(t.RestaurantID) {
		return nil
	}
	return new(t.view())
}

type ticketsInput struct {
	shop.RestaurantPath
	api.Paging
	api.StatusFilter
}

func listTickets(ctx context.Context, table *store.Table, in *ticketsInput) (store.Page[KitchenTicket], error) {
	wanted, err := api.Statuses(in.Status, statuses)
	if err != nil {
		return store.Page[KitchenTicket]{}, err
	}
	query := store.Query{Index: listIndex, Descending: true, Filter: fmt.Sprint(wanted)}
	for _, s := range shop.Listings(wanted, status.listedAs) {
		query.Partitions = append(query.Partitions, ticketsPartition(string(in.RestaurantID), s))
	}
	return api.List(ctx, table, query, in.OfLargeRows(), func(t *ticket) (KitchenTicket, bool) {
		return t.view(), slices.Contains(wanted, t.Status)
	})
}

type ticketInput struct {
	shop.RestaurantPath
	shop.OrderPath
}

func getTicket(ctx context.Context, table *store.Table, in *ticketInput) (*KitchenTicket, error) {
	t, err := store.Read[ticket](ctx, table, ticketKey(string(in.OrderID)))
	if err == nil && !t.belongsTo(string(in.RestaurantID)) {
		err = api.NotFound("ticket")
	}
	return shown(t, err)
}

func shown(t *ticket, err error) (*KitchenTicket, error) {
	if err != nil {
		return nil, err
	}
	return new(t.view()), nil
}

func act(do action) func(context.Context, *store.Tx, *ticketInput) (*KitchenTicket, error) {
	return func(ctx context.Context, tx *store.Tx, in *ticketInput) (*KitchenTicket, error) {
		t, err := store.Apply(ctx, tx, ticketKey(string(in.OrderID)), func(t *ticket) ([]events.Event, error) {
			if !t.belongsTo(string(in.RestaurantID)) {
				return nil, api.NotFound("ticket")
			}
			return store.One(do(t, tx.Now()))
		})
		return shown(t, err)
	}
}

// Acceptance is what a kitchen may say as it accepts.
type Acceptance struct {
	_ struct{} `nullable:"true"` // some clients send null for no body

	PrepMinutes int64 `json:"prep_minutes,omitempty" minimum:"1" maximum:"1440" doc:"From now until the food is ready. The restaurant's usual time, if absent." example:"25"`
}

type acceptInput struct {
	shop.RestaurantPath
	shop.OrderPath
	Body *Acceptance
}

func acceptTicket(ctx context.Context, tx *store.Tx, in *acceptInput) (*KitchenTicket, error) {
	said := cmp.Or(in.Body, &Acceptance{})
	accept := func(t *ticket, now time.Time) (events.Event, error) { return t.accept(now, said.PrepMinutes) }
	return act(accept)(ctx, tx, &ticketInput{in.RestaurantPath, in.OrderPath})
}
