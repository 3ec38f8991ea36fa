package main

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	lambdaevents "github.com/aws/aws-lambda-go/events"

	"orderflow/events"
	"orderflow/flow/event"
	"orderflow/internal/runtime/contract"
	"orderflow/internal/runtime/names"
	"orderflow/shop"
)

// envelopeOf is for an event that no service has published.
func envelopeOf(event events.Event) event.Envelope {
	e := must(contract.Wrap(event))
	e.ID, e.Source, e.Time, e.Sequence = rand.Text(), names.Source(shop.Name, "bench"), time.Now().UTC(), 1
	return e
}

// The payloads are as large as AWS's own, since decoding them is part of the work.

func queueBatch(envelopes []event.Envelope) (batch lambdaevents.SQSEvent) {
	const receiptBytes = 400
	for _, e := range envelopes {
		body := lambdaevents.EventBridgeEvent{
			Version: "0", ID: e.ID, DetailType: e.Type, Source: e.Source, AccountID: "000000000000", Time: e.Time,
			Region: "us-east-1", Resources: []string{}, Detail: encode(e),
		}
		now := strconv.FormatInt(time.Now().UnixMilli(), 10)
		batch.Records = append(batch.Records, lambdaevents.SQSMessage{
			MessageId: e.ID, ReceiptHandle: strings.Repeat("r", receiptBytes), Body: string(encode(body)), Md5OfBody: strings.Repeat("0", 32),
			Attributes: map[string]string{
				"ApproximateReceiveCount": "1", "SentTimestamp": now, "SenderId": rand.Text(), "ApproximateFirstReceiveTimestamp": now,
			},
			EventSource: "aws:sqs", EventSourceARN: "arn:aws:sqs:us-east-1:000000000000:orderflow-bench-queue", AWSRegion: "us-east-1",
		})
	}
	return batch
}

// eventsIn is the reverse of queueBatch.
func eventsIn[E events.Event](payload []byte) (all []E) {
	for _, message := range decode[lambdaevents.SQSEvent](payload).Records {
		all = append(all, decode[struct{ Detail struct{ Data E } }]([]byte(message.Body)).Detail.Data)
	}
	return all
}

func streamBatch(rows []item) any {
	records := make([]any, len(rows))
	for i, row := range rows {
		records[i] = map[string]any{
			"eventID": rand.Text(), "eventName": "INSERT", "eventVersion": "1.1", "eventSource": "aws:dynamodb", "awsRegion": "us-east-1",
			"eventSourceARN": "arn:aws:dynamodb:us-east-1:000000000000:table/orderflow-bench-orders/stream/2027-01-01T00:00:00.000",
			"dynamodb": map[string]any{
				"Keys": item{"pk": row["pk"], "sk": row["sk"]}, "NewImage": row, "SequenceNumber": strconv.Itoa(i),
				"ApproximateCreationDateTime": time.Now().Unix(), "SizeBytes": row.size(), "StreamViewType": "NEW_IMAGE",
			},
		}
	}
	return map[string]any{"Records": records}
}

func gatewayRequest(method, target, token string, body any) lambdaevents.APIGatewayProxyRequest {
	address := must(url.Parse(target))
	request := lambdaevents.APIGatewayProxyRequest{
		HTTPMethod: method, Path: address.Path, QueryStringParameters: map[string]string{}, MultiValueHeaders: map[string][]string{},
		Headers: map[string]string{
			"Authorization": "Bearer " + token, "Content-Type": "application/json",
			"Traceparent": "00-5f1c9a7e3b2d4c6f8a0e1d2c3b4a5968-7d3e5a1c9b2f4e60-01", // sampled, and so is all that follows
		},
	}
	if method == http.MethodPost && (target == "/orders" || strings.HasSuffix(target, "/refunds")) {
		request.Headers["Idempotency-Key"] = rand.Text() // elsewhere it is optional, and costs a row
	}
	for name, value := range request.Headers {
		request.MultiValueHeaders[name] = []string{value}
	}
	for name, values := range address.Query() {
		request.QueryStringParameters[name] = values[0]
	}
	if body != nil {
		request.Body = string(encode(body))
	}
	return request
}
