package cdk

import (
	"strings"

	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/names"
)

// listenerARN is that of the service's table. The relay puts it on each event unless the service has paused.
func (v *unit) listenerARN() string { return arn("dynamodb", "table/"+v.stack.resource(v.Name)) }

// letPause shows the relay and the auditor whether a service has paused.
func (s *stack) letPause() {
	var listeners []string
	for _, v := range s.services {
		if !v.Pausable {
			continue
		}
		listeners = append(listeners, v.listenerARN())
		for _, reader := range []*unit{s.relay, s.auditor} {
			reader.role.allowRows([]string{"dynamodb:GetItem"}, []string{layout.Prefix(layout.PauseKind)}, *v.table.TableArn())
		}
		// The rule would drop the events of a relay that does not know of the service yet.
		v.rule.Node().AddDependency(s.relay.function.Node().DefaultChild())
	}
	s.relay.setEnv(names.EnvPausable, strings.Join(listeners, " "))
}
