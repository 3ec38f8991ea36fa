package cdk

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"

	"orderflow/internal/runtime/clock"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/names"
)

func (v *unit) clock() clock.Clock { return clock.Clock{Service: v.Name, Work: v.Background} }

// logs reports whether the service's outbox takes any event, be it a private one.
func (v *unit) logs() bool { return len(v.Publishes)+len(v.Background) > 0 }

// addTick invokes the function each minute, to find the background work that is due.
func (v *unit) addTick() {
	v.role.allow([]string{"dynamodb:Query"}, v.indexARN(layout.LedgerIndex))
	v.role.allow([]string{"dynamodb:DeleteItem"}, *v.table.TableArn())
	if v.clock().Scans() {
		v.role.allow([]string{"dynamodb:Scan"}, *v.table.TableArn())
	}
	tick := awsevents.NewRule(v.scope, new("Tick"), &awsevents.RuleProps{
		RuleName: new(v.stack.resource(names.Tick(v.Name))),
		Schedule: awsevents.Schedule_Rate(duration(clock.Interval)),
	})
	v.invokeOn(tick, "tick")
	// The bus would drop a private event that came before its rule.
	tick.Node().AddDependency(v.rule)
}

func (v *unit) failedTicks() metric {
	return metric{"AWS/Events", "FailedInvocations", "Sum", map[string]string{"RuleName": v.stack.resource(names.Tick(v.Name))}}
}

// eventPattern takes private events by a prefix, so that new code can log a new one before the rule has been updated.
func (v *unit) eventPattern() map[string]any {
	prefix := func(text string) any { return map[string]any{"prefix": text} }
	sources, types := []any{prefix(names.Source(v.stack.app.Name, ""))}, []any{}
	for _, eventType := range v.SubscribedTypes() {
		if !layout.IsPrivate(eventType) {
			types = append(types, eventType)
		}
	}
	if len(v.Background) > 0 {
		sources = append(sources, layout.Private+names.Source(v.stack.app.Name, v.Name))
		types = append(types, prefix(layout.PrivateTypes(v.Name)))
	}
	pattern := map[string]any{"source": sources, "detail-type": types}
	if v.Pausable {
		pattern["resources"] = []string{v.listenerARN()}
	}
	return pattern
}
