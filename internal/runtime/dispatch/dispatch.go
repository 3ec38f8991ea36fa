// Package dispatch hands each invocation of a service's function to its route, subscription, step or tick.
package dispatch

import (
	"context"
	"errors"
	"sync"

	"github.com/aws/aws-lambda-go/events"
	json "github.com/go-json-experiment/json/v1"

	"orderflow/flow/api"
	"orderflow/flow/store"
	"orderflow/flow/workflow"
	"orderflow/internal/runtime/bearer"
	"orderflow/internal/runtime/clock"
	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/private"
	"orderflow/internal/runtime/steps"
)

// Dispatcher tells the payloads of the gateway, the queue, the workflows and the tick apart.
type Dispatcher struct {
	Routes  []api.Route
	Steps   []workflow.Step
	Table   *store.Table
	Queue   consumer.Queue
	Clock   clock.Clock
	Auth    bearer.Config
	Origins []string

	// The routes are built at the first request, so that a consumer's cold start does not pay for them.
	once       sync.Once
	gateway    func(context.Context, events.APIGatewayProxyRequest) events.APIGatewayProxyResponse
	gatewayErr error
}

// payload holds the fields of all four, so that it is decoded once.
type payload struct {
	events.APIGatewayProxyRequest
	steps.Request
	clock.Invocation
	Records []events.SQSMessage `json:"Records"`
}

// Handle answers one invocation.
func (d *Dispatcher) Handle(ctx context.Context, raw []byte) (any, error) {
	var p payload
	if err := json.Unmarshal(raw, &p); err != nil {
		return nil, err
	}
	switch {
	case p.Records != nil:
		return d.Queue.Serve(ctx, p.Records), nil
	case p.Step != "":
		return steps.Serve(ctx, d.Table, d.Steps, p.Request)
	case p.Tick != nil:
		return nil, d.Clock.Tick(ctx, d.Table, *p.Tick)
	case p.HTTPMethod != "":
		d.once.Do(d.buildGateway)
		if d.gatewayErr != nil {
			return nil, d.gatewayErr
		}
		return d.gateway(ctx, p.APIGatewayProxyRequest), nil
	}
	return nil, errors.New("the payload is not from the gateway, the queue, a workflow or a tick")
}

func (d *Dispatcher) buildGateway() {
	var verifier *bearer.Verifier
	if verifier, d.gatewayErr = bearer.NewVerifier(d.Auth); d.gatewayErr == nil {
		d.gateway = api.Inside(private.Key{}).Gateway(d.Routes, d.Table, verifier, d.Origins...)
	}
}
