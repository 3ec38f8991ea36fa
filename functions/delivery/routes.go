package delivery

import (
	"context"
	"slices"
	"time"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/flow/store"
	"orderflow/shop"
)

func routes() []api.Route {
	op := func(route, summary string) api.Op {
		return api.Op{Route: route, Summary: summary, Access: shop.Couriers}
	}
	return []api.Route{
		api.HandleEffect(op("GET /deliveries", "List the open jobs and your own, newest first"), listJobs),
		api.HandleEffect(op("GET /deliveries/{order_id}", "Read a job that is open or your own"), getJob),
		api.Handle(op("POST /deliveries/{order_id}/claim", "Claim a job (couriers only)"), couriersOnly(claimJob)),
		api.Handle(op("POST /deliveries/{order_id}/release", "Give a job back"), act((*job).release)),
		api.Handle(op("POST /deliveries/{order_id}/pickup", "Pick the food up (couriers only)"), couriersOnly(act((*job).pickUp))),
		api.Handle(op("POST /deliveries/{order_id}/complete", "Say that the food was handed over"), act((*job).complete)),
		api.Handle(op("POST /deliveries/{order_id}/fail", "Say that the food cannot be handed over"), failJob),
	}
}

// CourierJob is a job as a courier sees it. The customer's address is on the order, while the job is theirs.
type CourierJob struct {
	OrderID           string    `json:"order_id" example:"ord-5k2qzt7vhm3xw4bnc6ydr2fjae"`
	Status            status    `json:"status" enum:"OPEN,CLAIMED,PICKED_UP,DELIVERED,UNDELIVERED,CANCELLED"`
	RestaurantID      string    `json:"restaurant_id" example:"res-31"`
	RestaurantName    string    `json:"restaurant_name" example:"Trattoria Esempio"`
	RestaurantAddress string    `json:"restaurant_address,omitempty" example:"31 Sample Road, London"`
	Region            string    `json:"region,omitempty" example:"london"`
	Zone              string    `json:"zone,omitempty" doc:"The name of the restaurant's delivery zone that the address is in." example:"Centre"`
	OpenedAt          time.Time `json:"opened_at"`
	ScheduledFor      time.Time `json:"scheduled_for,omitzero"`
	ReadyBy           time.Time `json:"ready_by,omitzero" doc:"When the kitchen expects the food to be ready."`
	PickUpBy          time.Time `json:"pick_up_by,omitzero" doc:"When the claim lapses, and the job opens again."`
	ReadyAt           time.Time `json:"ready_at,omitzero" doc:"Absent until the kitchen says that the food is ready."`
	CourierID         string    `json:"courier_id,omitempty" doc:"Shown to that courier and to admins." example:"cou-7"`
	FormerCouriers    []string  `json:"former_couriers,omitempty" doc:"Those who held the job and lost it, earliest first. Shown to admins."`
	PickedUp          bool      `json:"picked_up" doc:"Whether the food has left the restaurant, also with an earlier courier."`

	FailReason events.FailReason `json:"fail_reason,omitempty" doc:"Why it is UNDELIVERED."`
}

func (j *job) shownTo(caller auth.Identity) CourierJob {
	shown := CourierJob{
		OrderID: j.OrderID, Status: j.Status, OpenedAt: j.OpenedAt, ReadyAt: j.ReadyAt, PickedUp: j.FoodHasLeft,
		RestaurantID: j.RestaurantID, RestaurantName: j.RestaurantName, RestaurantAddress: j.RestaurantAddress,
		Region: j.Region, Zone: j.Zone, ScheduledFor: j.ScheduledFor, ReadyBy: j.ReadyBy, PickUpBy: j.lapsesAt(), FailReason: j.FailReason,
	}
	if j.visibleTo(caller) {
		shown.CourierID = j.CourierID
	}
	if caller.IsAdmin() {
		shown.FormerCouriers = j.FormerCouriers
	}
	return shown
}

// exported leaves out the couriers, who are other people.
func (j *job) exported() *CourierJob {
	if !j.exists() {
		return nil
	}
	shown := j.shownTo(auth.Identity{})
	shown.CourierID = ""
	return &shown
}

type jobsInput struct {
	api.Paging
	api.StatusFilter
}

func listJobs(ctx context.Context, table *store.Table, in *jobsInput) (store.Page[CourierJob], error) {
	wanted, err := api.Statuses(in.Status, statuses)
	if err != nil {
		return store.Page[CourierJob]{}, err
	}
	caller := auth.Caller(ctx)
	return api.List(ctx, table, jobsFor(caller, wanted), in.Paging, func(j *job) (CourierJob, bool) {
		return j.shownTo(caller), slices.Contains(wanted, j.Status)
	})
}

func getJob(ctx context.Context, table *store.Table, in *shop.OrderPath) (CourierJob, error) {
	j, err := store.Read[job](ctx, table, jobKey(string(in.OrderID)))
	if err != nil {
		return CourierJob{}, err
	}
	if !j.visibleTo(auth.Caller(ctx)) {
		return CourierJob{}, api.NotFound("job")
	}
	return j.shownTo(auth.Caller(ctx)), nil
}

type handler = func(context.Context, *store.Tx, *shop.OrderPath) (CourierJob, error)

func act(do action) handler {
	return func(ctx context.Context, tx *store.Tx, in *shop.OrderPath) (CourierJob, error) {
		j, err := change(ctx, tx, string(in.OrderID), func(j *job) ([]events.Event, error) {
			if !j.inReachOf(auth.Caller(ctx)) {
				return nil, api.NotFound("job")
			}
			return do(j, auth.Caller(ctx))
		})
		if err != nil {
			return CourierJob{}, err
		}
		return j.shownTo(auth.Caller(ctx)), nil
	}
}

// Failure is why a courier cannot hand the food over.
type Failure struct {
	Reason events.FailReason `json:"reason" enum:"customer_absent,wrong_address,damaged" example:"customer_absent"`
}

type failInput struct {
	shop.OrderPath
	Body Failure
}

func failJob(ctx context.Context, tx *store.Tx, in *failInput) (CourierJob, error) {
	return act(func(j *job, caller auth.Identity) ([]events.Event, error) { return j.fail(caller, in.Body.Reason) })(ctx, tx, &in.OrderPath)
}

func couriersOnly(next handler) handler {
	return func(ctx context.Context, tx *store.Tx, in *shop.OrderPath) (CourierJob, error) {
		if !shop.IsCourier(auth.Caller(ctx)) {
			return CourierJob{}, api.Forbidden("this needs the role of courier: %s", auth.Caller(ctx).Lacks(shop.RoleCourier))
		}
		return next(ctx, tx, in)
	}
}
