package function

import (
	"cmp"
	"context"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	"golang.org/x/sync/semaphore"
)

// attemptTimeout leaves room to retry a call that hangs: the SDK itself would wait for ever.
const attemptTimeout = 5 * time.Second

// AWS configures the function's clients from its environment, where Lambda puts the role's keys. The SDK's default
// chain would link the clients of four ways to sign in that no function uses.
var AWS = sync.OnceValue(func() aws.Config {
	env, err := config.NewEnvConfig()
	if err != nil {
		log.Fatal(err)
	}
	cfg := aws.Config{
		Region:        env.Region,
		Credentials:   credentials.StaticCredentialsProvider{Value: env.Credentials},
		ConfigSources: []any{env}, // where a client finds its own endpoint, and whether to use FIPS or IPv6
		Logger:        logging.NewStandardLogger(os.Stderr),
		HTTPClient: awshttp.NewBuildableClient().WithTimeout(attemptTimeout).WithTransportOptions(func(t *http.Transport) {
			t.MaxIdleConnsPerHost = t.MaxIdleConns // else a list that reads many shards pays for new connections each time
			t.WriteBufferSize = 16 << 10           // a batch's commit in one write
		}),
		Retryer: func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) {
				o.MaxAttempts, o.RateLimiter, o.Backoff = 5, ratelimit.None, retry.BackoffDelayerFunc(pause)
			})
		},
		APIOptions:                  []func(*middleware.Stack) error{first("growStack", growStack)},
		AccountIDEndpointMode:       cmp.Or(env.AccountIDEndpointMode, aws.AccountIDEndpointModePreferred),
		RequestChecksumCalculation:  cmp.Or(env.RequestChecksumCalculation, aws.RequestChecksumCalculationWhenSupported),
		ResponseChecksumValidation:  cmp.Or(env.ResponseChecksumValidation, aws.ResponseChecksumValidationWhenSupported),
		RequestMinCompressSizeBytes: 10 << 10,
	}
	if env.BaseEndpoint != "" {
		cfg.BaseEndpoint = &env.BaseEndpoint
	}
	return cfg
})

// makeRoom grows the stack for a call's deep middleware in one step. Otherwise each new goroutine's stack is
// copied several times on the way down, frame by frame.
//
//go:noinline
func makeRoom() {
	var room [16 << 10]byte
	runtime.KeepAlive(&room)
}

func growStack(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	makeRoom()
	return next.HandleInitialize(ctx, in)
}

// first puts a step before all that a call has so far.
func first(name string, step func(context.Context, middleware.InitializeInput, middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error)) func(*middleware.Stack) error {
	wrapped := middleware.InitializeMiddlewareFunc(name, step)
	return func(stack *middleware.Stack) error { return stack.Initialize.Add(wrapped, middleware.Before) }
}

// InTurns lets only so many of a configuration's calls be under way at once. The others wait with no connection and a small stack.
func InTurns(cfg aws.Config, atOnce int64) aws.Config {
	turns := semaphore.NewWeighted(atOnce)
	wait := first("inTurns",
		func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
			if err := turns.Acquire(ctx, 1); err != nil {
				return middleware.InitializeOutput{}, middleware.Metadata{}, err
			}
			defer turns.Release(1)
			return next.HandleInitialize(ctx, in)
		})
	cfg.APIOptions = append(slices.Clip(cfg.APIOptions), wait)
	return cfg
}

// pause is up to 50 ms after a first attempt, and twice as long after each. The SDK's own starts at a second
// for a throttled call, which a waiting customer would notice, and cannot be capped below that.
func pause(attempt int, _ error) (time.Duration, error) {
	return rand.N(25 * time.Millisecond << attempt), nil
}
