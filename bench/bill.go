package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"orderflow/internal/dev/build"
	child "orderflow/internal/dev/process"
	"orderflow/internal/ops/auditor"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/names"
	"orderflow/shop"
)

// List prices in us-east-1, in dollars for a million, with no free tier.
const (
	priceTransition = 25
	priceRequest    = 3.5
	priceEvent      = 1
	priceQueueCall  = 0.4
	priceInvocation = 0.2
	priceGBSecond   = 13.3334 // on Arm
	priceWrite      = 0.625
	priceRead       = 0.125
	priceTrace      = 5
	priceMail       = 100
	priceUser       = 5_500 // for a month, in Cognito's Lite tier
	priceLoggedKB   = 0.5e6 / (1 << 20)
	priceStoredKB   = (0.25 + 0.20) * 1e6 / (1 << 20) // for a month, with point-in-time recovery
	priceAlarm      = 0.1e6                           // for a month, as are the next two
	priceMetric     = 0.3e6
	priceDashboard  = 3e6
)

// What the local stack cannot show.
const (
	memoryGB        = 0.25
	billedPerCall   = 0.015 // seconds of a function's time for each call to AWS
	billedPerInvoke = 0.010 // and for its own work, on a seventh of a core
	logLineOverhead = 26
	ownTraces       = 6.0 / 30 // a second, beyond 5%: the allowance of six instances that take requests
	storyReads      = 6        // units: three of an order's subjects straddle two audits, and the second looks back
	markerRead      = 0.5      // units, by the healer
	markerKB        = 0.21
	ordersPerSecond = 10
	ordersPerUser   = 4
	month           = 730 * time.Hour
)

// line is an item of a bill. Its price is for a million of its unit.
type line struct {
	name            string
	quantity, price float64
}

func printLines(title string, lines []line) (total float64) {
	t := newTable(title, "\tquantity\tdollars")
	defer t.end()
	for _, l := range lines {
		total += l.quantity * l.price
		t.row("%s\t%.4g\t%.2f", l.name, l.quantity, l.quantity*l.price)
	}
	t.row("Total\t\t%.2f", total)
	return total
}

