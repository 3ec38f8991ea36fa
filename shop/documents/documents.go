// Package documents is invoices and credit notes as a list shows them, and as a spreadsheet does.
package documents

import (
	"time"

	"orderflow/events"
)

// The types of document.
const (
	Invoice    = "invoice"
	CreditNote = "credit_note"
)

// Document is an invoice or a credit note, without its lines.
type Document struct {
	Type          string        `json:"type" enum:"invoice,credit_note"`
	Number        int64         `json:"number" doc:"Counts from 1 for each restaurant and type." example:"1"`
	IssuedOn      string        `json:"issued_on" format:"date" doc:"In the restaurant's time zone." example:"2027-01-08"`
	IssuedAt      time.Time     `json:"issued_at"`
	RestaurantID  string        `json:"restaurant_id" example:"res-31"`
	Seller        events.Seller `json:"seller"`
	OrderID       string        `json:"order_id" example:"ord-5k2qzt7vhm3xw4bnc6ydr2fjae"`
	InvoiceNumber int64         `json:"invoice_number,omitempty" doc:"Of the invoice that a credit note corrects."`
	RefundID      string        `json:"refund_id,omitempty" doc:"For a credit note."`
	TotalMinor    int64         `json:"total_minor" doc:"What was charged, or for a credit note returned. It is never negative." example:"2450"`
	TipMinor      int64         `json:"tip_minor"`
	TaxMinor      int64         `json:"tax_minor" example:"408"`
	Taxes         []events.Tax  `json:"taxes" nullable:"false" doc:"By rate. With the tip, they add up to the total."`
	Currency      string        `json:"currency" example:"GBP"`
}

// Service issues the documents. Its step StepList takes a Search, and returns a page of them, oldest first.
const (
	Service  = "invoicing"
	StepList = "ListInvoices"
)

// StepRead is the step of Service that takes an OrderRef, and returns its Sheets.
const StepRead = "ReadInvoice"

// Sheets is an order's invoice, and then its credit notes.
type Sheets struct {
	Documents []Document `json:"documents"`
	HTML      string     `json:"html"` // an article for each, as its customer prints them
}

// MaxPage is the most documents on a page.
const MaxPage = 1000

// Search selects documents. Each field that is set narrows it.
type Search struct {
	RestaurantID string `json:"restaurant_id,omitempty"`
	From         string `json:"from,omitempty"` // a local date or a month; both ends are included
	To           string `json:"to,omitempty"`
	Limit        int    `json:"limit,omitempty"`
	Cursor       string `json:"cursor,omitempty"`
}
