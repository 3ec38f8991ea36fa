package invoicing

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/servicetest"
	"orderflow/shop/documents"
	"orderflow/shop/shoptest"
)

func TestSupportReadsTheSheetsThatACustomerPrints(t *testing.T) {
	h := servicetest.New(t, Service())
	var sheets documents.Sheets
	require.Empty(t, h.Step(documents.StepRead, events.OrderRef{OrderID: "o"}, &sheets))
	assert.Empty(t, sheets)

	sale := shoptest.Dinner("o", false)
	h.Deliver(sale, shoptest.RefundsOf(sale, 777)[0])
	require.Empty(t, h.Step(documents.StepRead, events.OrderRef{OrderID: "o"}, &sheets))
	require.Len(t, sheets.Documents, 2)
	assert.EqualValues(t, 777, sheets.Documents[1].TotalMinor)
	assert.Contains(t, sheets.HTML, `<article id="credit-note-1">`)
	assert.NotContains(t, sheets.HTML, "<style")
	assert.Contains(t, h.Request(servicetest.Admin, "GET /invoices/o?format=html", nil).Expect(http.StatusOK).Body, sheets.HTML)
}
