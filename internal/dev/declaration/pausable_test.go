package declaration

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"orderflow/flow/inbox"
	"orderflow/flow/service"
)

func TestAPausableServiceMayNeedNoEventOfAPause(t *testing.T) {
	check := func(change func(*service.Definition)) error {
		s := service.Definition{Name: "hooks", Pausable: true, Subscriptions: []inbox.Subscription{{Event: stayEnded{}}}}
		change(&s)
		var c checker
		c.checkPausable(s)
		return errors.Join(c.problems...)
	}
	assert.NoError(t, check(func(*service.Definition) {}))
	for why, change := range map[string]func(*service.Definition){
		"needs a subscription": func(s *service.Definition) { s.Subscriptions = nil },
		"a ReadModel":          func(s *service.Definition) { s.ReadModel = true },
		"no background work":   func(s *service.Definition) { s.Background = []service.Work{{}} },
		"no personal data":     func(s *service.Definition) { s.Personal.ErasedBy = stayEnded{} },
	} {
		assert.ErrorContains(t, check(change), why)
	}
}
