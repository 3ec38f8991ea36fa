package events

// Document is an invoice or a credit note.
type Document struct {
	OrderRef
	RestaurantID string `json:"restaurant_id" minLength:"1" doc:"The restaurant's ID." example:"res-31"`
	Number       int64  `json:"number" minimum:"1" doc:"The document's number. Each restaurant's invoices count from 1 without gaps, and so do its credit notes." example:"1"`
	AmountMinor  int64  `json:"amount_minor" minimum:"0" doc:"The total that is invoiced or credited, with tax and any tip." example:"2450"`
	TaxMinor     int64  `json:"tax_minor" minimum:"0" doc:"The tax included in the amount." example:"408"`
	Taxes        []Tax  `json:"taxes,omitempty" doc:"The net amount and the tax at each rate. With any tip, they add up to the amount."`
	Currency     string `json:"currency" pattern:"^[A-Z]{3}$" doc:"The ISO 4217 code of the currency of every amount." example:"GBP"`
	IssuedOn     string `json:"issued_on,omitempty" pattern:"^[0-9]{4}-[0-9]{2}-[0-9]{2}$" doc:"The date of issue, in the restaurant's time zone." example:"2027-01-08"`
}

func (d Document) Subject() string { return "invoices/" + d.OrderID }

// InvoiceIssued says that a confirmed order has its invoice.
type InvoiceIssued struct {
	Document
}

// CreditNoteIssued says that a refund has its credit note.
type CreditNoteIssued struct {
	Document
	RefundID string `json:"refund_id" minLength:"1" doc:"The ID of the refund that it credits." example:"ref-7hq2m4xkcw6dt3zbn5vyr2jpsa"`
}

func (InvoiceIssued) Kind() Kind    { return Kind{Type: "InvoiceIssued", Version: 1} }
func (CreditNoteIssued) Kind() Kind { return Kind{Type: "CreditNoteIssued", Version: 1} }
