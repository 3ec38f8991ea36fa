package e2e

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/store"
	"orderflow/internal/runtime/consumer"
	"orderflow/localstack"
	"orderflow/shop"
	"orderflow/shop/client"
)

// These tests run alone, since the console reads DLQs, which hides their messages from other tests.

const scriptName = `<script>alert("dish")</script><img src=x>`

func TestTheConsoleEditsRedrivesAndDiscardsDeadLetters(t *testing.T) {
	w := alone(t)
	b := w.openConsole("staging")
	o := w.newRestaurant().place(client.CardVisa).deliver()
	park := func() (id string) {
		broken := w.logged("orders", o.id, "OrderDelivered")[0]
		broken.ID, broken.Data = newID("evt"), bytes.Replace(broken.Data, []byte("GBP"), []byte("<b>pounds"), 1)
		w.enqueue("loyalty", w.message(broken))
		w.awaitMarker("loyalty", broken.ID, consumer.Parked)
		return broken.ID
	}
	mended, unwanted := park(), park()

	b.visit("/services")
	b.until("troubled", `() => document.querySelector("[data-node=to-loyalty]").getAttribute("class")`)
	b.press("nav", "Dead letters")
	b.sees("main", "Redrive all")
	b.press("main", mended)
	draft := b.eval(`() => document.querySelector("textarea").value`)
	b.fill("textarea", strings.Replace(draft, "<b>pounds", "</textarea>", 1))
	b.press("main", "Save the edit")
	b.sees(".notice", "The edit was not saved")
	assert.Contains(t, b.eval(`() => document.querySelector("textarea").value`), `"</textarea>"`, "what was typed is kept")
	b.fill("textarea", strings.Replace(draft, "<b>pounds", "GBP", 1))
	b.press("main", "Save the edit")
	b.sees("main", "Edited by tester")
	b.press("main", "Redrive as edited")
	b.sees(".notice", "1 message redriven")
	w.awaitMarker("loyalty", mended, consumer.Done)

	b.press("main", unwanted)
	b.press("main", "Discard…")
	b.sees("h1", "Discard 1 message of loyalty?")
	w.awaitMarker("loyalty", unwanted, consumer.Parked)
	b.press("main", "Yes, discard")
	b.sees(".notice", "1 message discarded")
	w.awaitMarker("loyalty", unwanted, consumer.Discarded)
	b.visit("/dead-letters/loyalty/message?id=" + unwanted)
	b.sees("h1", "No longer parked")
}

func TestTheConsoleRepairsWhatItsAuditFinds(t *testing.T) {
	w := alone(t)
	b := w.openConsole("staging")
	r := w.newRestaurant()
	lost := w.logged("orders", r.place(client.CardVisa).deliver().id, "OrderDelivered")[0].ID
	w.awaitMarker("loyalty", lost, consumer.Done)
	require.NoError(t, w.table("loyalty").Run(w.ctx(), func(_ context.Context, tx *store.Tx) error {
		tx.Delete(consumer.MarkerKey(lost))
		return nil
	}))

	b.visit("/audit?since=1h&grace=0s")
	b.sees("main", lost)
	b.press("main", "Repair")
	w.awaitMarker("loyalty", lost, consumer.Done)
}

func TestTheConsoleRetriesAStuckOrder(t *testing.T) {
	w := alone(t)
	b := w.openConsole("staging")
	stuck := w.newRestaurant().place(client.CardVisa)
	stuck.awaitTicket()
	try(w.sfn().StopExecution(w.ctx(), &sfn.StopExecutionInput{ExecutionArn: w.executionARN(shop.Fulfilment, stuck.id)})).must(w)

	b.visit("/audit")
	b.press(`tr:has([value="`+stuck.id+`"])`, "Retry")
	b.sees(".notice", "1 workflow started")
	stuck.deliver()
}

func TestTheConsoleNeedsNoPageOfTheApplications(t *testing.T) {
	w := alone(t)
	o := w.newRestaurant().place(client.CardVisa).deliver()
	b := w.openPages(localstack.Stage)
	b.sees("#latest", o.id)
	b.press("nav", "Timelines")
	b.fill("[name=id]", " "+strings.ToUpper(o.id))
	b.press("main", "Show")
	b.sees("#timeline", "OrderDelivered")

	mail := eventually(w, func(context.Context) ([]map[string]any, error) {
		return reported[struct{ Items []map[string]any }](w, 0, "mail", "--order", o.id).Items, nil
	}, func(mail []map[string]any) bool { return len(mail) > 0 })
	assert.Equal(t, o.id, mail[0]["order_id"])
	assert.Equal(t, o.id, reported[map[string]any](w, 0, "timeline", o.id)["order_id"])
}
