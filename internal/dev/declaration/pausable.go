package declaration

import "orderflow/flow/service"

// checkPausable refuses a service that cannot do without the events of a pause.
func (c *checker) checkPausable(s service.Definition) {
	refuseIf := func(broken bool, rule string) {
		if s.Pausable && broken {
			c.refuse(s, "it is Pausable, so it %s", rule)
		}
	}
	refuseIf(len(s.Subscriptions) == 0, "needs a subscription")
	refuseIf(s.ReadModel, "may not be a ReadModel: a rebuild would count the events of a pause")
	refuseIf(len(s.Background)+len(s.Workflows) > 0, "may have no background work or workflows: a pause would stop them")
	refuseIf(s.Personal.ErasedBy != nil, "may hold no personal data: an erasure would pass it by")
}
