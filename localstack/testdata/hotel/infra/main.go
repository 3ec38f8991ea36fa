// The backend is nested in a stack of the user's own, and uses a queue from another.
package main

import (
	"log"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"orderflow/flow/cdk"

	"sample/functions"
)

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	laundry := awssqs.NewQueue(awscdk.NewStack(app, new("Shared"), nil), new("Laundry"), &awssqs.QueueProps{QueueName: new("laundry")})
	wing := constructs.NewConstruct(awscdk.NewStack(app, new("Company"), nil), new("Wing"))
	backend, err := cdk.New(wing, "Backend", functions.App(), &cdk.Props{Stage: "prod"})
	if err != nil {
		log.Fatal(err)
	}
	laundry.GrantSendMessages(backend.Function("desk"))
	backend.Function("desk").AddEnvironment(new("LAUNDRY"), laundry.QueueName(), nil)
	backend.AlarmTopic("desk")
	app.Synth(nil)
}
