package restaurants

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"orderflow/events"
	"orderflow/flow/servicetest"
)

func TestAcceptingSaysWhenTheFoodIsDue(t *testing.T) {
	h := servicetest.NewStopped(t, Service())
	now := h.Table.Now()
	for id, c := range map[string]struct {
		usual     int64
		scheduled time.Time
		body      any
		want      time.Duration
	}{
		"of-0.1.0":  {body: "null", want: 20 * time.Minute},
		"usual":     {usual: 35, body: "{}", want: 35 * time.Minute},
		"said":      {usual: 35, body: `{"prep_minutes": 10}`, want: 10 * time.Minute},
		"scheduled": {usual: 35, scheduled: now.Add(time.Hour), want: time.Hour},
		"too-soon":  {usual: 35, scheduled: now.Add(time.Minute), want: 35 * time.Minute},
	} {
		e, accept := submission(id), "POST /restaurants/res-1/tickets/"+id+"/accept"
		e.PrepMinutes, e.ScheduledFor = c.usual, c.scheduled
		h.Deliver(e)
		for _, bad := range []string{"0", "-5", "1441", "1.5", "null"} {
			refusal := h.Request(kitchen, accept, `{"prep_minutes": `+bad+`}`).Problem(http.StatusUnprocessableEntity)
			assert.Equal(t, "prep_minutes", refusal.Errors[0].Field, bad)
		}
		for range 2 {
			var shown KitchenTicket
			h.Request(kitchen, accept, c.body).Expect(http.StatusOK).Decode(&shown)
			assert.Equal(t, now.Add(c.want), shown.ReadyBy, id)
		}
		h.Request(kitchen, accept, `{"prep_minutes": 99}`).Problem(http.StatusConflict)
	}
}

func TestOnlyAPaidPickupIsCollectedOrGivenUpAndThatIsFinal(t *testing.T) {
	h := servicetest.New(t, Service())
	h.Deliver(confirmation("carried"))
	for action, c := range map[string]struct {
		ends  status
		other string
	}{"collect": {delivered, "fail"}, "fail": {undelivered, "collect"}} {
		assert.Equal(t, "not_a_pickup", press(h, "carried", action).Problem(http.StatusConflict).Code)
		asked, paid := submission(action), confirmation(action)
		asked.Fulfilment, paid.Fulfilment = events.ByPickup, events.ByPickup
		h.Deliver(asked)
		assert.Equal(t, "ticket_pending", press(h, action, action).Problem(http.StatusConflict).Code)
		press(h, action, "accept")
		assert.Equal(t, "ticket_accepted", press(h, action, action).Problem(http.StatusConflict).Code)
		h.Deliver(paid)
		assert.Equal(t, c.ends, statusOf(press(h, action, action)))
		h.Deliver(paid)
		assert.Equal(t, c.ends, statusOf(press(h, action, action)))
		assert.Equal(t, c.ends, statusOf(press(h, action, "ready")))
		press(h, action, c.other).Problem(http.StatusConflict)
		assert.Len(t, listed(h, string(c.ends)), 1)
	}
	assert.Len(t, servicetest.Published[events.TicketCollected](h), 1)
	assert.Len(t, servicetest.Published[events.TicketUncollected](h), 1)
}
