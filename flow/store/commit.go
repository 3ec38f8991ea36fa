package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/cenkalti/backoff/v5"

	"orderflow/flow/fault"
)

var (
	// ErrContended means that a transaction kept losing races or being throttled, and stored nothing.
	ErrContended = errors.New("the commit was contended")
	// ErrInDoubt means that DynamoDB never said whether it took a commit. It did so once, or not at all.
	ErrInDoubt = errors.New("the commit may have taken effect")

	// The two kinds of contention.
	errStale = fmt.Errorf("%w: a row has changed", ErrContended)
	errBusy  = fmt.Errorf("%w: a row is busy", ErrContended)
)

// maxActions is DynamoDB's limit for a transaction.
const maxActions = 100

func (tx *Tx) commit(ctx context.Context) error {
	if !tx.changed() {
		return nil
	}
	if room := tx.table.room(); len(tx.rows) > room {
		return fault.Permanent("a transaction may touch %d rows, not %d: go through many rows with a bulk.Job", room, len(tx.rows))
	}
	// Random, not counted, so that a row that was deleted and made again never looks unchanged.
	token := rand.Text()
	revision := token[:13]
	actions := make([]types.TransactWriteItem, 0, len(tx.rows))
	guarded := true
	for key, r := range tx.rows {
		if r.written && len(r.adds) > 0 {
			return fault.Permanent("%s is both stored and added to in one transaction", key.SK)
		}
		if r.sequence > 0 && r.value == nil && !r.existed {
			return fault.Permanent("an event was published for %s, which was never stored", key.SK)
		}
		actions, guarded = append(actions, tx.table.actions(key, r, revision)...), guarded && r.guarded
	}
	if gate := tx.table.gate; gate != nil {
		if actions = append(actions, gate.check(&tx.table.in.Name)); len(actions) > maxActions {
			return errors.New("the transaction has too many rows to be mirrored, and must wait for the rebuild to end")
		}
	}
	err := tx.send(ctx, actions, token, guarded)
	for _, r := range tx.rows {
		if err == nil && r.written {
			r.storedAs = revision
		}
	}
	return err
}

func (tx *Tx) send(ctx context.Context, actions []types.TransactWriteItem, token string, guarded bool) error {
	// A plain write has no token. If its reply is lost, the retry fails its condition and the handler runs again.
	if put := actions[0].Put; len(actions) == 1 && put != nil && guarded && tx.repeatable {
		_, err := tx.table.in.Client.PutItem(ctx, &dynamodb.PutItemInput{
			TableName: put.TableName, Item: put.Item, ConditionExpression: put.ConditionExpression,
			ExpressionAttributeNames: put.ExpressionAttributeNames, ExpressionAttributeValues: put.ExpressionAttributeValues,
		})
		return classify(err)
	}
	return tx.table.transact(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: actions, ClientRequestToken: &token})
}

// transact sends a commit until it has an answer that speaks for every copy. DynamoDB applies a token once, and
// says so to each later copy; but one that is turned away as busy tells nothing of an earlier one.
func (t *Table) transact(ctx context.Context, input *dynamodb.TransactWriteItemsInput) error {
	copies := 0
	counting := func(o *dynamodb.Options) {
		client := o.HTTPClient
		o.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
			copies++
			return client.Do(r)
		})
	}
	var outcome error
	_, _ = backoff.Retry(ctx, func() (struct{}, error) { // outcome holds the answer
		_, err := t.in.Client.TransactWriteItems(ctx, input, counting)
		if outcome = classify(err); t.gate.refused(err) {
			outcome = errGateMoved
		} else if errors.Is(outcome, errBusy) && copies > 1 {
			outcome = fmt.Errorf("%w: %w", ErrInDoubt, err)
			return struct{}{}, outcome
		}
		return struct{}{}, nil
	}, patience()...)
	return outcome
}

// classify never says which condition failed: the handler finds that out by reading again.
func classify(err error) error {
	if err == nil {
		return nil
	}
	kind, codes := ErrInDoubt, []string(nil)
	if cancelled, ok := errors.AsType[*types.TransactionCanceledException](err); ok {
		kind = errBusy
		for _, reason := range cancelled.CancellationReasons {
			codes = append(codes, aws.ToString(reason.Code))
		}
	} else if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		codes = append(codes, refusal.ErrorCode())
	}
	for _, code := range codes {
		switch code {
		case "ValidationError", "ValidationException":
			return fault.Permanent("commit: %w", err)
		case "ConditionalCheckFailed", "ConditionalCheckFailedException":
			kind = errStale
		case "TransactionConflictException":
			kind = errBusy
		}
	}
	return fmt.Errorf("%w: %w", kind, err)
}
