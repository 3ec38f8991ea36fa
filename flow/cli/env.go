package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"orderflow/internal/runtime/names"
	"orderflow/localstack"
)

type environment struct {
	APIURL      string `json:"api_url"`
	AWSEndpoint string `json:"aws_endpoint"` // empty on AWS itself
	Region      string `json:"region"`
	Stack       string `json:"stack"`
}

func localEnvironment(stack *localstack.Stack) environment {
	return environment{stack.APIURL, stack.Endpoint, localstack.Region, stack.Name()}
}

func (t target) environment() environment {
	if t.Local != nil {
		return localEnvironment(t.Local)
	}
	return environment{APIURL: strings.TrimSuffix(t.APIURL, "/"), Region: t.AWS.Region, Stack: names.Stack(t.App, t.Stage)}
}

func envCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "env",
		Short: "Print the stack's addresses as shell exports",
		Long: `Print the stack's addresses as shell exports.
For the local stack they also point the AWS CLI and SDKs at it, with dummy credentials.`,
		Example: `  eval "$({app} env)"` + "\n" + `  curl "$ORDERFLOW_API_URL/bookings"`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, err := c.target(cmd.Context())
			if err != nil {
				return err
			}
			env := t.environment()
			return c.print(env, func(w io.Writer) {
				export := func(name, value string) {
					fmt.Fprintf(w, "export %s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
				}
				export("ORDERFLOW_API_URL", env.APIURL)
				export("ORDERFLOW_STACK", env.Stack)
				export("AWS_REGION", env.Region)
				export("AWS_DEFAULT_REGION", env.Region) // the only one that boto3 and version 1 of the AWS CLI read
				if t.Local != nil {
					export("AWS_ENDPOINT_URL", env.AWSEndpoint)
					export("AWS_ACCESS_KEY_ID", localstack.Credential)
					export("AWS_SECRET_ACCESS_KEY", localstack.Credential)
				}
			})
		},
	}
}
