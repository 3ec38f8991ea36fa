package cdk

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"
	"github.com/aws/constructs-go/constructs/v10"

	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/layout"
)

// publishManifest writes the stack's parameter last, so that whoever finds it finds every service's too.
func (s *stack) publishManifest() {
	whole := newParameter(s.cdk, "Stage-Manifest", manifest.StackParameter(s.app.Name, s.stage), s.manifest)
	for _, v := range s.everyFunction() {
		entry := newParameter(v.scope, "Manifest", manifest.ServiceParameter(s.app.Name, s.stage, v.Name), v.describe())
		// The auditor takes the time of this write as the time from which the rule has delivered.
		if v.rule != nil {
			entry.Node().AddDependency(v.rule)
		}
		whole.Node().AddDependency(entry)
	}
	for i, part := range manifest.PackSchemas(s.app.Events) {
		whole.Node().AddDependency(newText(s.cdk, fmt.Sprint("Stage-Schemas", i), manifest.SchemasParameter(s.app.Name, s.stage, i), part))
	}
	s.publishBooks(whole)
	// A new schedule fires at once, and an audit fails without the manifest.
	s.schedule.Node().AddDependency(whole)
}

func newParameter(scope constructs.Construct, id, name string, value any) awsssm.CfnParameter {
	encoded, _ := json.Marshal(value) // plain data
	return newText(scope, id, name, string(encoded))
}

func newText(scope constructs.Construct, id, name, text string) awsssm.CfnParameter {
	return awsssm.NewCfnParameter(scope, &id, &awsssm.CfnParameterProps{Name: &name, Type: new("String"), Value: &text})
}

// describe holds nothing that a deploy of new code would change.
func (v *unit) describe() manifest.Service {
	entry := manifest.Service{
		Name: v.Name, Owner: v.Owner, Summary: v.Summary, Function: *v.function.FunctionName(), Settings: map[string]string{},
		Workflows: v.Workflows, ReadModel: v.ReadModel, Keeps: v.Keeps, Pausable: v.Pausable,
		Exports: v.Personal.Export != nil, ExportsRelated: v.Personal.Related != nil,
	}
	if v.Personal.ErasedBy != nil {
		entry.ErasedBy = v.Personal.ErasedBy.Kind().Type
	}
	if v.table != nil {
		entry.Table = *v.table.TableName()
	}
	if v.dlq != nil {
		entry.DLQURL = *v.dlq.QueueUrl()
	}
	if v.queue != nil {
		entry.QueueURL, entry.Rule = *v.queue.QueueUrl(), *v.rule.Name()
	}
	for _, subscription := range v.Subscriptions {
		entry.Subscribes = append(entry.Subscribes, subscription.Event.Kind())
		entry.Outside = entry.Outside || subscription.Outside && !layout.IsPrivate(subscription.Event.Kind().Type)
	}
	entry.Outside = entry.Outside || v.clock().Outside()
	for _, event := range v.Publishes {
		entry.Publishes = append(entry.Publishes, event.Kind())
	}
	for _, step := range v.Steps {
		entry.Steps = append(entry.Steps, step.Name)
	}
	slices.Sort(entry.Steps)
	for _, setting := range v.Settings {
		entry.Settings[setting.Name] = v.stack.settings.Text(setting)
	}
	return entry
}
