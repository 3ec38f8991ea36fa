package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/internal/ops/dlq"
	"orderflow/internal/runtime/consumer"
)

// It runs alone, so that no other test finds its parked messages. Its parts follow on from each other.
func TestTheConsoleWorksThroughDeadLetters(t *testing.T) {
	w := alone(t)
	b, customer := w.openConsole("staging"), w.newCustomer()
	mended, _ := w.parkAtLoyalty(customer)
	slow, _ := w.parkAtLoyalty(customer)
	unwanted, _ := w.parkAtLoyalty(customer)
	queue := try(dlq.Of(w.ledger(), "loyalty")).must(w)
	open := func(b tab, id string) (draft string) {
		b.visit("/dead-letters/loyalty/message?id=" + id)
		return b.eval(`() => document.querySelector("textarea").value`)
	}
	row := func(within, id string) string { return within + ` tr:has([href$="` + id + `"])` }

	t.Log("a redrive that fails again came back, once however often it is pressed")
	b.visit("/services")
	b.until("troubled", `() => document.querySelector("[data-node=to-loyalty]").getAttribute("class")`)
	open(b, mended)
	b.clickTwice("main", "Redrive")
	b.sees("#notice", "At loyalty, 1 message came back. After 2 attempts: OrderDelivered breaks its schema: data.currency")
	b.sees(row(".group", mended)+" [data-label=Attempts]", "2")
	b.resize(narrow)
	b.fits()

	t.Log("an edit is refused as the subscriber would refuse it, and Back still leads to a page")
	draft := strings.Replace(open(b, mended), "pounds", "GBP", 1)
	b.fits()
	const total = `"total_minor": 2450`
	before, _, _ := strings.Cut(draft, total)
	line := strings.Count(before, "\n") + 1
	b.fill("textarea", strings.Replace(draft, total, total+".0", 1))
	b.press("main", "Save the edit")
	b.sees("#notice", fmt.Sprintf("The edit was not saved. Line %d, column 20: data.total_minor must be a whole number", line))
	b.sees("#caret", fmt.Sprintf("Line %d, column 20", line))
	b.sees("#original", "pounds")
	b.shoot("dead-letter-full")
	b.fill("textarea", strings.Replace(draft, total, `</textarea>`+scriptName, 1))
	b.press("main", "Redrive")
	b.sees("#notice", fmt.Sprintf("Nothing was saved or sent. Line %d, column 5: this is not JSON", line))
	assert.Contains(t, b.eval(`() => document.querySelector("textarea").value`), scriptName)
	b.press("nav", "Events")
	b.back()
	b.sees("#notice", "Nothing was saved or sent.")

	t.Log("each of two tabs gets its own notice, in view, and what is on screen is what is sent")
	other := b.newTab()
	other.resize(narrow)
	other.fill("textarea", strings.Replace(open(other, slow), "pounds", "GBP", 1))
	b.fill("textarea", strings.Replace(draft, total, `"total_minor": 7700`, 1))
	other.focus("main", "Save the edit")
	require.NoError(t, other.page.Keyboard.Type(input.Enter))
	b.press("main", "Redrive")
	b.sees("#notice", "At loyalty, 1 message took effect.")
	other.sees("#notice", "The edit is saved.")
	other.until("true", `() => { scrollTo(0, 1e5); return scrollY > 0 && document.querySelector("#notice").getBoundingClientRect().top >= 0 }`)
	assert.EqualValues(t, 77, w.pointsOf(customer))
	b.press(row("#history", mended), "OrderDelivered")
	b.sees("#facts", "Took effect")
	b.sees("#history", "Edited by tester")
	b.sees("#original", "pounds")
	b.fits()
	b.shoot("former-letter-full")

	t.Log("a discard asks first, and cannot be answered again")
	b.press("nav", "Dead letters")
	open(other, unwanted)
	other.press("main", "Discard…")
	other.sees("h1", "Discard 1 message of loyalty?")
	other.shoot("question-full")
	w.awaitMarker("loyalty", unwanted, consumer.Parked)
	other.press("main", "Yes, discard")
	other.sees("#notice", "1 message was discarded.")
	other.shoot("dead-letters-full")
	other.back()
	other.sees("main", "You have answered this question already.")
	for _, nothing := range []string{"", "[]", "null"} {
		assert.Contains(t, other.eval(`async ids => (await fetch("redrive", {method: "POST", body: new URLSearchParams({ids})})).text()`, nothing), "No message was chosen.")
	}

	t.Log("a group goes on without the one that is gone, and is under way until its subscriber has it")
	resume := w.stopReading("loyalty")
	defer resume()
	b.press(`.group:has([href$="`+slow+`"])`, "Redrive all 2")
	b.sees("#notice", "At loyalty, 1 message is still under way. 1 message was no longer parked.")
	b.sees(row("#sent", slow), "Still under way")
	b.lacks("main", "Nothing is parked")
	resume()
	b.sees(row("#sent", slow), "Took effect")
	assert.EqualValues(t, 77+24, w.pointsOf(customer))

	t.Log("a discard is taken back")
	b.press(row("#history", unwanted), "Take back")
	b.sees("#notice", "1 message came back.")
	try(queue.Discard(w.ctx(), dlq.Action{Selection: dlq.Selection{IDs: []string{unwanted}}, By: t.Name()})).must(w)
}
