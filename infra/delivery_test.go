package main_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/functions"
	"orderflow/internal/runtime/names"
	"orderflow/shop"
)

// These hold the settings that LocalStack ignores, and whose absence loses events on AWS.

func (tpl template) mappingsFrom(t *testing.T, kind string) map[string]resource {
	t.Helper()
	mappings := tpl.all(t, "Lambda::EventSourceMapping")
	maps.DeleteFunc(mappings, func(_ string, m resource) bool { return tpl.follow(m.at("EventSourceArn")).Type != "AWS::"+kind })
	require.NotEmpty(t, mappings)
	return mappings
}

func (tpl template) subscriptionRules(t *testing.T) map[string]resource {
	t.Helper()
	rules := tpl.all(t, "Events::Rule")
	maps.DeleteFunc(rules, func(_ string, rule resource) bool { return rule.at("EventPattern") == nil })
	require.NotEmpty(t, rules)
	return rules
}

func TestEveryOutboxIsRelayedFromItsStartAndNeverGivenUpOn(t *testing.T) {
	tpl := templateOf(t, byDefault)
	var publishing, relayed []string
	for _, s := range functions.Services() {
		if len(s.Publishes)+len(s.Background) > 0 {
			publishing = append(publishing, names.Resource(shop.Name, "dev", s.Name))
		}
	}
	for id, mapping := range tpl.mappingsFrom(t, "DynamoDB::Table") {
		table := tpl.follow(mapping.at("EventSourceArn"))
		relayed = append(relayed, text(table.at("TableName")))
		assert.Equal(t, "NEW_IMAGE", table.at("StreamSpecification", "StreamViewType"), id)
		assert.Equal(t, "orderflow-dev-relay", tpl.follow(mapping.at("FunctionName")).at("FunctionName"), id)
		assert.Equal(t, "TRIM_HORIZON", mapping.at("StartingPosition"), id)
		assert.NotContains(t, mapping.Properties, "MaximumRetryAttempts", id)
		assert.NotContains(t, mapping.Properties, "MaximumRecordAgeInSeconds", id)
		assert.JSONEq(t, `{"eventName":["INSERT"],"dynamodb":{"Keys":{"pk":{"S":[{"prefix":"event#"}]}}}}`,
			text(mapping.at("FilterCriteria", "Filters", "Pattern")), id)
		assert.Subset(t, mapping.DependsOn, slices.Collect(maps.Keys(tpl.subscriptionRules(t))), id)
	}
	assert.ElementsMatch(t, publishing, relayed)
}

func TestEveryMappingReportsFailuresAndDelaysNothing(t *testing.T) {
	for id, mapping := range templateOf(t, byDefault).all(t, "Lambda::EventSourceMapping") {
		assert.Equal(t, []string{"ReportBatchItemFailures"}, texts(mapping.at("FunctionResponseTypes")), id)
		assert.NotContains(t, mapping.Properties, "MaximumBatchingWindowInSeconds", id)
	}
}

func TestThrottlingCannotParkAHealthyMessage(t *testing.T) {
	tpl := templateOf(t, byDefault)
	assert.NotContains(t, string(tpl.raw), "ReservedConcurrentExecutions")
	for id, mapping := range tpl.mappingsFrom(t, "SQS::Queue") {
		queue, function := tpl.follow(mapping.at("EventSourceArn")), tpl.follow(mapping.at("FunctionName"))
		dlq := tpl.follow(queue.at("RedrivePolicy", "deadLetterTargetArn"))
		assert.GreaterOrEqual(t, mapping.at("ScalingConfig", "MaximumConcurrency"), 2.0, id)
		assert.GreaterOrEqual(t, queue.at("RedrivePolicy", "maxReceiveCount"), 5.0, id)
		assert.GreaterOrEqual(t, queue.at("VisibilityTimeout"), 6*function.at("Timeout").(float64), id)
		assert.Greater(t, dlq.at("MessageRetentionPeriod"), queue.at("MessageRetentionPeriod"), id)
	}
}

func TestEventBridgeCanDeliverToEveryQueueAndDLQ(t *testing.T) {
	tpl := templateOf(t, byDefault)
	for id, rule := range tpl.subscriptionRules(t) {
		queue, dlq := rule.at("Targets", "Arn"), rule.at("Targets", "DeadLetterConfig", "Arn")
		assert.Equal(t, tpl.follow(queue).at("RedrivePolicy", "deadLetterTargetArn"), dlq, id)
		for _, target := range []any{queue, dlq} {
			assert.Equal(t, true, tpl.follow(target).at("SqsManagedSseEnabled"), id)
			assert.NotContains(t, tpl.follow(target).Properties, "KmsMasterKeyId", id)

			policyID, policy := tpl.one(t, "SQS::QueuePolicy", idOf(target))
			assert.Contains(t, rule.DependsOn, policyID)
			assert.Contains(t, list(policy.at("PolicyDocument", "Statement")), map[string]any{
				"Effect": "Allow", "Action": "sqs:SendMessage", "Resource": target,
				"Principal": map[string]any{"Service": "events.amazonaws.com"},
				"Condition": map[string]any{"ArnEquals": map[string]any{"aws:SourceArn": arn("events", "rule/orderflow-dev/"+text(rule.at("Name")))}},
			})
		}
	}
}

