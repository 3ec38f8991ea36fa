package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/functions/analytics"
	"orderflow/functions/fraud"
	"orderflow/functions/loyalty"
	"orderflow/functions/webhooks"
	"orderflow/internal/runtime/consumer"
	"orderflow/localstack/mailbox"
	"orderflow/shop/client"
)

// It runs alone, since an endpoint would get other tests' events too.
func TestSubscribersFollowAnOrderToItsRefund(t *testing.T) {
	w := alone(t)
	w.awaitWebhooksPaused()
	receiver := servicetest.NewReceiver(t, nil)
	endpoint := try(client.Call[webhooks.WebhookWithSecret](w.ctx(), w.admin.Client, client.Request{
		Route: "POST /webhooks", Body: webhooks.WebhookRequest{URL: receiver.URL, Types: []string{"orderrefunded"}}, Key: newID("key"),
	})).must(w)
	defer func() {
		try(client.Call[any](w.ctx(), w.admin.Client, client.Request{Route: "DELETE /webhooks/" + endpoint.ID})).must(w)
	}()

	o := w.newRestaurant().place(client.CardVisa).deliver()
	try(w.admin.Refund(w.ctx(), newID("key"), o.id, "cold", 500)).must(w)
	o.awaitRefunded(500)

	eventually(w, func(ctx context.Context) (loyalty.Balance, error) {
		return client.Call[loyalty.Balance](ctx, o.customer.Client, client.Request{Route: "GET /loyalty/" + o.customer.Subject})
	}, func(b loyalty.Balance) bool { return b.Points == 19 })

	eventually(w, func(ctx context.Context) (sum analytics.Figures, err error) {
		days, err := client.List[analytics.DailyFigures](ctx, o.restaurant.staff.Client, "GET /analytics/"+o.restaurant.id)
		for _, day := range days { // the test may run across midnight
			sum.Add(day.Figures)
		}
		return sum, err
	}, func(sum analytics.Figures) bool {
		return sum == analytics.Figures{Placed: 1, Delivered: 1, RevenueMinor: usualTotal, RefundedMinor: 500}
	})

	var subjects []string
	for _, mail := range eventually(w, func(ctx context.Context) ([]mailbox.Mail, error) {
		return mailbox.Read(ctx, w.stack.Endpoint, mailbox.Filter{To: strings.ToUpper(o.customer.Email), CorrelationID: o.id})
	}, func(mails []mailbox.Mail) bool { return len(mails) >= 3 }) {
		subjects = append(subjects, mail.Subject)
	}
	assert.ElementsMatch(t, []string{"Your order from Trattoria Esempio is confirmed", "Your order was delivered", "We have refunded £5.00"}, subjects)

	refunded := w.logged("orders", o.id, "OrderRefunded")[0]
	w.awaitMarker("webhooks", refunded.ID, consumer.Done)
	deliveries := slices.DeleteFunc(receiver.Received(), func(r servicetest.Received) bool { return r.Header.Get("Webhook-Id") != refunded.ID })
	require.Len(t, deliveries, 1)
	assert.NoError(t, try(standardwebhooks.NewWebhook(endpoint.Secret)).must(w).Verify(deliveries[0].Body, deliveries[0].Header))
}

// awaitWebhooksPaused places orders until one passes webhooks by, as all do once the relay has seen that it has no endpoint.
func (w *world) awaitWebhooksPaused() {
	w.t.Helper()
	r := w.newRestaurant()
	eventually(w, func(ctx context.Context) (*consumer.Marker, error) {
		o := r.place(client.CardVisa)
		o.awaitTicket()
		w.awaitIdle("webhooks")
		return store.Read[consumer.Marker](ctx, w.table("webhooks"), consumer.MarkerKey(w.logged("orders", o.id, "OrderPlaced")[0].ID))
	}, func(marker *consumer.Marker) bool { return marker == nil })
}

func TestABurstOfDeclinesIsFlaggedOnce(t *testing.T) {
	w := together(t)
	r, customer := w.newRestaurant(), w.newCustomer()
	var ids []string
	for range 4 {
		ids = append(ids, r.placeAs(customer, r.checkout(client.CardDeclined)).id)
	}
	flags := eventually(w, func(ctx context.Context) ([]fraud.FlaggedBurst, error) {
		all, err := client.List[fraud.FlaggedBurst](ctx, w.admin.Client, "GET /fraud/flags")
		return slices.DeleteFunc(all, func(f fraud.FlaggedBurst) bool { return f.CustomerID != customer.Subject }), err
	}, func(flags []fraud.FlaggedBurst) bool { return len(flags) > 0 && len(flags[0].OrderIDs) == len(ids) })

	require.Len(t, flags, 1)
	assert.Equal(t, "decline_burst", flags[0].Rule)
	assert.ElementsMatch(t, ids, flags[0].OrderIDs)
	assert.Len(t, w.logged("fraud", "customers/"+customer.Subject, "CustomerFlagged"), 1)
}
