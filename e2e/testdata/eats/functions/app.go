// Package functions declares an application that adds services to the food backend, and edits none of its files.
package functions

import (
	"orderflow/e2e/testdata/eats/functions/licensing"
	"orderflow/e2e/testdata/eats/functions/rooms"
	"orderflow/e2e/testdata/eats/statemachines"
	"orderflow/flow"
	"orderflow/flow/service"
	food "orderflow/functions"
)

// App declares the application.
func App() flow.App {
	return food.App().Extend(flow.App{Name: "eats", Services: []service.Definition{licensing.Service(), rooms.Service()}, Machines: statemachines.All()})
}
