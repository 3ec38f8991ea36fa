package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/e2e/testdata/eats/functions/rooms"
	"orderflow/flow/store"
	"orderflow/internal/ops/audit"
)

const roomCount = 30

// inn is the service that has each kind of background work, on the stack of the application eats.
type inn struct {
	*world
	rows *store.Table
}

// beginBackgroundWork runs a migration, and sets timers for the stack's own tick, which may be a minute away.
func (w *world) beginBackgroundWork() inn {
	n := inn{w, rooms.Service().Table(dynamodb.NewFromConfig(w.stack.AWSConfig()), w.service("rooms").Table)}
	assert.Contains(w.t, n.command("migrate"), "rooms renumber: done, 0 rows")
	n.forEachRoom(func(ctx context.Context, tx *store.Tx, id string) {
		tx.Put(rooms.Wing.Child("room", id), rooms.Room{})
		setRoomTimer(ctx, tx, id)
	})
	return n
}

func (n inn) checkThatBackgroundWorkTakesEffectOnce() {
	n.awaitRooms(rooms.Room{Expired: 1})
	assert.Contains(n.t, n.command("migrate", "--again"), "rooms renumber: done, 30 rows")
	assert.Contains(n.t, n.command("status"), "rooms renumber: done, 30 rows")

	began, once := time.Now(), rooms.Room{Expired: 2, Cleaned: 1, Migrated: 1}
	storm := n.beginStorm(1, 0.1)
	n.wire.Inject(storm.Choose) // without the events that the bus loses, which would wait for the healer
	stopTicking := storm.tick("rooms")
	n.forEachRoom(func(ctx context.Context, tx *store.Tx, id string) {
		setRoomTimer(ctx, tx, id)
		setRoomTimer(ctx, tx, rooms.Everyone)
	})
	n.awaitRooms(once)
	stopTicking()
	eventually(n.world, func(ctx context.Context) (audit.Report, error) {
		return audit.Run(ctx, n.ledger(), audit.Options{Since: began})
	}, func(r audit.Report) bool { return r.Clean() && r.Counts.Pending == 0 && !storm.Holding() })
	_, faults := storm.Counts()
	assert.NotEmpty(n.t, faults)
	storm.end()
	n.awaitRooms(once)

	diary := eventually(n.world, func(ctx context.Context) (*rooms.Diary, error) {
		return store.Read[rooms.Diary](ctx, n.rows, rooms.DiaryKey)
	}, func(d *rooms.Diary) bool { return d != nil })
	for i, run := range diary.Runs {
		assert.Equal(n.t, time.Duration(i)*time.Minute, run.Sub(diary.Runs[0].Truncate(time.Minute)))
	}
	assert.Contains(n.t, n.command("timeline", "7"), "_rooms.timer.expiry")
}

// command runs the application's own.
func (n inn) command(args ...string) string {
	homes := n.t.TempDir()
	require.NoError(n.t, os.Mkdir(filepath.Join(homes, "apps"), 0o700))
	require.NoError(n.t, os.Symlink(n.options.Home, filepath.Join(homes, "apps", n.options.App)))
	cmd := exec.CommandContext(n.ctx(), "go", append([]string{"run", "./cmd/eats"}, args...)...)
	cmd.Dir, cmd.Env = n.options.Source, append(os.Environ(), "ORDERFLOW_HOME="+homes)
	out, err := cmd.CombinedOutput()
	require.NoError(n.t, err, "%s", out)
	return string(out)
}

func (n inn) forEachRoom(work func(ctx context.Context, tx *store.Tx, id string)) {
	require.NoError(n.t, n.rows.Run(n.ctx(), func(ctx context.Context, tx *store.Tx) error {
		for i := range roomCount {
			work(ctx, tx, strconv.Itoa(i))
		}
		return nil
	}))
}

func setRoomTimer(ctx context.Context, tx *store.Tx, id string) {
	rooms.Expiry.Set(ctx, tx, id, tx.Now().Add(time.Second), id)
}

func (n inn) awaitRooms(want rooms.Room) {
	n.t.Helper()
	eventually(n.world, func(ctx context.Context) (all []rooms.Room, err error) {
		rows, err := store.All[rooms.Room](ctx, n.rows, store.Children(rooms.Wing, "room"))
		for _, room := range rows {
			all = append(all, *room)
		}
		return all, err
	}, func(all []rooms.Room) bool { return slices.Equal(all, slices.Repeat([]rooms.Room{want}, roomCount)) })
}
