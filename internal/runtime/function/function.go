// Package function is what every Lambda function's main needs: its environment, its AWS clients and its loop.
package function

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"orderflow/internal/runtime/observe"
)

// replyTime is kept back from the handler, to answer and to flush traces before Lambda's deadline.
const replyTime = time.Second

// Env returns a variable that the stack must have set. The function refuses to start without it.
func Env(name string) string {
	value := os.Getenv(name)
	if value == "" {
		log.Fatalf("%s is not set", name)
	}
	return value
}

// Start serves invocations. It does not return.
func Start(name string, handle func(ctx context.Context, payload []byte) (any, error)) {
	fitThreads()
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" {
		fitMemory(0)
	}
	lambda.Start(invoker{handle, observe.Setup(name)})
}

// fitThreads gives Go as many threads as the function has cores. Lambda shows two however small its share, and
// the second would spend that share on looking for work.
func fitThreads() {
	const mbPerCore = 1769
	mb, _ := strconv.Atoi(os.Getenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"))
	runtime.GOMAXPROCS((mb + mbPerCore - 1) / mbPerCore)
}

type invoker struct {
	handle func(context.Context, []byte) (any, error)
	flush  func(context.Context)
}

func (i invoker) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	defer i.flush(ctx)
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(-replyTime))
	defer cancel()
	reply, err := i.handle(ctx, payload)
	if err != nil {
		return nil, err
	}
	return json.Marshal(reply)
}
