package main

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"orderflow/flow/event"
	"orderflow/flow/service"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/internal/runtime/clock"
	"orderflow/internal/runtime/layout"
)

// migrate runs every migration from its beginning. The searches are refused until they have run once.
func (t *tour) migrate() {
	for _, d := range t.services {
		if (clock.Clock{Work: d.Background}).Scans() {
			t.invoke(d.Name, "start of its migrations", clock.Invocation{Tick: &clock.Request{Again: true}}, "")
		}
	}
	t.deliver()
}

// passTime has each timer and schedule fall due, on a batch of orders. A scheduled order's timer is there already.
func (t *tour) passTime() {
	t.fire("orders", "time-to-cook")

	began := time.Now()
	orders := t.confirmOrders()
	ended := time.Now()
	t.kitchen(orders, "ready")
	t.courier(orders, "claim")
	time.Sleep(claimTimeout)
	t.fire("delivery", "claim-lapse")
	t.courier(orders, "claim", "pickup", "complete")
	t.fire("settlements", "week-end")

	t.unregister(orders)
	t.arrange("invoicing", func(ctx context.Context, tx *store.Tx) error {
		for _, o := range orders { // only an order with over ten documents would set it
			clock.SetTimer(ctx, tx, "enter-documents", o.id, tx.Now(), object{"order_id": o.id})
		}
		return nil
	})
	t.fire("invoicing", "")

	t.invoke("orders", tick, clock.Invocation{Tick: &clock.Request{}}, "") // it plans the schedule
	t.hasten("orders", "retention-sweep")
	t.invoke("orders", tick, clock.Invocation{Tick: &clock.Request{}}, "")
	t.deliverBatch()
	t.undelivered = nil // the sweep's own job would meet no order, since none is old enough
	t.sweep(began, ended)
	t.backdateDeliveries(orders)
	t.fire("orders", "expiry")
}

// sweep plays a sweep's job over the orders of a period, once it has waited for the index.
func (t *tour) sweep(from, to time.Time) {
	id := rand.Text()
	t.arrange("orders", func(ctx context.Context, tx *store.Tx) error {
		return clock.StartJob(ctx, tx, "retention", id, object{"from": store.Time(from), "to": store.Time(to)})
	})
	job := t.row("orders", layout.Own(layout.JobKind, store.Join("retention", id)))
	job["due"] = text(time.Now().Add(-store.IndexLag).Format(time.RFC3339Nano))
	must(t.db.PutItem(t.ctx, &dynamodb.PutItemInput{TableName: new(t.tableOf("orders")), Item: job}))
	t.deliver()
}

// fire makes the timers of a name due, and plays the tick and all that follows.
func (t *tour) fire(function, name string) {
	t.hasten(function, name)
	t.invoke(function, tick, clock.Invocation{Tick: &clock.Request{}}, "")
	t.deliver()
}

// hasten moves the timers or the schedule of a name to a moment ago.
func (t *tour) hasten(function, name string) {
	past := time.Now().UTC().Add(-time.Second).Truncate(time.Millisecond)
	_, sortKey := layout.IndexKeys(layout.LedgerIndex)
	for due, err := range clock.Upcoming(t.ctx, t.definition(function).Table(t.db, t.tableOf(function)), past.AddDate(1, 0, 0)) {
		if check(err); due.Name == name {
			row := t.row(function, layout.Own(due.Kind, store.Join(due.Name, due.ID)))
			row["due"], row[sortKey] = text(past.Format(time.RFC3339Nano)), text(store.Join(store.Time(past), due.Name, due.ID))
			must(t.db.PutItem(t.ctx, &dynamodb.PutItemInput{TableName: new(t.tableOf(function)), Item: row}))
		}
	}
}

// unregister takes orders' documents out of invoicing's register, which is how a timer that enters them finds it.
func (t *tour) unregister(orders []order) {
	table := new(t.tableOf("invoicing"))
	for pages := dynamodb.NewScanPaginator(t.db, &dynamodb.ScanInput{TableName: table}); pages.HasMorePages(); {
		for _, row := range must(pages.NextPage(t.ctx)).Items {
			var entry struct {
				SK      string `dynamodbav:"sk"`
				OrderID string `dynamodbav:"order_id"`
			}
			check(attributevalue.UnmarshalMap(row, &entry))
			if store.Split(entry.SK)[0] == "document" && slices.ContainsFunc(orders, func(o order) bool { return o.id == entry.OrderID }) {
				key := map[string]types.AttributeValue{layout.AttrPK: row[layout.AttrPK], layout.AttrSK: row[layout.AttrSK]}
				must(t.db.DeleteItem(t.ctx, &dynamodb.DeleteItemInput{TableName: table, Key: key}))
			}
		}
	}
}

// backdateDeliveries has the log say that orders were delivered longer ago than their details are kept.
func (t *tour) backdateDeliveries(orders []order) {
	for _, logged := range t.log {
		e := decode[event.Envelope]([]byte(logged.text(layout.AttrEnvelope)))
		if e.Type == "OrderDelivered" && slices.ContainsFunc(orders, func(o order) bool { return o.id == e.CorrelationID }) {
			e.Time = e.Time.AddDate(0, 0, -personalDataDays)
			row := t.row("orders", logged.key())
			row[layout.AttrEnvelope] = text(string(encode(e)))
			must(t.db.PutItem(t.ctx, &dynamodb.PutItemInput{TableName: new(t.tableOf("orders")), Item: row}))
		}
	}
}

// arrange commits a transaction from this process, in a service's name, and picks up its events.
func (t *tour) arrange(function string, handler store.Handler) {
	calls := watch(t.proxy, t.answer)
	check(t.definition(function).Table(dynamodb.NewFromConfig(servicetest.AWS(t.proxy.URL)), t.tableOf(function)).Run(t.ctx, handler))
	t.follow(calls())
}

func (t *tour) definition(name string) service.Definition {
	return t.services[slices.IndexFunc(t.services, func(d service.Definition) bool { return d.Name == name })]
}
