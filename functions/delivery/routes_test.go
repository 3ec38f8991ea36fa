package delivery

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/flow/auth"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/shop"
	"orderflow/shop/shoptest"
)

var (
	first, second, admin = shoptest.Courier("cou-1"), shoptest.Courier("cou-2"), servicetest.Admin
	readyAt              = time.Date(2030, 1, 8, 19, 1, 40, 0, time.UTC)
)

func orderOf(id string) events.Order {
	return events.Order{OrderRef: events.OrderRef{OrderID: id}, CustomerID: "cus-1", RestaurantID: "res-1", TimeZone: "UTC", Currency: "GBP"}
}

func confirmation(id string) events.OrderConfirmed {
	return events.OrderConfirmed{Order: orderOf(id), Items: []events.Item{{DishID: "d", Qty: 1}}, Seller: events.Seller{Name: "Esempio", Address: "31 Sample Road"}}
}

func cancellation(id string) events.OrderCancelled {
	return events.OrderCancelled{Order: orderOf(id), Reason: events.ReasonAdmin, Confirmed: true}
}

func readiness(id string) events.TicketReady {
	return events.TicketReady{Ticket: events.Ticket{OrderRef: orderOf(id).OrderRef, RestaurantID: "res-1"}, ReadyAt: readyAt}
}

type fixture struct {
	*servicetest.Harness
	t *testing.T
}

func withJobs(t *testing.T, ids ...string) fixture {
	f := fixture{servicetest.New(t, Service()), t}
	for _, id := range ids {
		f.Deliver(confirmation(id))
	}
	return f
}

func (f fixture) post(caller auth.Identity, id, action string) servicetest.Reply {
	return f.Request(caller, "POST /deliveries/"+id+"/"+action, nil)
}

func (f fixture) do(caller auth.Identity, id string, actions ...string) (job CourierJob) {
	f.t.Helper()
	for _, action := range actions {
		job = CourierJob{}
		f.post(caller, id, action).Expect(http.StatusOK).Decode(&job)
	}
	return job
}

func (f fixture) refuses(caller auth.Identity, id, action, code string) {
	f.t.Helper()
	assert.Equal(f.t, code, f.post(caller, id, action).Problem(http.StatusConflict).Code)
}

func (f fixture) listed(caller auth.Identity, filter string) (ids []string) {
	var page store.Page[CourierJob]
	f.Request(caller, "GET /deliveries?status="+filter, nil).Expect(http.StatusOK).Decode(&page)
	for _, job := range page.Items {
		ids = append(ids, job.OrderID)
	}
	return ids
}

func (f fixture) withdraw(id string) bool {
	var result shop.Progress
	assert.Empty(f.t, f.Step("WithdrawJob", events.OrderRef{OrderID: id}, &result))
	return result.PickedUp
}

func (f fixture) log() (types []string) {
	for _, envelope := range f.Published() {
		types = append(types, envelope.Type)
	}
	return types
}

func TestACourierTakesAJobStepByStepAndMayRepeatEach(t *testing.T) {
	f := withJobs(t, "o")
	f.refuses(first, "o", "pickup", "job_open")
	f.do(first, "o", "claim", "claim")
	f.refuses(first, "o", "complete", "job_claimed")
	for _, action := range []string{"claim", "release", "pickup", "complete"} {
		f.refuses(second, "o", action, "job_taken")
	}
	f.do(first, "o", "pickup", "pickup", "claim")
	f.refuses(first, "o", "release", "job_picked_up")
	assert.Equal(t, delivered, f.do(first, "o", "complete", "complete", "pickup", "claim").Status)
	f.refuses(second, "o", "complete", "job_delivered")
	assert.Equal(t, []string{"CourierAssigned", "DeliveryPickedUp", "DeliveryCompleted"}, f.log())
}

func TestARepeatedReleaseLeavesTheNextCourierAlone(t *testing.T) {
	f := withJobs(t, "o")
	assert.Equal(t, open, f.do(first, "o", "claim", "release", "release").Status)
	f.do(second, "o", "claim")
	assert.Empty(t, f.do(first, "o", "release").CourierID)
	assert.Equal(t, "cou-2", f.do(second, "o", "pickup").CourierID)
	assert.Equal(t, "cou-1", servicetest.Published[events.CourierReleased](f.Harness)[0].CourierID)
	assert.Equal(t, []string{"CourierAssigned", "CourierReleased", "CourierAssigned", "DeliveryPickedUp"}, f.log())
}

func TestAnAdminReleasesAndCompletesButDoesNotRide(t *testing.T) {
	f := withJobs(t, "unclaimed", "stranded")
	f.post(admin, "unclaimed", "claim").Problem(http.StatusForbidden)
	f.post(admin, "unclaimed", "pickup").Problem(http.StatusForbidden)
	assert.Equal(t, delivered, f.do(admin, "unclaimed", "release", "complete", "complete").Status)
	assert.True(t, f.withdraw("unclaimed"))
	assert.Equal(t, []string{"DeliveryPickedUp", "DeliveryCompleted"}, f.log(), "the kitchen learns that the food has left")

	f.do(first, "stranded", "claim", "pickup")
	assert.Equal(t, open, f.do(admin, "stranded", "release").Status)
	assert.True(t, f.withdraw("stranded"), "the food is still out")
	assert.True(t, f.do(second, "stranded", "claim").PickedUp)
}

