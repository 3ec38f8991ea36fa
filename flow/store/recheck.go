package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"orderflow/internal/runtime/layout"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// recheck tests, with no commit, that the rows which were read all held at one instant. One real read always did.
// It reads in a transaction, since plain reads can see half of another's commit, and see it twice.
func (tx *Tx) recheck(ctx context.Context) error {
	var keys []Key
	assumed := false
	for key, r := range tx.rows {
		if r.guarded && !r.isEvent {
			keys, assumed = append(keys, key), assumed || r.assumed
		}
	}
	if len(keys) < 2 && !assumed {
		return nil
	}
	for chunk := range slices.Chunk(keys, maxActions) {
		gets := make([]types.TransactGetItem, len(chunk))
		for i, key := range chunk {
			gets[i].Get = &types.Get{
				TableName: &tx.table.in.Name, Key: tx.table.place(key).item(),
				ProjectionExpression: aws.String(layout.AttrPK + ", #r"), ExpressionAttributeNames: map[string]string{"#r": attrRevision},
			}
		}
		out, err := tx.table.in.Client.TransactGetItems(ctx, &dynamodb.TransactGetItemsInput{TransactItems: gets})
		if _, cancelled := errors.AsType[*types.TransactionCanceledException](err); cancelled {
			return fmt.Errorf("%w: %w", errBusy, err)
		} else if err != nil {
			return fmt.Errorf("read %s: %w", tx.table.in.Name, err)
		}
		for i, now := range out.Responses {
			if r := tx.rows[chunk[i]]; r.existed != (len(now.Item) > 0) || r.revision != textOf(now.Item[attrRevision]) {
				return errStale
			}
		}
	}
	return nil
}
