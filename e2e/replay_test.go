package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/store"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/private"
	"orderflow/localstack/mailbox"
	"orderflow/shop/client"
)

// eventfulDay is a delivered order with a refund and a declined one, once every subscriber has caught up.
func (w *world) eventfulDay() (delivered, declined order) {
	r, audits := w.newRestaurant().withStock(10), w.beginAuditing()
	delivered, declined = r.place(client.CardVisa), r.place(client.CardDeclined)
	delivered.deliver().awaitWorkflow()
	try(w.admin.Refund(w.ctx(), newID("key"), delivered.id, "cold", 500)).must(w)
	delivered.awaitRefunded(500)
	declined.await(client.Cancelled)
	declined.awaitWorkflow()
	audits.await()
	return delivered, declined
}

func (w *world) scan(service string) (items []map[string]types.AttributeValue) {
	table := w.table(service)
	for pages := dynamodb.NewScanPaginator(store.Inside(private.Key{}, table).Client, &dynamodb.ScanInput{TableName: &store.Inside(private.Key{}, table).Name}); pages.HasMorePages(); {
		items = append(items, try(pages.NextPage(w.ctx())).must(w).Items...)
	}
	return items
}

// rowsAbout returns a service's rows, but not its markers, that mention some orders or their people.
func (w *world) rowsAbout(service string, orders ...order) (rows []string) {
	for _, item := range w.scan(service) {
		var fields map[string]any
		require.NoError(w.t, attributevalue.UnmarshalMap(item, &fields))
		delete(fields, "_rev")
		row := string(try(json.Marshal(fields)).must(w))
		if fields[layout.AttrSK] != layout.MarkerKind && slices.ContainsFunc(orders, func(o order) bool {
			return strings.Contains(row, o.id) || strings.Contains(row, o.restaurant.id) || strings.Contains(row, o.customer.Subject)
		}) {
			rows = append(rows, row)
		}
	}
	slices.Sort(rows)
	return rows
}

// replayAll returns when the subscriber has been through the whole log.
func (w *world) replayAll(service string, flags ...string) int {
	sent := reported[struct{ Sent int }](w, 0, append([]string{"replay", "--to", service, "--rate", "1000"}, flags...)...).Sent
	w.awaitIdle(service)
	return sent
}

func (o order) countMail() int {
	return len(try(mailbox.Read(o.w.ctx(), o.w.stack.Endpoint, mailbox.Filter{CorrelationID: o.id})).must(o.w))
}

func TestReplayingTheWholeLogToEverySubscriberChangesNothing(t *testing.T) {
	w := alone(t)
	delivered, declined := w.eventfulDay()
	everything := func() map[string][]string {
		rows := map[string][]string{}
		for _, service := range w.manifest.Services {
			if service.Table != "" {
				rows[service.Name] = w.rowsAbout(service.Name, delivered, declined)
			}
		}
		return rows
	}
	before := everything()
	for _, service := range []string{"invoicing", "loyalty", "analytics"} {
		require.NotEmpty(t, before[service], service)
	}
	require.Equal(t, 3, delivered.countMail(), "confirmed, delivered and refunded")

	assert.Contains(t, w.orderflow(1, "replay", "--to", "notifications").stderr, "not confirmed")
	assert.Contains(t, w.orderflow(0, "replay", "--to", "notifications", "--dry-run").stdout, "Would send")
	for _, service := range w.manifest.Services {
		if len(service.Subscribes) > 0 {
			owed := w.owed(service.Name, w.logged("orders", delivered.id))
			assert.GreaterOrEqual(t, w.replayAll(service.Name, "--yes"), len(owed), service.Name)
		}
	}
	assert.Equal(t, before, everything())
	assert.Equal(t, [2]int{3, 1}, [2]int{delivered.countMail(), declined.countMail()})

	t.Run("and a backfill of an empty table equals what was there all along", func(t *testing.T) {
		w := alone(t)
		for _, service := range []string{"loyalty", "analytics"} {
			table := w.table(service)
			for _, item := range w.scan(service) {
				key := map[string]types.AttributeValue{layout.AttrPK: item[layout.AttrPK], layout.AttrSK: item[layout.AttrSK]}
				try(store.Inside(private.Key{}, table).Client.DeleteItem(w.ctx(), &dynamodb.DeleteItemInput{TableName: &store.Inside(private.Key{}, table).Name, Key: key})).must(w)
			}
			require.Empty(t, w.rowsAbout(service, delivered, declined))
			w.replayAll(service)
			// Which tally of a day takes a figure depends on the function's instance, so takings checks their sum.
			isTally := func(row string) bool { return strings.Contains(row, `"sk":"day#`) }
			assert.Equal(t, slices.DeleteFunc(before[service], isTally), slices.DeleteFunc(w.rowsAbout(service, delivered, declined), isTally))
		}
		assert.Equal(t, takings{Placed: 2, Delivered: 1, RevenueMinor: usualTotal, RefundedMinor: 500}, delivered.restaurant.takings())
	})
}