func TestARuleTakesWhatItsServiceReadsBeforeTheManifestSaysSo(t *testing.T) {
	tpl := templateOf(t, byDefault)
	patterns := map[string][]string{}
	for id, rule := range tpl.subscriptionRules(t) {
		patterns[text(rule.at("Name"))] = texts(rule.at("EventPattern", "detail-type"))
		assert.Equal(t, "orderflow.", at(list(rule.at("EventPattern", "source"))[0], "prefix"))
		_, entry := tpl.one(t, "SSM::Parameter", id[:strings.LastIndex(id, "Rule")]+"Manifest")
		assert.Contains(t, entry.DependsOn, id)
	}
	for _, s := range functions.Services() {
		types := s.SubscribedTypes()
		if len(s.Background) > 0 {
			types = append(types, `{"prefix":"_`+s.Name+`."}`)
		}
		assert.ElementsMatch(t, types, patterns[names.Resource(shop.Name, "dev", s.Name)], s.Name)
	}
}

func TestTheRuleOfAPausableServiceWaitsForARelayThatNamesIt(t *testing.T) {
	tpl := templateOf(t, byDefault)
	relay, _ := tpl.one(t, "Lambda::Function", "Relay")
	var named []string
	for id, rule := range tpl.subscriptionRules(t) {
		if resources := rule.at("EventPattern", "resources"); resources != nil {
			named = append(named, texts(resources)...)
			assert.Contains(t, rule.DependsOn, relay, id)
		}
	}
	assert.Equal(t, []string{arn("dynamodb", "table/orderflow-dev-webhooks")}, named)
	assert.Equal(t, named[0], text(tpl.env(t, "Relay")[names.EnvPausable]))
}

var references = regexp.MustCompile(`\$\{(\w+)[.}]`)

// waitsFor lists all that CloudFormation deploys before a resource.
func (tpl template) waitsFor(id string) []string {
	found := []string{id}
	for i := 0; i < len(found); i++ {
		r := tpl.Resources[found[i]]
		direct := slices.Clone(r.DependsOn)
		for _, reference := range references.FindAllStringSubmatch(text(r.Properties), -1) {
			direct = append(direct, reference[1])
		}
		for _, other := range direct {
			if !slices.Contains(found, other) {
				found = append(found, other)
			}
		}
	}
	return found[1:]
}

func TestWhateverSendsWorkToAFunctionWaitsForItsCode(t *testing.T) {
	tpl := templateOf(t, byDefault)
	byARN := map[string]string{} // the function that work for an ARN reaches
	for id, function := range tpl.all(t, "Lambda::Function") {
		byARN["${"+id+".Arn}"], byARN[arn("lambda", "function:"+text(function.at("FunctionName")))] = id, id
	}
	for id, mapping := range tpl.all(t, "Lambda::EventSourceMapping") {
		byARN[text(mapping.at("EventSourceArn"))] = idOf(mapping.at("FunctionName"))
		assert.Contains(t, tpl.waitsFor(id), byARN[text(mapping.at("EventSourceArn"))], id)
	}
	for id, rule := range tpl.all(t, "Events::Rule") {
		assert.Contains(t, tpl.waitsFor(id), byARN[text(rule.at("Targets", "Arn"))], id)
	}
	schedule, _ := tpl.one(t, "Events::Rule", "AuditorSchedule")
	assert.Subset(t, tpl.waitsFor(schedule), slices.Collect(maps.Keys(tpl.all(t, "SSM::Parameter"))), "an audit needs the manifest too")
	stage, _ := tpl.one(t, "ApiGateway::Stage", "")
	for id, permission := range tpl.all(t, "Lambda::Permission") {
		if permission.at("Principal") == "apigateway.amazonaws.com" {
			assert.Contains(t, tpl.waitsFor(stage), idOf(permission.at("FunctionName")), id)
		}
	}
	callers := tpl.all(t, "StepFunctions::StateMachine")
	maps.Copy(callers, tpl.all(t, "Lambda::Function"))
	for _, g := range where(tpl.grants(t), func(g grant) bool { return g.action == "lambda:InvokeFunction" }) {
		for id := range callers {
			if strings.HasPrefix(id, g.role+"Machine") || strings.HasPrefix(id, g.role+"Function") {
				assert.Contains(t, tpl.waitsFor(id), byARN[g.resource], id)
			}
		}
	}
}
