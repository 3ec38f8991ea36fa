package e2e

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	lambdatypes "github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/assert"

	"orderflow/flow/servicetest/faultproxy"
	"orderflow/shop/client"
)

func TestAQueueFeedsSeveralBatchesAtOnceUpToItsMaximum(t *testing.T) {
	w := alone(t)
	o := w.newRestaurant().place(client.CardDeclined)
	o.await(client.Cancelled)
	body := w.message(w.logged("orders", o.id, "OrderPlaced")[0])
	queue := try(w.sqs().CreateQueue(w.ctx(), &sqs.CreateQueueInput{QueueName: new(newID("batches"))})).must(w).QueueUrl
	attributes := func(ctx context.Context) (map[string]string, error) {
		out, err := w.sqs().GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
			QueueUrl: queue, AttributeNames: []sqstypes.QueueAttributeName{sqstypes.QueueAttributeNameAll},
		})
		if err != nil {
			return nil, err
		}
		return out.Attributes, nil
	}
	for range 5 {
		try(w.sqs().SendMessage(w.ctx(), &sqs.SendMessageInput{QueueUrl: queue, MessageBody: &body})).must(w)
	}

	var waiting atomic.Int64
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	defer release()
	w.inject(func(call faultproxy.Call) faultproxy.Fault {
		if !strings.HasSuffix(call.Caller, "-analytics") {
			return nil
		}
		return func(call faultproxy.Call, forward func(faultproxy.Call) *faultproxy.Reply) *faultproxy.Reply {
			waiting.Add(1)
			<-released
			return forward(call)
		}
	})
	mapping := try(w.lambda().CreateEventSourceMapping(w.ctx(), &lambda.CreateEventSourceMappingInput{
		FunctionName: new(w.service("analytics").Function), EventSourceArn: new(try(attributes(w.ctx())).must(w)["QueueArn"]),
		BatchSize: new(int32(1)), ScalingConfig: &lambdatypes.ScalingConfig{MaximumConcurrency: new(int32(3))},
	})).must(w)
	t.Cleanup(func() {
		try(w.lambda().DeleteEventSourceMapping(context.Background(), &lambda.DeleteEventSourceMappingInput{UUID: mapping.UUID})).must(w)
	})

	const taken, left = "ApproximateNumberOfMessagesNotVisible", "ApproximateNumberOfMessages"
	eventually(w, attributes, func(queue map[string]string) bool { return queue[taken] >= "3" && waiting.Load() >= 3 })
	time.Sleep(time.Second) // for a fourth to begin, if it could
	assert.Equal(t, "2", try(attributes(w.ctx())).must(w)[left])
	release()
	eventually(w, attributes, func(queue map[string]string) bool { return queue[taken] == "0" && queue[left] == "0" })
}
