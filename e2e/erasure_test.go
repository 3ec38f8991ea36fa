package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/auth"
	"orderflow/flow/event"
	"orderflow/flow/store"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/logs"
	"orderflow/internal/ops/replay"
	"orderflow/internal/runtime/consumer"
	"orderflow/shop/client"
)

// individual is a customer with a word in each of their details that nothing else holds.
type individual struct {
	person
	word     string
	checkout client.Checkout
}

func (r restaurant) newIndividual(phone string) individual {
	word := newID("zq")
	c := r.checkout(client.CardVisa)
	c.DeliveryAddress, c.Name, c.Note, c.Items[0].Note, c.Phone = "1 "+word+" Street", "Ada "+word, "Ask for "+word, "For "+word, phone
	return individual{r.w.signIn(auth.Identity{Subject: newID("cus"), Email: word + "@example.com"}), word, c}
}

// everything is the text of each table, queue, DLQ, execution history and log.
func (w *world) everything(since time.Time) map[string]string {
	held := map[string]string{"the stack's log": string(try(os.ReadFile(w.stack.LogFile())).must(w))}
	hold := func(where string, value any) { held[where] += string(try(json.Marshal(value)).must(w)) }
	hold("the functions' logs", try(logs.NewReader(w.stack.AWSConfig(), w.manifest.Services, since).Next(w.ctx())).must(w))
	for _, s := range w.manifest.Services {
		pages := dynamodb.NewScanPaginator(dynamodb.NewFromConfig(w.stack.AWSConfig()), &dynamodb.ScanInput{TableName: &s.Table})
		for s.Table != "" && pages.HasMorePages() {
			var rows []map[string]any
			require.NoError(w.t, attributevalue.UnmarshalListOfMaps(try(pages.NextPage(w.ctx())).must(w).Items, &rows))
			hold(s.Table, rows)
		}
		for _, queue := range []string{s.QueueURL, s.DLQURL} {
			if queue != "" {
				look := &sqs.ReceiveMessageInput{QueueUrl: &queue, MaxNumberOfMessages: 10, VisibilityTimeout: 1, MessageAttributeNames: []string{"All"}}
				hold(queue, try(w.sqs().ReceiveMessage(w.ctx(), look)).must(w).Messages)
			}
		}
	}
	for machine, arn := range w.manifest.Workflows {
		for pages := sfn.NewListExecutionsPaginator(w.sfn(), &sfn.ListExecutionsInput{StateMachineArn: &arn}); pages.HasMorePages(); {
			for _, run := range try(pages.NextPage(w.ctx())).must(w).Executions {
				if !run.StartDate.Before(since) {
					hold(machine, try(w.sfn().GetExecutionHistory(w.ctx(), &sfn.GetExecutionHistoryInput{ExecutionArn: run.ExecutionArn})).must(w).Events)
				}
			}
		}
	}
	return held
}

func (w *world) tracesOf(pattern string, since time.Time) (found []string) {
	details := regexp.MustCompile(pattern)
	for where, text := range w.everything(since) {
		if at := details.FindStringIndex(text); at != nil {
			found = append(found, where+": "+text[max(at[0]-200, 0):at[1]])
		}
	}
	return found
}

