package function

import (
	"cmp"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/smithy-go/logging"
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
		HTTPClient:    HTTPClient(0),
		Retryer: func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) {
				o.MaxAttempts, o.RateLimiter, o.Backoff = 5, ratelimit.None, retry.BackoffDelayerFunc(pause)
			})
		},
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

// HTTPClient makes calls wait their turn for so many connections to each service. 0 means that none waits.
func HTTPClient(connections int) aws.HTTPClient {
	return awshttp.NewBuildableClient().WithTimeout(attemptTimeout).WithTransportOptions(func(t *http.Transport) {
		t.MaxConnsPerHost = connections
		t.MaxIdleConnsPerHost = t.MaxIdleConns // else a list that reads many shards pays for new connections each time
		t.WriteBufferSize = 16 << 10           // a batch's commit in one write
	})
}

// pause is up to 50 ms after a first attempt, and twice as long after each. The SDK's own starts at a second
// for a throttled call, which a waiting customer would notice, and cannot be capped below that.
func pause(attempt int, _ error) (time.Duration, error) {
	return rand.N(25 * time.Millisecond << attempt), nil
}
