package main

import (
	"time"

	"orderflow/flow/servicetest/faultproxy"
	"orderflow/internal/ops/auditor"
	"orderflow/internal/ops/checks"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/statement"
)

// booksBill meters one look at a delivered order's books, and prices all the looks that an order gets.
func (s *site) booksBill(proxy *faultproxy.Proxy, id string) []line {
	const (
		orderLasts   = 45 * time.Minute
		looks        = float64(orderLasts/auditor.Interval + 1) // one in each scheduled audit that meets an event of it
		batchSeconds = 1                                        // of each service, and of the auditor that waits for them
	)
	checker := must(checks.New(s.ledger, must(s.ledger.Starts(s.ctx))))
	checker.Skim = true // as in a scheduled audit
	u, calls := newUsage(), watch(proxy, faultproxy.Pass)
	found := must(checker.Compare(s.ctx, []ledger.Story{{ID: id}}))
	expect(len(found.Mismatched)+len(found.UnderWay)+len(found.Unseen) == 0, "the books of %s are not proved: %+v", id, found)
	for _, call := range calls() {
		if !call.isIdleWork() {
			u.meter(call, 1)
		}
	}
	batches := looks / statement.Batch
	invocations := batches * float64(len(checker.Books.Stating))
	return []line{
		{"The books: DynamoDB's read units", looks * sum(u.reads), priceRead},
		{"The books: Lambda's invocations", invocations, priceInvocation},
		{"The books: Lambda's GB-seconds", batchSeconds * (invocations*memoryGB + batches*auditor.MemoryMB/1024), priceGBSecond},
	}
}