func sum(values map[string]float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// traces counts what X-Ray records of an order, if it is on. The requests, the workflow, and each function that a queue or a
// stream invokes, sample their first request in each second and 5% of the rest. Our own traces begin at requests.
func (u *usage) traces(perSecond float64) (total float64) {
	for _, starts := range append(slices.Collect(maps.Values(u.deliveries)), u.requests, 1) {
		first := min(starts, 1/perSecond)
		total += first + 0.05*(starts-first)
	}
	return total + min(u.requests, 0.05*u.requests+ownTraces/perSecond)
}

// lines prices all of an order but the checks of its books.
func (u *usage) lines() []line {
	invocations := u.requests + u.states + u.nestedSteps + u.events + u.messages
	seconds := (invocations+u.nestedSteps)*billedPerInvoke + (u.calls+u.nestedCalls)*billedPerCall // a step's caller waits for it
	return []line{
		{"Step Functions: transitions, with the start and the end", u.states + 2, priceTransition},
		{"API Gateway: requests", u.requests, priceRequest},
		{"DynamoDB: write units, tables", sum(u.tableWrites), priceWrite},
		{"DynamoDB: write units, indexes", sum(u.indexWrites), priceWrite},
		{"DynamoDB: read units, with the audit's", sum(u.reads) + u.messages*markerRead + u.events + storyReads, priceRead},
		{"DynamoDB: KB kept, for a month", u.storedBytes / 1024, priceStoredKB},
		{"EventBridge: events", u.events, priceEvent},
		{"SQS: sends, receives and deletes", 3 * u.messages, priceQueueCall},
		{"Lambda: invocations", invocations, priceInvocation},
		{"Lambda: GB-seconds", memoryGB * seconds, priceGBSecond},
		{"CloudWatch Logs: KB", u.logBytes / 1024, priceLoggedKB},
	}
}

// printBill returns what a million orders cost, with the checks of their books.
func printBill(u *usage, books []line) float64 {
	total := printLines("A delivered order: its quantities, and dollars for a million", append(u.lines(), books...))
	printLines("Beside that: mail, and users", []line{
		{"SES: mails", u.mails, priceMail},
		{fmt.Sprintf("Cognito: users in a month, who each order %d times in it", ordersPerUser), 1.0 / ordersPerUser, priceUser},
	})

	// A message that is handled and marked, and no more.
	message := 3*priceQueueCall + priceInvocation + priceWrite + (1+markerRead)*priceRead + markerKB*priceStoredKB +
		memoryGB*(billedPerInvoke+2*billedPerCall)*priceGBSecond + u.logBytes/u.logLines/1024*priceLoggedKB
	fmt.Printf("With a webhook endpoint, before any delivery to it: %.0f\n", total+u.events*message-u.reads[ledger.Relay]*priceRead)
	fmt.Printf("With xray=true, at %d orders a second: %.0f; at a million a month: up to %.0f\n",
		ordersPerSecond, total+priceTrace*u.traces(ordersPerSecond), total+priceTrace*u.traces(1e6/month.Seconds()))
	fmt.Printf("If queues and streams fill batches of ten, which commit as transactions: at most %.0f\n",
		total+u.plainWrites*priceWrite-0.9*(2*u.messages*priceQueueCall+(u.messages+u.events)*priceInvocation))

	t := newTable("A delivered order, by service", "\tmessages\ttable writes\tindex writes\treads\twrites by kind of row")
	defer t.end()
	for _, name := range slices.Sorted(maps.Keys(u.reads)) {
		var kinds []string
		for _, kind := range slices.Sorted(maps.Keys(u.kindWrites[name])) {
			kinds = append(kinds, fmt.Sprintf("%s %.3g", kind, u.kindWrites[name][kind]))
		}
		t.row("%s\t%.1f\t%.1f\t%.1f\t%.1f\t%s", name, u.deliveries[name], u.tableWrites[name], u.indexWrites[name], u.reads[name], strings.Join(kinds, ", "))
	}
	return total
}

// idleBill prices the template of a stage on AWS.
func idleBill(ctx context.Context, source, scratch string) []line {
	const (
		emptyReceivesAMinute = 15 // five pollers, each waiting 20 s
		auditSeconds         = 2
		auditReads           = 300
		healSeconds          = 0.5
		healReads            = 60 // half a unit for each shard of each log, and a few rows
		tickCalls            = 10 // eight shards of timers, the schedules, and a read of their rows
	)
	code, out := filepath.Join(scratch, "code"), filepath.Join(scratch, "cdk.out")
	for _, name := range must(build.Names(ctx, source)) {
		check(os.MkdirAll(filepath.Join(code, name), 0o700))
		check(os.WriteFile(filepath.Join(code, name, "bootstrap"), []byte(name), 0o600))
	}
	settings := encode(object{"stage": "prod", "paymentProvider": "sandbox", "functionsDir": code})
	check(child.Run(child.New(ctx, source, []string{"CDK_OUTDIR=" + out, "CDK_CONTEXT_JSON=" + string(settings)}, "go", "run", "./infra")))
	template := decode[struct {
		Resources map[string]struct {
			Type       string
			Properties struct {
				StartingPosition   string
				ScheduleExpression string
				MetricsConfig      *struct{}
				Metrics            []struct{}
			}
		}
	}](must(os.ReadFile(filepath.Join(out, names.Stack(shop.Name, "prod")+".template.json"))))

	var alarms, dashboards, queues, streams, ticks float64
	for id, r := range template.Resources {
		switch {
		case r.Type == "AWS::CloudWatch::Alarm":
			alarms += float64(max(len(r.Properties.Metrics)-1, 1)) // each metric of a formula is billed, and a query counts as one
		case r.Properties.MetricsConfig != nil:
			streams++ // an idle mapping writes one metric
		case r.Properties.ScheduleExpression == "rate(1 minute)" && !strings.HasPrefix(id, "Auditor"):
			ticks++
		case r.Type == "AWS::CloudWatch::Dashboard":
			dashboards++
		case strings.HasSuffix(r.Type, "EventSourceMapping") && r.Properties.StartingPosition == "":
			queues++
		}
	}
	const metrics = 1 // the others are billed only for the hours in which they are written
	audits, healings := float64(month/auditor.Interval), float64(month/auditor.HealInterval)
	auditorRun := func(seconds, reads float64) float64 {
		return (priceInvocation + seconds*auditor.MemoryMB/1024*priceGBSecond + reads*priceRead + 2*priceWrite) / 1e6
	}
	return []line{
		{"Metrics that alarms watch", alarms, priceAlarm / 1e6},
		{"Dashboards", dashboards, priceDashboard / 1e6},
		{"The audit's metrics", metrics, priceMetric / 1e6},
		{"The streams' metrics", streams, priceMetric / 1e6},
		{"Queues that Lambda polls", queues, emptyReceivesAMinute * month.Minutes() * priceQueueCall / 1e6},
		{"Services that tick each minute", ticks, month.Minutes() * (priceInvocation + tickCalls*(priceRead+billedPerCall*memoryGB*priceGBSecond)) / 1e6},
		{"Scheduled audits", audits, auditorRun(auditSeconds, auditReads)},
		{"Runs of the healer", healings, auditorRun(healSeconds, healReads)},
	}
}
