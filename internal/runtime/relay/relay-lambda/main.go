// The relay's function.
package main

import (
	"log"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"orderflow/internal/runtime/function"
	"orderflow/internal/runtime/message"
	"orderflow/internal/runtime/names"
	"orderflow/internal/runtime/relay"
)

func main() {
	dlq := message.DLQ{Client: sqs.NewFromConfig(function.AWS()), URL: function.Env(names.EnvDLQURL)}
	audience := relay.NewAudience(dynamodb.NewFromConfig(function.AWS()), strings.Fields(os.Getenv(names.EnvPausable))...)
	r, err := relay.New(eventbridge.NewFromConfig(function.AWS()), function.Env(names.EnvBus), dlq, audience)
	if err != nil {
		log.Fatal(err)
	}
	function.Start("relay", r.Handle)
}
