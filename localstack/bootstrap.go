package localstack

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"orderflow/localstack/tools"
)

// bootstrap makes the stack that `cdk bootstrap` would, which takes ten seconds longer since it polls slowly.
func (s *Stack) bootstrap(ctx context.Context) error {
	template, err := tools.BootstrapTemplate(ctx)
	if err != nil {
		return err
	}
	client, name := cloudformation.NewFromConfig(s.AWSConfig()), new("CDKToolkit")
	_, err = client.CreateStack(ctx, &cloudformation.CreateStackInput{
		StackName: name, TemplateBody: new(string(template)), Capabilities: []types.Capability{types.CapabilityCapabilityNamedIam},
		Parameters: []types.Parameter{{ParameterKey: new("FileAssetsBucketKmsKeyId"), ParameterValue: new("AWS_MANAGED_KEY")}},
	})
	if _, exists := errors.AsType[*types.AlreadyExistsException](err); err != nil && !exists {
		return err
	}
	waiter := cloudformation.NewStackCreateCompleteWaiter(client, func(o *cloudformation.StackCreateCompleteWaiterOptions) {
		o.MinDelay, o.MaxDelay = 250*time.Millisecond, 250*time.Millisecond
	})
	return waiter.Wait(ctx, &cloudformation.DescribeStacksInput{StackName: name}, 5*time.Minute)
}
