package main_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"orderflow/functions"
	"orderflow/internal/dev/declaration"
	"orderflow/internal/runtime/clock"
	"orderflow/internal/runtime/names"
)

// grant is one action on one resource.
type grant struct{ role, action, resource, condition string }

func (tpl template) grants(t *testing.T) (all []grant) {
	t.Helper()
	for id, role := range tpl.all(t, "IAM::Role") {
		assert.NotContains(t, role.Properties, "ManagedPolicyArns", id)
		for _, statement := range list(role.at("Policies", "PolicyDocument", "Statement")) {
			for _, action := range texts(at(statement, "Action")) {
				for _, resource := range texts(at(statement, "Resource")) {
					all = append(all, grant{id[:strings.LastIndex(id, "Role")], action, resource, text(at(statement, "Condition"))})
				}
			}
		}
	}
	assert.NotContains(t, string(tpl.raw), `"AWS::IAM::Policy"`, "every grant is in its role")
	return all
}

func where(grants []grant, keep func(grant) bool) []grant {
	return slices.DeleteFunc(slices.Clone(grants), func(g grant) bool { return !keep(g) })
}

func arn(service, resource string) string {
	return "arn:${AWS::Partition}:" + service + ":${AWS::Region}:${AWS::AccountId}:" + resource
}

func TestOnlyTheRelayMayPutEventsAndOnlyOnTheStacksBus(t *testing.T) {
	tpl := templateOf(t, byDefault)
	bus, _ := tpl.one(t, "Events::EventBus", "")
	assert.Equal(t, []grant{{"Relay", "events:PutEvents", "${" + bus + ".Arn}", "null"}},
		where(tpl.grants(t), func(g grant) bool { return strings.HasPrefix(g.action, "events:") }))
	assert.Equal(t, "${"+bus+"}", tpl.env(t, "Relay")[names.EnvBus])
}

func TestAFunctionMaySendToItsOwnDLQAndNoOtherQueue(t *testing.T) {
	sends := where(templateOf(t, byDefault).grants(t), func(g grant) bool { return strings.HasPrefix(g.action, "sqs:Send") })
	assert.NotEmpty(t, sends)
	for _, g := range sends {
		if g.role == "Auditor" { // which heals
			assert.Regexp(t, `Queue\.Arn}$`, g.resource)
		} else {
			assert.Equal(t, "${"+g.role+"DLQ.Arn}", g.resource)
		}
	}
}

func TestNoGrantIsAWildcardUnlessAWSAllowsNothingElse(t *testing.T) {
	var migrating []string
	for _, s := range functions.Services() {
		if (clock.Clock{Work: s.Background}).Scans() {
			migrating = append(migrating, declaration.Pascal(s.Name))
		}
	}
	for _, g := range templateOf(t, production).grants(t) {
		assert.NotContains(t, g.action, "*", g)
		if g.action == "dynamodb:Scan" {
			assert.Contains(t, migrating, g.role)
		}
		if g.resource == "*" {
			assert.Regexp(t, `^(xray:|dynamodb:ListStreams$)`, g.action, g)
		}
	}
}

func TestATableIsClosedToOthersExceptForTheRowsThatItOpens(t *testing.T) {
	const onlyKeys = `{"ForAllValues:StringLike":{"dynamodb:LeadingKeys":`
	foreign := where(templateOf(t, byDefault).grants(t), func(g grant) bool {
		return strings.HasPrefix(g.action, "dynamodb:") && !strings.HasPrefix(g.resource, "${"+g.role+"Table.")
	})
	assert.Contains(t, foreign, grant{"Notifications", "dynamodb:GetItem", "${OrdersTable.Arn}", onlyKeys + `["contact#*"]}}`})
	for _, g := range foreign {
		switch {
		case strings.Contains(g.condition, "_pause#"):
			assert.Contains(t, []string{"Relay", "Auditor"}, g.role)
			assert.Equal(t, grant{g.role, "dynamodb:GetItem", "${WebhooksTable.Arn}", onlyKeys + `["_pause#*"]}}`}, g)
		case g.role == "Relay":
			assert.Regexp(t, `StreamArn}$|^\*$`, g.resource)
		case g.role == "Auditor" && strings.Contains(g.condition, "event#"):
			assert.Regexp(t, `(GetItem|Query)$`, g.action)
			assert.JSONEq(t, onlyKeys+`["event#*"]}}`, g.condition)
		case g.role == "Auditor" && g.action == "dynamodb:Query":
			assert.Regexp(t, `/index/ledger$`, g.resource)
		case g.role == "Auditor":
			assert.Regexp(t, `GetItem$`, g.action)
			assert.JSONEq(t, onlyKeys+`["marker#*", "_rebuild#*"]}}`, g.condition)
		default:
			assert.Equal(t, "dynamodb:GetItem", g.action, g)
			assert.Contains(t, g.condition, onlyKeys, g)
		}
	}
}

func TestOnlyTheGatewayTheScheduleTheWorkflowsAndDeclaredCallersMayInvoke(t *testing.T) {
	tpl := templateOf(t, byDefault)
	for id, permission := range tpl.all(t, "Lambda::Permission") {
		assert.Contains(t, []string{"apigateway.amazonaws.com", "events.amazonaws.com"}, permission.at("Principal"), id)
		assert.Regexp(t, `\$\{(Api|AuditorSchedule|\w+Tick)`, permission.at("SourceArn"), id)
	}
	assert.Equal(t, "orderflow-dev-delivery", tpl.env(t, "Orders")[names.EnvFunction("delivery")])
	var allowed []string
	var called []string
	for _, callee := range []string{"delivery", "inventory", "payments", "restaurants"} {
		called = append(called, "Orders "+arn("lambda", "function:orderflow-dev-"+callee))
	}
	for _, stating := range declaration.Books(nil, functions.Services()).Stating {
		called = append(called, "Auditor "+arn("lambda", "function:orderflow-dev-"+stating))
	}
	for _, g := range where(tpl.grants(t), func(g grant) bool { return strings.HasPrefix(g.action, "lambda:") }) {
		allowed = append(allowed, g.role+" "+g.resource)
	}
	for id, machine := range tpl.all(t, "StepFunctions::StateMachine") {
		for _, function := range machine.at("DefinitionSubstitutions").(map[string]any) {
			called = append(called, id[:strings.LastIndex(id, "Machine")]+" "+text(function))
		}
	}
	assert.ElementsMatch(t, called, allowed)
}
