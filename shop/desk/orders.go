package desk

import (
	"context"

	"orderflow/events"
	"orderflow/flow/stage"
	"orderflow/flow/store"
	"orderflow/shop"
	"orderflow/shop/client"
	"orderflow/shop/documents"
	"orderflow/shop/wording"
)

// Order is an order with nothing that its customer typed.
type Order struct {
	client.Order
	RestaurantName string `json:"restaurant_name"` // when the order was placed
}

// Why says why the order was cancelled or not delivered. It is nil for any other.
func (o Order) Why() *wording.Why {
	switch o.Status {
	case client.Cancelled:
		return new(wording.Cancellation{Reason: o.CancelReason, Fulfilment: o.Fulfilment, ChallengeFailed: o.ChallengeFailed, Code: o.CancelCode}.Why())
	case client.Undelivered:
		return new(wording.Undelivered(o.FailReason))
	}
	return nil
}

// FindOrders returns a page of orders. It takes AWS credentials where the API would take an admin's token.
func FindOrders(ctx context.Context, s *stage.Stage, search shop.Search) (store.Page[Order], error) {
	search.OrderID = shop.ID(search.OrderID)
	return ask[store.Page[Order]](ctx, s, shop.StepFind, search)
}

// Description is an order with its money, and what can still be done to it.
type Description struct {
	Order
	CancelledBy     string          `json:"cancelled_by"` // if an admin or an operator did
	MayCancel       bool            `json:"may_cancel"`
	RefundableMinor int64           `json:"refundable_minor"`
	Mark            int64           `json:"mark"` // for a RefundRequest
	Refunds         []Refund        `json:"refunds"`
	Payment         *client.Payment `json:"payment"`        // nil until the workflow reaches it
	PaymentUnread   bool            `json:"payment_unread"` // payments did not answer
}

// Describe reads an order. One that does not exist is refused with 404.
func Describe(ctx context.Context, s *stage.Stage, orderID string) (Description, error) {
	return ask[Description](ctx, s, shop.StepDescribe, shop.Act{OrderID: shop.ID(orderID)})
}

// Details is an order with all that its customer typed.
type Details struct {
	client.Order
	Email  string `json:"email"`
	Erased bool   `json:"erased"`
}

// ReadDetails leaves the operator's name in the log of orders.
func ReadDetails(ctx context.Context, s *stage.Stage, act shop.Act) (Details, error) {
	return ask[Details](ctx, s, shop.StepDetails, act)
}

// Cancel succeeds only if the order ends cancelled.
func Cancel(ctx context.Context, s *stage.Stage, act shop.Act) error {
	_, err := ask[struct{}](ctx, s, shop.StepCancel, act)
	return err
}

// ReadInvoice returns no documents for an order that has no invoice.
func ReadInvoice(ctx context.Context, s *stage.Stage, orderID string) (sheets documents.Sheets, err error) {
	err = s.Invoke(ctx, documents.Service, documents.StepRead, events.OrderRef{OrderID: shop.ID(orderID)}, &sheets)
	return sheets, err
}
