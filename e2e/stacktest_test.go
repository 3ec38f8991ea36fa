package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/servicetest"
	"orderflow/flow/servicetest/stacktest"
	"orderflow/localstack"
	"orderflow/shop/client"
)

func TestAnApplicationsOwnTestCallsWaitsAndWeathersAStorm(t *testing.T) {
	r, s := beforehand(t).newRestaurant(), stacktest.New(t)
	o := r.place(client.CardVisa)
	s.Request(servicetest.Nobody, "GET /orders/"+o.id, nil).Problem(http.StatusUnauthorized)
	s.Await(r.staff.Identity, "GET /restaurants/"+r.id+"/tickets/"+o.id, nil)

	faults := s.Storm(1, func() {
		reply := s.Request(o.customer.Identity, "POST /orders/"+o.id+"/cancel", nil, "Idempotency-Key", newID("key"))
		require.Less(t, reply.Status, http.StatusMultipleChoices, reply)
		s.Await(o.customer.Identity, "GET /orders/"+o.id, func(r servicetest.Reply) bool { return r.JSON()["status"] == "CANCELLED" })
	})
	assert.NotEmpty(t, faults)
	assert.Positive(t, s.Audit().Counts.Done)
	o.awaitWorkflow()
}

// blamed keeps a test's errors, which then fail nothing.
type blamed struct {
	testing.TB
	errors string
}

func (b *blamed) Errorf(format string, args ...any) { b.errors += fmt.Sprintf(format, args...) }

func TestAnApplicationsOwnTestFailsForACallThatProductionWouldDeny(t *testing.T) {
	w, test := beforehand(t), &blamed{TB: t}
	s := stacktest.New(test)
	asLoyalty := w.stack.AWSConfig()
	asLoyalty.BaseEndpoint = &w.wire.URL
	asLoyalty.Credentials = credentials.NewStaticCredentialsProvider(w.service("loyalty").Function, localstack.Credential, "")
	try(dynamodb.NewFromConfig(asLoyalty).Scan(w.ctx(), &dynamodb.ScanInput{TableName: new(w.service("orders").Table), Limit: new(int32(1))})).must(w)

	s.CheckPermissions()
	assert.Regexp(t, `orderflow-prod-loyalty may not call dynamodb:Scan on \S+:table/orderflow-prod-orders`, test.errors)
}
