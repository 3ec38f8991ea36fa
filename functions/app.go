package functions

import (
	"orderflow/events"
	"orderflow/flow"
	"orderflow/shop"
	"orderflow/statemachines"
)

// App declares the food backend.
func App() flow.App {
	return flow.App{
		Name: shop.Name, Correlation: "order_id", Runbook: "docs/operations.md", Roles: []string{shop.RoleCourierIn("ID")},
		Description: "A field that ends in _minor is money, as a whole number of the currency's minor units: 2450 is £24.50. Anyone signed in is a customer.",
		Events:      events.All(), Services: Services(), Machines: statemachines.All(), Checks: checks(),
	}
}
