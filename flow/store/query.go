package store

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"orderflow/internal/runtime/layout"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"golang.org/x/sync/errgroup"
)

// Query selects rows from one or more partitions, merged in the order of their sort keys.
type Query struct {
	Index      string // empty for the table itself
	Partitions []string
	IndexOf    map[string]string // for any of the partitions that is in another index than Index, with the same sort keys
	From, To   string            // inclusive bounds of the sort key; empty means open
	Descending bool
	Filter     string // names what List's view leaves out, so that a cursor is good for that view only
	Sieve      Sieve  // spares List from reading the rows of an index that its view would leave out
}

// IndexLag is how far behind its table work that must miss no row takes an index to be. It is usually under a second.
const IndexLag = 30 * time.Second

// highest sorts after any text that a key begins with.
const highest = "\U0010FFFF"

// Children selects the rows that parent.Child makes for a kind.
func Children(parent Key, kind string) Query {
	return Query{Partitions: []string{parent.PK}, From: kind + separator, To: kind + separator + highest}
}

type found struct {
	Key  Key
	Sort string
	item item
	// In place of item, once the hit has been loaded.
	row        any
	unreadable error
}

func (t *Table) walk(ctx context.Context, q Query, pageSize int) iter.Seq2[found, error] {
	return func(yield func(found, error) bool) {
		if err := t.permit(Queries); err != nil && q.Index == "" {
			yield(found{}, err)
			return
		}
		if q.To != "" && q.From > q.To {
			return
		}
		streams := make([]*stream, len(q.Partitions))
		var first errgroup.Group
		for i, partition := range q.Partitions {
			s := t.stream(q, partition, pageSize)
			streams[i] = s
			first.Go(func() error { return s.fill(ctx) })
		}
		err := first.Wait()
		for err == nil {
			var next *stream
			for _, s := range streams {
				if len(s.hits) > 0 && (next == nil || (s.hits[0].Sort > next.hits[0].Sort) == q.Descending) {
					next = s
				}
			}
			if next == nil || !yield(next.hits[0], nil) {
				return
			}
			next.hits[0], next.hits = found{}, next.hits[1:] // its row is not kept until the page ends
			err = next.fill(ctx)
		}
		yield(found{}, fmt.Errorf("query %s: %w", t.in.Name, err))
	}
}

func (q Query) indexOf(partition string) string { return cmp.Or(q.IndexOf[partition], q.Index) }

func (q Query) keys(partition string) (pk, sk string) {
	if q.Index == "" {
		return layout.AttrPK, layout.AttrSK
	}
	return layout.IndexKeys(q.indexOf(partition))
}

// placeOf returns a row's sort key, if it is in one of the query's partitions.
func (q Query) placeOf(it item) (sort string, listed bool) {
	for _, partition := range q.Partitions {
		if pk, sk := q.keys(partition); textOf(it[pk]) == partition {
			return textOf(it[sk]), true
		}
	}
	return "", false
}

// stream is the unread part of one partition.
type stream struct {
	table   *Table
	pages   *dynamodb.QueryPaginator
	sortKey string
	hits    []found
}

func (t *Table) stream(q Query, partition string, pageSize int) *stream {
	var x expression
	pk, sk := q.keys(partition)
	condition := x.name(pk) + " = " + x.value(text(t.partition(q, partition)))
	switch {
	case q.From != "" && q.To != "":
		condition += " AND " + x.name(sk) + " BETWEEN " + x.value(text(q.From)) + " AND " + x.value(text(q.To))
	case q.From != "":
		condition += " AND " + x.name(sk) + " >= " + x.value(text(q.From))
	case q.To != "":
		condition += " AND " + x.name(sk) + " <= " + x.value(text(q.To))
	}
	input := &dynamodb.QueryInput{
		TableName: &t.in.Name, KeyConditionExpression: &condition,
		ExpressionAttributeNames: x.names, ExpressionAttributeValues: x.values,
		ScanIndexForward: aws.Bool(!q.Descending), ConsistentRead: aws.Bool(q.Index == ""),
		Limit: aws.Int32(int32(pageSize)),
	}
	if q.Index != "" {
		input.IndexName = new(q.indexOf(partition))
	}
	return &stream{table: t, pages: dynamodb.NewQueryPaginator(t.in.Client, input), sortKey: sk}
}

// fill reads on until there is a hit or the partition ends: a page may be empty and still have a successor.
func (s *stream) fill(ctx context.Context) error {
	for len(s.hits) == 0 && s.pages.HasMorePages() {
		page, err := s.pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, it := range page.Items {
			it = s.table.unshadow(it)
			s.hits = append(s.hits, found{Key: keyOf(it), Sort: textOf(it[s.sortKey]), item: it})
		}
	}
	return nil
}