func TestEachCallerListsWhatIsTheirs(t *testing.T) {
	f := withJobs(t, "a", "b", "c", "d")
	f.do(first, "a", "claim", "pickup")
	f.do(second, "b", "claim")
	f.Deliver(cancellation("b"), cancellation("d"), cancellation("never-confirmed"))
	assert.Equal(t, []string{"c", "a"}, f.listed(first, ""))
	assert.Equal(t, []string{"a"}, f.listed(first, "picked up"))
	assert.Equal(t, []string{"b"}, f.listed(second, "cancelled,claimed"))
	assert.Equal(t, []string{"d", "c", "b", "a"}, f.listed(admin, ""))
	assert.Equal(t, []string{"c"}, f.listed(admin, "OPEN"))
	f.Request(first, "GET /deliveries/b", nil).Problem(http.StatusNotFound)
}

func TestAJobThatIsPickedUpIsListedAsSuchWhereverItsReleasePutIt(t *testing.T) {
	f := withJobs(t, "a", "b")
	f.do(first, "a", "claim")
	f.do(first, "b", "claim", "pickup")
	f.Load(fmt.Sprintf(`{"pk": {"S": "job#old"}, "sk": {"S": "job"}, "order_id": {"S": "old"}, "status": {"S": "PICKED_UP"},
		"courier_id": {"S": "cou-1"}, "opened_at": {"S": "2020-01-01T00:00:00Z"},
		"_courier_pk": {"S": "cou-1#PICKED_UP"}, "_courier_sk": {"S": "2020"}, "_status_pk": {"S": %q}, "_status_sk": {"S": "2020"}}`,
		store.FewShards.Of("PICKED_UP", "old")))
	for _, caller := range []auth.Identity{first, admin} {
		assert.Equal(t, []string{"a"}, f.listed(caller, "claimed"))
		assert.Equal(t, []string{"b", "old"}, f.listed(caller, "picked_up"))
		assert.Equal(t, []string{"b", "a", "old"}, f.listed(caller, "claimed,picked_up"))
	}
}

func TestWhatOvertakesTheConfirmationIsKept(t *testing.T) {
	f := withJobs(t)
	f.Deliver(readiness("early"), cancellation("gone"), readiness("gone"))
	assert.False(t, f.withdraw("withdrawn"))
	for _, id := range []string{"early", "gone", "withdrawn", "unknown"} {
		f.post(first, id, "claim").Problem(http.StatusNotFound)
	}
	f.Deliver(confirmation("early"), confirmation("gone"), confirmation("withdrawn"))
	job := f.do(first, "early", "claim")
	assert.Equal(t, CourierJob{
		OrderID: "early", Status: claimed, RestaurantID: "res-1", RestaurantName: "Esempio", RestaurantAddress: "31 Sample Road",
		OpenedAt: job.OpenedAt, ReadyAt: readyAt, PickUpBy: readyAt.Add(30 * time.Minute), CourierID: "cou-1",
	}, job)
	f.refuses(first, "gone", "claim", "job_cancelled")
	f.refuses(admin, "withdrawn", "complete", "job_cancelled")
}

func TestAPickupOutlastsALaterCancellation(t *testing.T) {
	f := withJobs(t, "o")
	f.do(first, "o", "claim", "pickup")
	f.Deliver(cancellation("o"))
	assert.True(t, f.withdraw("o"))
	f.refuses(first, "o", "complete", "job_cancelled")
}

func TestOfAPickupAndAWithdrawalExactlyOneWins(t *testing.T) {
	f := withJobs(t)
	for i := range 20 {
		id := fmt.Sprint("o-", i)
		f.Deliver(confirmation(id))
		f.do(first, id, "claim")
		var race sync.WaitGroup
		var pickup int
		var tooLate bool
		race.Go(func() { pickup = f.post(first, id, "pickup").Status })
		race.Go(func() { tooLate = f.withdraw(id) })
		race.Wait()
		require.Equal(t, map[bool]int{true: http.StatusOK, false: http.StatusConflict}[tooLate], pickup)
		f.Deliver(cancellation(id)) // makes room for the next
	}
}

func TestOfManyCouriersOneGetsTheJob(t *testing.T) {
	f := withJobs(t, "o")
	replies := make([]int, 10)
	var race sync.WaitGroup
	for i := range replies {
		race.Go(func() { replies[i] = f.post(shoptest.Courier(fmt.Sprint("cou-", i)), "o", "claim").Status })
	}
	race.Wait()
	assert.ElementsMatch(t, append(slices.Repeat([]int{http.StatusConflict}, 9), http.StatusOK), replies)
	assert.Equal(t, []string{"CourierAssigned"}, f.log())
}
