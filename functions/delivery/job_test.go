package delivery

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"orderflow/events"
	"orderflow/flow/auth"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestAJobKeepsItsInvariantsInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var j, before job
		var withdrawn bool
		try := func(do action, callers ...auth.Identity) func(*rapid.T) {
			return func(t *rapid.T) {
				if !j.exists() {
					return
				}
				caller := rapid.SampledFrom(callers).Draw(t, "caller")
				happened, err := do(&j, caller)
				require.Equal(t, len(happened) > 0, j.Status != before.Status, "an event for each change, and only then")
				if err == nil {
					repeat, err := do(&j, caller)
					require.NoError(t, err)
					require.Nil(t, repeat)
				}
				if before.CourierID != "" && before.CourierID != caller.Subject && !caller.IsAdmin() {
					require.Equal(t, before, j, "another courier's job")
				}
			}
		}
		// Rare, since they end most of what can happen.
		rarely := func(do func()) func(*rapid.T) {
			return func(t *rapid.T) {
				if rapid.IntRange(0, 7).Draw(t, "chance") == 5 {
					do()
				}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"confirm":  func(*rapid.T) { j.open(confirmation("o"), readyAt) },
			"cancel":   rarely(j.cancel),
			"withdraw": rarely(func() { j.withdraw("o", "res-1", ""); withdrawn = !j.FoodHasLeft }),
			"recall":   rarely(func() { j.withdraw("o", "res-1", events.ReasonAdmin) }),
			"claim":    try(func(j *job, caller auth.Identity) ([]events.Event, error) { return j.claim(caller, readyAt) }, first, second),
			"fail":     try(func(j *job, caller auth.Identity) ([]events.Event, error) { return j.fail(caller, events.FailDamaged) }, first, second, admin),
			"pickup":   try((*job).pickUp, first, second),
			"release":  try((*job).release, first, second, admin),
			"complete": try((*job).complete, first, second, admin),
			"": func(t *rapid.T) {
				if before.ended() {
					require.Equal(t, before.Status, j.Status)
				}
				require.False(t, before.FoodHasLeft && !j.FoodHasLeft, "the food came back")
				require.False(t, withdrawn && j.FoodHasLeft, "picked up after the withdrawal")
				require.False(t, j.Status == undelivered && !j.FoodHasLeft, "failed before its pickup")
				before = j
			},
		})
	})
}
