package main_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryAlarmNamesItsTeamAndRunbookAndReachesThatTeam(t *testing.T) {
	runbook, err := os.ReadFile(root + "/docs/operations.md")
	require.NoError(t, err)
	var sections []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(string(runbook), -1) {
		sections = append(sections, strings.ReplaceAll(strings.ToLower(strings.Trim(heading[1], "` ")), " ", "-"))
	}
	tpl, signature := templateOf(t, production), regexp.MustCompile(`Team: (.+)\. Runbook: docs/operations\.md#(.+)$`)
	for id, alarm := range tpl.all(t, "CloudWatch::Alarm") {
		named := signature.FindStringSubmatch(text(alarm.at("AlarmDescription")))
		require.NotNil(t, named, id)
		assert.Contains(t, sections, named[2], id)

		topic := list(alarm.at("AlarmActions"))[0]
		assert.Equal(t, "orderflow-prod-alarms-"+named[1], tpl.follow(topic).at("TopicName"), id)
		_, policy := tpl.one(t, "SNS::TopicPolicy", idOf(topic)[:strings.LastIndex(idOf(topic), "Topic")]+"TopicPolicy")
		assert.Contains(t, text(policy.at("PolicyDocument")), "cloudwatch.amazonaws.com", id)
	}
}

func TestEveryQueueIsWatched(t *testing.T) {
	tpl := templateOf(t, production)
	watched := tpl.promptAlarms(t)
	_, dashboard := tpl.one(t, "CloudWatch::Dashboard", "")
	for id, queue := range tpl.all(t, "SQS::Queue") {
		metric := "ApproximateAgeOfOldestMessage"
		if strings.HasSuffix(id, "DLQ") {
			metric = "ApproximateNumberOfMessagesVisible"
		}
		assert.NotZero(t, watched["AWS/SQS "+metric+" QueueName="+text(queue.at("QueueName"))], id)
		assert.Contains(t, dashboard.at("DashboardBody"), queue.at("QueueName"))
	}
}

func TestAnAuditThatStopsIsNoticed(t *testing.T) {
	_, alarm := templateOf(t, production).one(t, "CloudWatch::Alarm", "TeamAlarmsauditsilent")
	assert.Subset(t, alarm.Properties, map[string]any{"TreatMissingData": "breaching", "ComparisonOperator": "LessThanThreshold", "Namespace": "orderflow-prod"})
}

func TestAnAddressGetsEveryTeamsAlarmsOrOneTeams(t *testing.T) {
	tpl := templateOf(t, production)
	topicsOf := map[any][]string{}
	for _, subscription := range tpl.all(t, "SNS::Subscription") {
		topicsOf[subscription.at("Endpoint")] = append(topicsOf[subscription.at("Endpoint")], idOf(subscription.at("TopicArn")))
	}
	ordering, _ := tpl.one(t, "SNS::Topic", "TeamAlarmsOrdering")
	assert.ElementsMatch(t, slices.Collect(maps.Keys(tpl.all(t, "SNS::Topic"))), topicsOf["ops@example.com"])
	assert.Equal(t, []string{ordering}, topicsOf["orders@example.com"])
}

func TestEveryFunctionIsTraced(t *testing.T) {
	for id, function := range templateOf(t, production).all(t, "Lambda::Function") {
		assert.Equal(t, "Active", function.at("TracingConfig", "Mode"), id)
		assert.Equal(t, production["otlpEndpoint"], function.at("Environment", "Variables", "OTEL_EXPORTER_OTLP_ENDPOINT"), id)
	}
}

func TestByDefaultAStageSendsXRayNothing(t *testing.T) {
	tpl := templateOf(t, byDefault)
	assert.NotRegexp(t, `xray:|"TracingEnabled": true|"TracingConfig"`, string(tpl.raw))
	for id, function := range tpl.all(t, "Lambda::Function") {
		assert.Equal(t, "always_off", function.at("Environment", "Variables", "OTEL_TRACES_SAMPLER"), id)
	}
}
