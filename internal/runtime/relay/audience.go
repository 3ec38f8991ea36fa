package relay

import (
	"context"
	"log/slog"
	"path"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"orderflow/internal/runtime/layout"
)

const (
	// listeningFor is how long a subscriber is taken to be listening still. To be wrong about that only costs money.
	listeningFor = 10 * time.Second
	// lookTimeout is the most that a subscriber's table can hold a stream up.
	lookTimeout = time.Second
)

// Audience is the subscribers that can pause, each known by the ARN of its table. The rule of such a subscriber
// takes only the events that have this ARN among their resources.
type Audience struct {
	client  *dynamodb.Client
	members []*member
}

type member struct {
	table    string
	paused   bool
	lookedAt time.Time
}

// NewAudience takes all to be listening, until it has looked.
func NewAudience(client *dynamodb.Client, tables ...string) Audience {
	a := Audience{client: client}
	for _, table := range tables {
		a.members = append(a.members, &member{table: table})
	}
	return a
}

func (a Audience) listening() (tables []string) {
	for _, m := range a.members {
		if !m.paused {
			tables = append(tables, m.table)
		}
	}
	return tables
}

// look asks each paused subscriber anew, so that no event which was stored after it resumed can pass it by.
func (a Audience) look(ctx context.Context) {
	var looks sync.WaitGroup
	for _, m := range a.members {
		if m.paused || time.Since(m.lookedAt) > listeningFor {
			looks.Go(func() { m.paused, m.lookedAt = a.isPaused(ctx, m.table), time.Now() })
		}
	}
	looks.Wait()
}

// isPaused is false when in doubt.
func (a Audience) isPaused(ctx context.Context, table string) bool {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	out, err := a.client.GetItem(ctx, &dynamodb.GetItemInput{
		TableName: new(path.Base(table)), ConsistentRead: new(true),
		Key: map[string]types.AttributeValue{
			layout.AttrPK: &types.AttributeValueMemberS{Value: layout.PauseKey.PK},
			layout.AttrSK: &types.AttributeValueMemberS{Value: layout.PauseKey.SK},
		},
	})
	if err != nil {
		slog.WarnContext(ctx, "taken to be listening", "table", table, "error", err)
		return false
	}
	paused, _ := out.Item[layout.AttrPaused].(*types.AttributeValueMemberBOOL)
	return paused != nil && paused.Value
}
