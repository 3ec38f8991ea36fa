package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/assert"

	"orderflow/events"
	"orderflow/functions"
	"orderflow/internal/dev/systemtest/iam"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/auditor"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/names"
	"orderflow/localstack"
	"orderflow/shop"
	"orderflow/shop/client"
)

// spare lists the grants that may go unused here, and why each stays.
// Its keys match what describe returns.
var spare = map[string]string{
	` logs:(CreateLogStream|PutLogEvents) `: "Lambda writes the function's log with its role.",
	` xray:`:                                "Lambda and Step Functions send traces with the role.",

	` dynamodb:(GetItem|BatchGetItem|PutItem|ConditionCheckItem) .*:table/OWN$`: "The store chooses among them as it runs: " +
		"one key or several, a merged batch, a row that was read and left unchanged.",
	`^undeclared .* dynamodb:(UpdateItem|DeleteItem|Query) .*:table/OWN$`: "A service with no Never may do all three, " +
		"so that a new one works on AWS as it does here.",
	`working .* dynamodb:(Query .*:table/OWN/index/ledger|(DeleteItem|Scan) .*:table/OWN)$`: "They are for a tick, which comes " +
		"once a minute, and for its work. background_test.go makes these calls.",
	` sqs:ChangeMessageVisibility .*:OWN$`: "Any message may fail, and be put off.",
	` sqs:SendMessage .*:OWN-dlq$`:         "Any message may have to be parked.",

	`-payments secretsmanager:GetSecretValue `:           "Only Stripe needs its secrets, and the local stack has the sandbox.",
	`-invoicing dynamodb:GetItem .*-orders`:              "Only the migration of 0.1.0's invoices reads a time zone there.",
	`-notifications ses:SendEmail .*:configuration-set/`: "SES checks it when the sender's identity has a default configuration set.",
	`-(orders|auditor) states:DescribeExecution `:        "It is only asked about a workflow that looks stuck.",
	`-auditor dynamodb:(GetItem|BatchGetItem) `:          "Which it needs depends on how many events a subscriber is owed.",
	`-auditor dynamodb:Query .*:table/[^/]+$`:            "It reads a story to look for an effect, or for the event before another.",
	`-orders cognito-idp:`:                               "The local stack has no user pool.",
	`-fraud dynamodb:DeleteItem `:                        "Only the erasure of a customer who was flagged deletes a row.",
	`-auditor sqs:`:                                      "The healer needs them for whichever subscriber has lost an event.",
	`-auditor states:ListExecutions `:                    "It lists only the machines that have unsettled runs.",
	`-auditor dynamodb:DeleteItem .*:table/OWN$`:         "It forgets what is resolved, and a subscription that a deploy has removed.",
	`-auditor ssm:GetParameterHistory `:                  "It is read once after each deploy, by the auditor or by the CLI.",
	`-auditor ssm:GetParametersByPath .*/\*$`:            "The read is recursive, and so reaches the parameters beneath the path.",
}

// Every test checks its own calls as it ends. This one makes the calls that need each grant, so that it can run alone.
func TestTheProductionRolesAllowEveryCallAndNoMore(t *testing.T) {
	w := alone(t)
	w.useEveryGrant()
	w.checkPermissions()
	assert.Empty(t, w.wire.judge.Denied(w.wire.judge.Implied()...), "AWS's own calls for the stack")

	unused := w.wire.judge.Unused()
	for pattern := range spare {
		excused := regexp.MustCompile(pattern)
		unused = slices.DeleteFunc(unused, func(g iam.Grant) bool { return excused.MatchString(describe(g)) })
	}
	for _, grant := range unused {
		t.Errorf("nothing used the grant %s: remove it, use it in useEveryGrant, or give its reason in spare", grant)
	}
}

// describe gives "principal action resource", with OWN for the principal's name within the resource.
// It begins with "undeclared" for a service whose declaration has no Never, and then "working" for one with Background.
func describe(g iam.Grant) string {
	g.Resource = strings.ReplaceAll(g.Resource, g.Principal, "OWN")
	var marks string
	for _, d := range functions.Services() {
		if names.Resource(shop.Name, productionStage, d.Name) != g.Principal {
			continue
		}
		if d.Never == 0 {
			marks += "undeclared "
		}
		if len(d.Background) > 0 {
			marks += "working "
		}
	}
	return marks + g.String()
}

func (w *world) useEveryGrant() {
	began := time.Now()
	r := w.newRestaurant(offeringPickup).withStock(10)
	o, cancelled, pickup := r.place(client.CardVisa), r.place(client.CardVisa), r.placeAs(w.newCustomer(), r.pickup())
	try(r.staff.CancelOrder(w.ctx(), pickup.confirm().id)).must(w)
	pickup.awaitWorkflow()
	try(r.staff.CancelOrder(w.ctx(), cancelled.confirm().id)).must(w)
	try(w.admin.Refund(w.ctx(), newID("key"), o.deliver().id, "cold", 500)).must(w)
	o.awaitRefunded(500)
	try(w.admin.Sandbox(true).FailRefund(w.ctx(), o.id)).must(w)
	o.awaitRefund("PENDING", events.RefundStopped)
	try(w.admin.ResolveRefund(w.ctx(), o.id, try(w.admin.Refunds(w.ctx(), o.id)).must(w)[0].RefundID, shop.PaidElsewhere, "in cash")).must(w)
	cancelled.awaitWorkflow()
	for _, list := range []string{
		"/orders", "/orders?customer_id=" + o.customer.Subject, "/orders?restaurant_id=" + r.id, "/orders/" + o.id + "/refunds",
		"/restaurants", "/restaurants/" + r.id + "/dishes", "/restaurants/" + r.id + "/tickets", "/deliveries", "/analytics/" + r.id, "/fraud/flags", "/invoices",
		"/settlements/" + r.id,
	} {
		try(client.Call[any](w.ctx(), w.admin.Client, client.Request{Route: "GET " + list})).must(w)
	}
	try(w.newPerson("cou", shop.RoleCourierIn("north")).Jobs(w.ctx(), "")).must(w)
	try(o.courier.Jobs(w.ctx(), "")).must(w)
	for _, event := range w.logged("orders", o.id, "OrderDelivered", "OrderRefunded") {
		for _, subscriber := range []string{"notifications", "loyalty"} {
			w.awaitMarker(subscriber, event.ID, consumer.Done)
		}
	}
	w.orderflow(0, "customer", "erase", o.customer.Subject)

	try(auditor.HealAtOnce(w.ctx(), w.ledger())).must(w)
	// The scheduled audit runs here, under the auditor's name.
	asAuditor := w.stack.AWSConfig()
	asAuditor.BaseEndpoint = &w.wire.URL
	asAuditor.Credentials = credentials.NewStaticCredentialsProvider(w.service(ledger.Auditor).Function, localstack.Credential, "")
	l := try(ledger.Open(w.ctx(), asAuditor, shop.Name, w.manifest.Stage)).must(w)
	try(audit.Scheduled(w.ctx(), l)).must(w)
	// It reads the log only once that is older than its grace, so the command's audit makes those calls.
	try(audit.Run(w.ctx(), l, audit.Options{Since: began, Grace: ledger.DefaultGrace})).must(w)
}
