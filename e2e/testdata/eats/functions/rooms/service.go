// Package rooms is a service with each kind of background work, for the whole-system test of that.
package rooms

import (
	"context"
	"time"

	"orderflow/flow/bulk"
	"orderflow/flow/migration"
	"orderflow/flow/schedule"
	"orderflow/flow/service"
	"orderflow/flow/store"
	"orderflow/flow/timer"
)

// Expiry counts on the room that it names, or for Everyone starts a job that counts on each.
const Expiry timer.Timer[string] = "expiry"

// Everyone is the payload of Expiry that starts the job.
const Everyone = "everyone"

const clean bulk.Job[struct{}, Room] = "clean"

// Room counts the effects that it has had.
type Room struct {
	Expired  int `json:"expired"`
	Cleaned  int `json:"cleaned"`
	Migrated int `json:"migrated"`
}

// Diary lists the schedule's runs.
type Diary struct {
	Runs []time.Time `json:"runs"`
}

// Where the rows are.
var (
	Wing     = store.NewKey("wing")
	DiaryKey = store.NewKey("diary")
)

// Service has no route, subscription or event: its work alone must bring it a queue, a stream and its grants.
func Service() service.Definition {
	return service.Definition{Name: "rooms", Owner: "desk", Never: store.Adds | store.Deletes, Background: []service.Work{
		Expiry.On(func(ctx context.Context, tx *store.Tx, id string) error {
			if id == Everyone {
				return clean.Start(ctx, tx, id, struct{}{})
			}
			return store.Update(ctx, tx, Wing.Child("room", id), func(r *Room) error {
				r.Expired++
				return nil
			})
		}),
		schedule.On("minute", "* * * * *", "Europe/Paris", func(ctx context.Context, tx *store.Tx, due time.Time) error {
			return store.Update(ctx, tx, DiaryKey, func(d *Diary) error {
				d.Runs = append(d.Runs, due)
				return nil
			})
		}),
		clean.Each(
			func(struct{}) store.Query { return store.Children(Wing, "room") },
			func(_ context.Context, tx *store.Tx, _ struct{}, key store.Key, r *Room) error {
				r.Cleaned++
				tx.Put(key, r)
				return nil
			}, nil),
		migration.Each("renumber", "room", func(_ context.Context, tx *store.Tx, key store.Key, r *Room) error {
			r.Migrated++
			tx.Put(key, r)
			return nil
		}),
	}}
}
