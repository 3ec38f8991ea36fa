// Package invoicing issues one invoice for each confirmed order and one credit note for each of its refunds,
// numbered without gaps for each restaurant.
package invoicing

import (
	"sync"

	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/personal"
	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/shop/documents"
)

// Service declares the service.
func Service() service.Definition {
	return declare(sync.OnceValue(func() *store.Table { return service.SharedTable("orders") }))
}

// declare takes the table of orders, which only a migration reads.
func declare(orders func() *store.Table) service.Definition {
	return service.Definition{
		Name:          documents.Service,
		Owner:         "payments",
		Summary:       "Invoices and credit notes, numbered without gaps for each restaurant.",
		Never:         store.Adds | store.Deletes,
		Routes:        routes(),
		Books:         statement,
		Personal:      personal.Data{Related: personal.Rows("invoice", accountKey, (*account).exported)},
		Subscriptions: []inbox.Subscription{inbox.On(issueInvoice), inbox.On(issueCreditNote)},
		Steps:         []workflow.Step{workflow.HandleEffect(documents.StepList, find), workflow.HandleEffect(documents.StepRead, readSheets)},
		Background:    registerWork(orders),
		Publishes:     []events.Event{events.InvoiceIssued{}, events.CreditNoteIssued{}},
	}
}
