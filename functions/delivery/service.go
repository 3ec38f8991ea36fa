// Package delivery offers each confirmed order as a job that one courier claims, picks up and completes.
package delivery

import (
	"time"

	"orderflow/events"
	"orderflow/flow/inbox"
	"orderflow/flow/personal"
	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
)

// MaxCourierJobs keeps one courier from holding every job, and so every address.
var MaxCourierJobs = service.Setting{
	Name: "maxCourierJobs", Default: "3", Parse: service.Count(1, 100),
	Doc: "How many jobs one courier may hold at once, claimed or picked up.",
}

// ClaimTimeout keeps a courier who does not come from holding a job until its order is cancelled.
var ClaimTimeout = service.Setting{
	Name: "claimTimeout", Default: "30m", Parse: service.Between(time.Second, 24*time.Hour),
	Doc: "How long after the food is due a claim that was not picked up opens again.",
}

// Service declares the service.
func Service() service.Definition {
	return service.Definition{
		Name:          "delivery",
		Owner:         "delivery",
		Summary:       "Jobs that one courier claims, picks up and completes.",
		Never:         store.Adds | store.Deletes | store.Queries,
		Routes:        routes(),
		Books:         statement,
		Personal:      personal.Data{Related: personal.Rows("job", jobKey, (*job).exported)},
		Subscriptions: []inbox.Subscription{inbox.On(openJob).Creates("job").Idempotent(), inbox.On(noteReady).Idempotent(), inbox.On(cancelJob)},
		Steps:         []workflow.Step{workflow.Handle("WithdrawJob", withdrawJob), workflow.HandleEffect("CheckJob", checkJob)},
		Background:    []service.Work{claimLapse.On(lapse)},
		Publishes: []events.Event{
			events.CourierAssigned{}, events.CourierReleased{}, events.DeliveryPickedUp{}, events.DeliveryCompleted{},
			events.DeliveryFailed{}, events.DeliveryWithdrawn{},
		},
		Indexes:  []string{courierIndex, statusIndex},
		Settings: []service.Setting{MaxCourierJobs, ClaimTimeout},
	}
}
