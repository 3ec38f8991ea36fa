package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryCommandIsTimed(t *testing.T) {
	if testing.Short() {
		t.Skip("links the CLI")
	}
	assert.Empty(t, untimedCommands(t.Context(), buildCLI(t.Context(), "..", t.TempDir())))
}

func TestTheTourReachesEveryHandlerAndCanBePlayedAgainAndMetered(t *testing.T) {
	if testing.Short() {
		t.Skip("needs DynamoDB")
	}
	l := newLab(t.Context(), "..", t.TempDir())
	defer l.close()
	tour := newTour(l, small).run()
	assert.Empty(t, unrecorded(tour.recordings))

	rivals := append(recordLoyaltyPeers(l, tour.find("loyalty", "OrderDelivered")), recordOrdersPeer(l, tour.find("orders", "TicketAccepted")))
	for _, r := range slices.Concat(rivals, tour.recordings, newTour(l, alone).reachKitchen()) {
		_, calls := r.play(l, l.process(r.function), 0)
		assert.NotEmpty(t, calls, "%s, %s", r.function, r.name)
	}

	placing, used := tour.find("orders", "POST /orders"), newUsage()
	for _, call := range placing.calls {
		used.meter(call, 1)
	}
	assert.Equal(t, 2, roundTrips(placing.calls))
	assert.InDelta(t, 5, sum(used.reads), 0, "the order, the intake switch, the open orders, the restaurant and one dish")
	assert.InDelta(t, 5, sum(used.indexWrites), 0, "four lists for the order, and the log for its event")
	assert.GreaterOrEqual(t, sum(used.tableWrites), 8.0, "a transaction of four rows")
}
