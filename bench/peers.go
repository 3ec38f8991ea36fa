package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"orderflow/events"
	"orderflow/flow/store"
	"orderflow/internal/runtime/layout"
)

// The peers, which do a service's job in the usual ways.
const (
	powertoolsOrders  = "orders on Powertools"
	powertoolsLoyalty = "loyalty on Powertools"
	textbook          = "loyalty in textbook Go"
)

var peers = []string{powertoolsOrders, powertoolsLoyalty, textbook}

// benchPeers takes the batches in turn, round after round, so that a busy moment falls on all alike.
func benchPeers(r *run) {
	l := r.lab()
	type contest struct{ ours, theirs *recording }
	var accepting []contest
	var all []*recording
	for _, t := range []*tour{r.tour(usual), r.tour(large)} {
		ours := *t.find("orders", "TicketAccepted")
		ours.name = fmt.Sprintf("%s, %d dishes each", ours.name, t.dishes)
		accepting = append(accepting, contest{&ours, recordOrdersPeer(l, &ours)})
		all = append(all, &ours, accepting[len(accepting)-1].theirs)
	}
	awarding := r.tour(usual).find("loyalty", "OrderDelivered")
	rivals := recordLoyaltyPeers(l, awarding)
	all = r.chosen(slices.Concat(all, []*recording{awarding}, rivals))

	const warmingPlays, slowPlays, quickPlays = 300, 10, 40
	for _, one := range all { // for Node's compiler above all
		l.measure(l.process(one.function), one, 0, warmingPlays)
	}
	times, cpus := map[*recording][]time.Duration{}, map[*recording][]time.Duration{}
	for range r.rounds {
		for _, one := range all {
			p, exports := l.process(one.function), l.exports.Load()
			_, cpu := l.measure(p, one, 0, quickPlays)
			took, _ := l.measure(p, one, callTime, slowPlays)
			expect(slices.Contains(peers, one.function) || l.exports.Load() > exports, "%s did not export its spans", one.function)
			times[one], cpus[one] = append(times[one], took), append(cpus[one], cpu)
		}
	}
	t := newTable("A batch of ten, warm", "consumer\tevents\tms, at 5 ms a call\tCPU ms\tcalls\tround trips")
	for _, one := range all {
		t.row("%s\t%s\t%.1f\t%.2f\t%d\t%d", one.function, one.name, ms(median(times[one])), ms(median(cpus[one])), len(one.calls), l.trips(one))
	}
	t.end()

	ratio := func(of map[*recording][]time.Duration, a, b *recording) float64 {
		return ms(median(of[a])) / ms(median(of[b]))
	}
	for _, c := range accepting {
		if times[c.ours] != nil && times[c.theirs] != nil {
			faster, share := ratio(times, c.theirs, c.ours), ratio(cpus, c.ours, c.theirs)
			r.target(faster >= 1.25 && share <= 1.0/3, "ten "+c.ours.name+", beside Powertools", "1.25 times faster, on a third of its CPU",
				"%.2f times, on %.2f", faster, share)
		}
	}
	for _, rival := range rivals {
		if times[awarding] != nil && times[rival] != nil {
			faster, share := ratio(times, rival, awarding), ratio(cpus, awarding, rival)
			r.target(faster >= 4 && share <= 1, "ten OrderDelivered, beside "+rival.function, "4 times faster, on no more CPU", "%.2f times, on %.2f", faster, share)
		}
	}
}

func (l *lab) recordPeer(peer string, batch *recording) *recording {
	r := l.record(peer, batch.name, decode[any](batch.payload))
	expect(outcome(r.reply) == "", "%s: %s\n%s", peer, r.reply, r.log)
	return r
}

// recordLoyaltyPeers gives each of them loyalty's batch, and checks that it awarded the points.
func recordLoyaltyPeers(l *lab, batch *recording) (recordings []*recording) {
	for _, peer := range []string{powertoolsLoyalty, textbook} {
		recordings = append(recordings, l.recordPeer(peer, batch))
		for _, delivered := range eventsIn[events.OrderDelivered](batch.payload) {
			balance := l.row(peer, store.Key{PK: delivered.CustomerID, SK: "balance"})
			expect(balance["points"] != nil, "%s gave %s no points", peer, delivered.CustomerID)
		}
	}
	return recordings
}

// recordOrdersPeer gives the peer a copy of each order, waiting for its restaurant, and then orders' batch.
// It checks that each order was accepted and each execution resumed.
func recordOrdersPeer(l *lab, batch *recording) *recording {
	accepted := eventsIn[events.TicketAccepted](batch.payload)
	for _, e := range accepted {
		order := l.row("orders", store.NewKey("order", e.OrderID))
		delete(order, "wait")
		order[layout.AttrPK], order[layout.AttrSK] = text(e.OrderID), text("order")
		order["status"], order["task_token"] = text("AWAITING_RESTAURANT"), text(taskToken)
		must(l.db.PutItem(l.ctx, &dynamodb.PutItemInput{TableName: new(l.tableOf(powertoolsOrders)), Item: order}))
	}
	r := l.recordPeer(powertoolsOrders, batch)
	for _, e := range accepted {
		status := l.row(powertoolsOrders, store.Key{PK: e.OrderID, SK: "order"})["status"].(*types.AttributeValueMemberS).Value
		expect(status == "ACCEPTED", "%s left an order %s", powertoolsOrders, status)
	}
	for _, one := range []*recording{batch, r} {
		resumed := slices.DeleteFunc(slices.Clone(one.calls), func(call exchange) bool { return call.Action != "SendTaskSuccess" })
		expect(len(resumed) == len(accepted), "%s resumed %d of %d executions", one.function, len(resumed), len(accepted))
	}
	return r
}
