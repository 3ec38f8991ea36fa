package client

import (
	"context"
	"time"

	"orderflow/events"
	"orderflow/shop"
)

// The cards of the sandbox provider.
const (
	CardVisa         = "pm_card_visa"
	CardDeclined     = "pm_card_chargeDeclined"
	CardChallenged   = "pm_card_authenticationRequired"
	CardCaptureFails = "pm_card_captureFails"
	CardRefundFails  = "pm_card_refundFail"
)

// Payment is an order's payment.
type Payment struct {
	Status        string `json:"status"`
	AmountMinor   int64  `json:"amount_minor"`
	CapturedMinor int64  `json:"captured_minor"`
	RefundedMinor int64  `json:"refunded_minor"`
	Currency      string `json:"currency"`
	ClientSecret  string `json:"client_secret,omitempty"`

	RefundOwedMinor    int64 `json:"refund_owed_minor,omitempty"`
	RefundPendingMinor int64 `json:"refund_pending_minor,omitempty"`

	ProviderReference string           `json:"provider_reference,omitempty"`
	Disputes          []events.Dispute `json:"disputes,omitempty"`
}

// Invoice is an order's invoice, with its credit notes.
type Invoice struct {
	Number      int64         `json:"number"`
	IssuedAt    time.Time     `json:"issued_at"`
	Seller      events.Seller `json:"seller"`
	Lines       []InvoiceLine `json:"lines"`
	TotalMinor  int64         `json:"total_minor"`
	TaxMinor    int64         `json:"tax_minor"`
	Taxes       []events.Tax  `json:"taxes"`
	Currency    string        `json:"currency"`
	CreditNotes []CreditNote  `json:"credit_notes"`
}

// InvoiceLine is a dish, the discount, the delivery, added tax or the tip.
type InvoiceLine struct {
	Name        string `json:"name"`
	Qty         int64  `json:"qty"`
	AmountMinor int64  `json:"amount_minor"`
}

// CreditNote takes one refund off an invoice.
type CreditNote struct {
	Number      int64        `json:"number"`
	RefundID    string       `json:"refund_id"`
	AmountMinor int64        `json:"amount_minor"`
	TaxMinor    int64        `json:"tax_minor"`
	Taxes       []events.Tax `json:"taxes"`
}

// Payment reads an order's payment.
func (c Client) Payment(ctx context.Context, orderID string) (Payment, error) {
	return Call[Payment](ctx, c, Request{Route: route("GET /payments/%s", orderID)})
}

// Authenticate plays the customer's answer to 3-D Secure. Only the sandbox provider has this route.
func (c Client) Authenticate(ctx context.Context, orderID string, approve bool) (Payment, error) {
	return Call[Payment](ctx, c, Request{Route: route("POST /payments/%s/authenticate", orderID), Body: map[string]bool{"approve": approve}})
}

// Invoice reads an order's invoice.
func (c Client) Invoice(ctx context.Context, orderID string) (Invoice, error) {
	return Call[Invoice](ctx, c, Request{Route: route("GET /invoices/%s", orderID)})
}

// ResolveRefund ends a refund that is stuck. Only an admin may.
func (c Client) ResolveRefund(ctx context.Context, orderID, refundID string, outcome shop.Outcome, note string) (Refund, error) {
	body := map[string]any{"outcome": outcome, "note": note}
	return Call[Refund](ctx, c, Request{Route: route("POST /orders/%s/refunds/%s/resolve", orderID, refundID), Body: body})
}
