package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	"orderflow/internal/runtime/layout"
)

// Table is one service's rows, outbox and markers.
type Table struct {
	in    inside
	gate  *gate // nil unless it came from Gated
	skims bool  // it came from Skim
}

// Open is a table by its name, for a program that is no service. A handler is given its own.
func Open(client *dynamodb.Client, name string) *Table {
	t := &Table{}
	t.in = inside{Client: client, Name: name, table: t}
	return t
}

// Now is the time in UTC, to the millisecond, as rows and events keep it.
func (t *Table) Now() time.Time {
	clock := t.in.Clock
	if clock == nil {
		clock = time.Now
	}
	return clock().UTC().Truncate(time.Millisecond)
}

// Read returns one row, or nil, outside any transaction.
func Read[T any](ctx context.Context, table *Table, key Key) (*T, error) {
	rows, err := ReadAll[T](ctx, table, []Key{key})
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

// ReadAll returns the row, or nil, for each key, outside any transaction.
func ReadAll[T any](ctx context.Context, table *Table, keys []Key) ([]*T, error) {
	items, err := table.fetch(ctx, keys)
	if err != nil {
		return nil, err
	}
	rows := make([]*T, len(keys))
	for i, key := range keys {
		if rows[i], err = decode[T](items[key]); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

const (
	maxBatchKeys    = 100
	parallelBatches = 10
)

// fetch reads consistently, in one round trip for up to 1,000 keys. An absent row maps to nil.
func (t *Table) fetch(ctx context.Context, keys []Key) (map[Key]item, error) {
	return t.fetchPart(ctx, keys, "")
}

// fetchPart is fetch, but if it is given an attribute, a row may have only that.
func (t *Table) fetchPart(ctx context.Context, keys []Key, only string) (map[Key]item, error) {
	found := make(map[Key]item, len(keys))
	for _, key := range keys {
		found[key] = nil
	}
	if err := t.readEach(ctx, keys, only, maxBatchKeys, func(it item) { found[keyOf(it)] = it }); err != nil {
		return nil, err
	}
	return found, nil
}

// readEach asks for so many keys in each call, and visits each row that is there once, one at a time.
func (t *Table) readEach(ctx context.Context, keys []Key, only string, atOnce int, visit func(item)) error {
	asked := make(map[Key]bool, len(keys))
	var wanted []item
	for _, key := range keys {
		if !asked[key] {
			asked[key], wanted = true, append(wanted, t.place(key).item())
		}
	}
	if len(wanted) == 1 {
		out, err := t.in.Client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &t.in.Name, Key: wanted[0], ConsistentRead: aws.Bool(!t.skims)})
		if err != nil {
			return fmt.Errorf("read %s: %w", t.in.Name, err)
		}
		if len(out.Item) > 0 {
			visit(t.unshadow(out.Item))
		}
		return nil
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelBatches)
	for batch := range slices.Chunk(wanted, atOnce) {
		group.Go(func() error {
			items, err := t.fetchBatch(ctx, batch, only)
			mu.Lock()
			defer mu.Unlock()
			for _, it := range items {
				visit(t.unshadow(it))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("read %s: %w", t.in.Name, err)
	}
	return nil
}

var errUnprocessed = errors.New("DynamoDB left keys unread")

func (t *Table) fetchBatch(ctx context.Context, keys []item, only string) ([]item, error) {
	request := types.KeysAndAttributes{Keys: keys, ConsistentRead: aws.Bool(!t.skims)}
	if only != "" {
		var x expression
		request.ProjectionExpression = new(layout.AttrPK + ", " + layout.AttrSK + ", " + x.name(only))
		request.ExpressionAttributeNames = x.names
	}
	var items []item
	return backoff.Retry(ctx, func() ([]item, error) {
		out, err := t.in.Client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{
			RequestItems: map[string]types.KeysAndAttributes{t.in.Name: request},
		})
		if err != nil {
			return nil, backoff.Permanent(err)
		}
		items = append(items, out.Responses[t.in.Name]...)
		if request.Keys = out.UnprocessedKeys[t.in.Name].Keys; len(request.Keys) > 0 {
			return nil, errUnprocessed
		}
		return items, nil
	}, patience()...)
}
