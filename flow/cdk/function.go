package cdk

import (
	"path/filepath"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/constructs-go/constructs/v10"

	"orderflow/flow/service"
	"orderflow/internal/dev/settings"
	"orderflow/internal/runtime/names"
)

// newScope makes a unit that so far has no resource.
func (s *stack) newScope(definition service.Definition) *unit {
	definition.Subscriptions = definition.AllSubscriptions() // background work needs all that a subscription does
	v := &unit{Definition: definition, stack: s, scope: constructs.NewConstruct(s.cdk, new(pascal(definition.Name)))}
	awscdk.Tags_Of(v.scope).Add(new(s.app.Name+":owner"), &v.Owner, nil)
	return v
}

// newFunction makes a unit that so far has only its function, which may write its logs and traces.
func (s *stack) newFunction(definition service.Definition, timeout time.Duration, leastMB float64) *unit {
	v := s.newScope(definition)
	name := s.resource(v.Name)
	logs := awslogs.NewCfnLogGroup(v.scope, new("Logs"), &awslogs.CfnLogGroupProps{
		LogGroupName: new("/aws/lambda/" + name), RetentionInDays: new(s.settings.Number(settings.LogRetentionDays)),
	})
	v.role = newRole(v.scope, "lambda.amazonaws.com")
	v.role.allow([]string{"logs:CreateLogStream", "logs:PutLogEvents"}, *logs.AttrArn())

	v.function = awslambda.NewFunction(v.scope, new("Function"), &awslambda.FunctionProps{
		FunctionName: &name,
		Description:  &v.Summary,
		Runtime:      awslambda.Runtime_PROVIDED_AL2023(),
		Architecture: s.platform.architecture(),
		Handler:      new("bootstrap"),
		Code:         awslambda.Code_FromAsset(new(filepath.Join(s.code, v.Name)), nil),
		Role:         v.role.open,
		Timeout:      duration(timeout),
		MemorySize:   new(max(s.settings.Number(settings.MemorySize), leastMB)),
		// Lambda's own lines for each invocation would be most of the log. It still reports a crash or a time-out.
		LoggingFormat:    awslambda.LoggingFormat_JSON,
		SystemLogLevelV2: awslambda.SystemLogLevel_WARN,
	})
	if s.platform.xray {
		// Not through FunctionProps, which would grant the same again in a second policy.
		v.function.Node().DefaultChild().(awslambda.CfnFunction).SetTracingConfig(&awslambda.CfnFunction_TracingConfigProperty{Mode: new("Active")})
		v.role.allow([]string{"xray:PutTraceSegments", "xray:PutTelemetryRecords"}, "*")
	}
	v.setEnv(names.EnvApp, s.app.Name)
	v.setEnv(names.EnvStage, s.stage)
	v.setEnv(names.EnvCorrelation, s.app.Correlation)
	v.setEnv("OTEL_EXPORTER_OTLP_ENDPOINT", s.settings.Text(settings.OTLPEndpoint))
	// Lambda names X-Ray's daemon whether or not it may be used.
	if !s.settings.IsLocal() && !s.platform.xray && s.settings.Text(settings.OTLPEndpoint) == "" {
		v.setEnv("OTEL_TRACES_SAMPLER", "always_off")
	}
	return v
}

// setEnv sets a variable, unless its value is empty or the service is left out.
func (v *unit) setEnv(name, value string) {
	if value != "" && v.function != nil {
		v.function.AddEnvironment(&name, &value, nil)
	}
}