// It needs an empty stack, since it replays the whole log and needs a clean audit of it.
func TestAnErasedCustomerIsNowhereAndNothingBringsThemBack(t *testing.T) {
	w, began := afresh(t), time.Now().Add(-time.Second)
	r := w.newRestaurant()
	ada, bob := r.newIndividual("+44 7700 900531"), r.newIndividual("+44 7700 900532")
	details := ada.word + `|7700 ?900531`
	place := func(key string) order {
		return r.follow(ada.person, try(ada.PlaceOrder(w.ctx(), key, ada.checkout)).must(w).OrderID)
	}
	first, cancelled, open, bobs := place("first"), place("second"), place("third"), r.placeAs(bob.person, bob.checkout)
	first.deliver()
	bobs.deliver()
	requests := func() {
		try(w.admin.Refund(w.ctx(), "refund", first.id, "Cold, says "+ada.word, 500)).must(w)
		for _, caller := range []person{ada.person, r.staff, w.admin} {
			try(client.Call[any](w.ctx(), caller.Client, client.Request{Route: "POST /orders/" + cancelled.id + "/cancel", Key: "cancel"})).must(w)
		}
		assert.Equal(t, first.id, place("first").id)
	}
	requests()
	open.confirm()
	first.awaitInvoice(1)
	w.awaitMarker("loyalty", first.event("orders", "OrderDelivered"), consumer.Done)
	export := w.orderflow(0, "customer", "export", ada.Subject).stdout
	for _, held := range []string{ada.Email, "Cold, says " + ada.word, "For " + ada.word, `"invoice"`, `"payment"`, `"ticket"`, `"job"`, `"balance"`} {
		assert.Contains(t, export, held)
	}
	assert.NotContains(t, export, bob.word)
	require.NotEmpty(t, w.tracesOf(details, began))

	storm := w.beginStorm(15, 0.03)
	defer storm.tick("orders")()
	stopHealing := w.keepHealing(3 * time.Second)
	defer stopHealing()
	try(ada.EraseCustomer(w.ctx(), ada.Subject)).must(w)
	assert.Contains(t, open.await(client.Confirmed).DeliveryAddress, ada.word, "a courier still needs it")
	open.ride(client.Claim, client.PickUp, client.Complete)
	erased := eventually(w, func(context.Context) ([]event.Envelope, error) {
		return w.logged("orders", "erasures/"+ada.Subject, "CustomerErased"), nil
	}, func(log []event.Envelope) bool { return len(log) > 0 })
	require.Len(t, w.logged("orders", open.id, "OrderErased"), 1, "the erasure waited for the open order")
	storm.end()
	w.awaitMarker("payments", erased[0].ID, consumer.Done)
	assert.Contains(t, w.orderflow(0, "mail", "--order", open.id).stdout, "delivered", "the last mail was still sent")
	assert.Equal(t, 3, reported[struct{ Orders int }](w, 0, "customer", "erase", ada.Subject).Orders)

	check := func() {
		eventually(w, func(ctx context.Context) (audit.Report, error) {
			return audit.Run(ctx, w.ledger(), audit.Options{Since: began})
		}, func(r audit.Report) bool { return r.Clean() && r.Counts.Unproved == 0 })
		assert.Empty(t, w.tracesOf(details, began))
		assert.Zero(t, w.pointsOf(ada.person))
		assert.EqualValues(t, usualTotal/100, w.pointsOf(bob.person))
		assert.Equal(t, bob.checkout.DeliveryAddress, bobs.await(client.Delivered).DeliveryAddress)
	}
	check()
	stopHealing()
	for _, service := range w.ledger().Subscribers() {
		plan := try(replay.Prepare(w.ctx(), w.ledger(), replay.Request{To: service.Name})).must(w)
		try(plan.Run(w.ctx(), replay.DefaultRate, nil)).must(w)
	}
	for _, model := range []string{"loyalty", "analytics"} {
		w.orderflow(0, "rebuild", model, "--yes")
	}
	requests()
	for _, service := range w.ledger().Subscribers() {
		w.awaitIdle(service.Name)
	}
	check()
}

// eraseCustomer erases whoever placed an order that the old release stored.
func (u *upgrade) eraseCustomer() {
	old := u.orders["points-parked"]
	u.orderflow(0, "customer", "erase", old.customer.Subject, "--wait", patience.String())
	reply := try(u.admin.Send(u.ctx(), client.Request{Route: "GET /orders/" + old.id})).must(u.world)
	require.Equal(u.t, http.StatusOK, reply.Status)
	assert.NotRegexp(u.t, `"(delivery_address|phone|note)"`, string(reply.Body))
	assert.Nil(u.t, try(store.Read[struct{}](u.ctx(), u.table("orders"), store.NewKey("contact", old.id))).must(u.world))
	assert.Zero(u.t, u.pointsOf(old.customer))
	for _, then := range u.old.Requests {
		if then.Route == "POST /orders" && strings.Contains(string(then.Answer), old.id) {
			assert.JSONEq(u.t, string(reply.Body), string(u.ask(then).Answer))
		}
	}
}
