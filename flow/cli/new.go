package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"orderflow/internal/dev/checkout"
	"orderflow/internal/dev/progress"
	"orderflow/internal/dev/scaffold"
)

func newCommand(c *cli) *cobra.Command {
	var request scaffold.Request
	subscriber := &cobra.Command{
		Use:   "subscriber NAME --on TYPE,...",
		Short: "Add a working service that reacts to events, with its test",
		Long: `Add a working service to this checkout: its handlers, main and test, its line in the list of
services, and the generated documents. docs/events.md lists the types.`,
		Example: "  {app} new subscriber gift-cards --on BookingMade,BookingCancelled --owner growth",
		Args:    cobra.ExactArgs(1),
		RunE: inCheckout(func(cmd *cobra.Command, root string) error {
			request.Name = cmd.Flags().Arg(0)
			var result scaffold.Result
			err := progress.NewSteps(c.stderr).Run("Adding the subscriber", func() (err error) {
				result, err = scaffold.Subscriber(cmd.Context(), root, request)
				return err
			})
			if _, bad := errors.AsType[scaffold.ChoiceError](err); bad {
				return misuse("%v", err)
			}
			if err != nil {
				return err
			}
			return c.print(result, func(w io.Writer) {
				for _, file := range result.Created {
					row(w, "created", file)
				}
				for _, file := range result.Changed {
					row(w, "changed", file)
				}
				fmt.Fprintf(w, "\nWrite its handlers in functions/%s/subscriptions.go, then:\n  go test ./functions/%[1]s\n  %s up\n",
					result.Service, checkout.Command(root))
			})
		}),
	}
	subscriber.Flags().StringSliceVar(&request.On, "on", nil, "the event types to react to, separated by commas")
	subscriber.Flags().StringVar(&request.Owner, "owner", "platform", "the team that its alarms go to")
	_ = subscriber.MarkFlagRequired("on") // it fails only for a flag that does not exist

	cmd := &cobra.Command{Use: "new", Short: "Add something to a checkout"}
	cmd.AddCommand(subscriber)
	return cmd
}
