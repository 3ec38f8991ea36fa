package cdk

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
)

// invokeOn makes a rule invoke the function, with a request of one kind or, if that is empty, with the rule's event.
// Package awseventstargets would do the same, and bring in a fifth of all the CDK code that a first run compiles.
func (v *unit) invokeOn(rule awsevents.Rule, request string) {
	v.function.AddPermission(new("AllowEventRule"+*awscdk.Names_NodeUniqueId(v.function.Node())), &awslambda.Permission{
		Scope: rule, Principal: awsiam.NewServicePrincipal(new("events.amazonaws.com"), nil), SourceArn: rule.RuleArn(),
	})
	target := &awsevents.CfnRule_TargetProperty{Id: new("Target0"), Arn: v.function.FunctionArn()}
	if request != "" {
		target.Input = new(`{"` + request + `":{}}`)
	}
	rule.Node().DefaultChild().(awsevents.CfnRule).SetTargets(&[]any{target})
}
