package cdk

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"

	"orderflow/internal/ops/auditor"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/names"
)

// addAuditor schedules the audit and the healer. Of the services' tables it may read the ledger, and no row about a person.
func (s *stack) addAuditor() {
	v := s.newFunction(auditor.Service(), auditor.Timeout, auditor.MemoryMB)
	s.auditor = v
	v.addTable()
	s.schedule = awsevents.NewRule(v.scope, new("Schedule"), &awsevents.RuleProps{
		RuleName: new(s.resource(v.Name)),
		Schedule: awsevents.Schedule_Rate(duration(auditor.Interval)),
	})
	v.invokeOn(s.schedule, "")
	tick := awsevents.NewRule(v.scope, new("Tick"), &awsevents.RuleProps{
		RuleName: new(s.resource(names.Tick(v.Name))),
		Schedule: awsevents.Schedule_Rate(duration(auditor.HealInterval)),
	})
	v.invokeOn(tick, "heal")
	tick.Node().AddDependency(s.schedule) // which waits for the manifest

	queues, dlqs, ledgers := []string{}, []string{*s.relay.dlq.QueueArn()}, []string{v.indexARN(layout.LedgerIndex)}
	var tables, logs, machines, executions []string
	for _, audited := range s.services {
		if len(audited.Subscriptions) > 0 {
			tables = append(tables, *audited.table.TableArn())
			queues, dlqs = append(queues, *audited.queue.QueueArn()), append(dlqs, *audited.dlq.QueueArn())
		}
		logs, ledgers = append(logs, *audited.table.TableArn()), append(ledgers, audited.indexARN(layout.LedgerIndex))
	}
	for _, machine := range sortedKeys(s.manifest.Workflows) {
		machines, executions = append(machines, s.manifest.Workflows[machine]), append(executions, s.executionsARN(machine))
	}
	v.role.allowRows([]string{"dynamodb:GetItem", "dynamodb:BatchGetItem"}, []string{layout.Prefix(layout.MarkerKind), layout.Prefix(layout.RebuildKind)}, tables...)
	v.role.allowRows([]string{"dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query"}, []string{layout.Prefix(layout.EventKind)}, logs...)
	v.role.allow([]string{"sqs:GetQueueAttributes", "sqs:SendMessage"}, queues...)
	if len(queues) > 0 { // it looks at what is parked, and can delete none of it
		v.role.allow([]string{"sqs:GetQueueAttributes", "sqs:ReceiveMessage", "sqs:ChangeMessageVisibility"}, dlqs...)
	}
	v.role.allow([]string{"dynamodb:Query"}, ledgers...)
	v.role.allow([]string{"states:ListExecutions"}, machines...)
	v.role.allow([]string{"states:DescribeExecution"}, executions...)
	parameters := arn("ssm", "parameter"+manifest.Path(s.app.Name, s.stage))
	v.role.allow([]string{"ssm:GetParametersByPath"}, parameters, parameters+"/*")
	v.role.allow([]string{"ssm:GetParameterHistory"}, arn("ssm", "parameter"+manifest.ServiceParameter(s.app.Name, s.stage, "*")))
}
