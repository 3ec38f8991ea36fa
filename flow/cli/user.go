package cli

import (
	"cmp"
	"context"
	"io"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"orderflow/flow/api"
	"orderflow/internal/ops/users"
	"orderflow/localstack"
)

func userCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "user", Short: "Add and remove the users of a stage on AWS, and their roles"}
	cmd.AddCommand(userAddCommand(c), userRemoveCommand(c))
	return cmd
}

func userAddCommand(c *cli) *cobra.Command {
	var roles []string
	cmd := &cobra.Command{
		Use:     "add EMAIL",
		Short:   "Give a user roles, and mail them an invitation if they are new",
		Example: "  {app} user add ada@example.com --role admin --stage prod",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pool, email, groups, err := c.userOf(cmd.Context(), args[0], roles)
			if err != nil {
				return err
			}
			user, err := pool.Add(cmd.Context(), email, groups)
			if err != nil {
				return err
			}
			return c.printUser(user)
		},
	}
	cmd.Flags().StringSliceVar(&roles, "role", nil, c.roleHelp())
	return cmd
}

func userRemoveCommand(c *cli) *cobra.Command {
	var roles []string
	var yes bool
	cmd := &cobra.Command{
		Use:   "remove EMAIL",
		Short: "Take roles from a user, or without --role delete the user",
		Long:  "Take roles from a user, or without --role delete the user. A token that they hold works for up to an hour more.",
		Example: `  {app} user remove ada@example.com --role admin --stage prod
  {app} user remove ada@example.com --stage prod`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if cmd.Flags().Changed("role") && !slices.ContainsFunc(roles, func(role string) bool {
				return !strings.EqualFold(strings.Trim(role, ": "), c.Everyone)
			}) {
				return misuse("--role needs %s", c.roleHelp())
			}
			pool, email, groups, err := c.userOf(ctx, args[0], roles)
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("role") {
				return c.deleteUser(ctx, pool, email, yes)
			}
			user, err := pool.Revoke(ctx, email, groups)
			if err != nil {
				return err
			}
			return c.printUser(user)
		},
	}
	cmd.Flags().StringSliceVar(&roles, "role", nil, "take away only this role")
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask before deleting")
	return cmd
}

func (c *cli) deleteUser(ctx context.Context, pool users.Pool, email string, yes bool) error {
	user, err := pool.Get(ctx, email)
	if err != nil {
		return err
	}
	if err := c.confirm(ctx, yes, "Delete "+email+"? What they made stays, but a new account will not see it."); err != nil {
		return err
	}
	if err := pool.Delete(ctx, email); err != nil {
		return err
	}
	return c.print(user, func(w io.Writer) { row(w, "deleted", email) })
}

func (c *cli) printUser(user users.User) error {
	return c.print(user, func(w io.Writer) {
		row(w, "email", user.Email)
		row(w, "sub", user.Subject)
		row(w, "roles", cmp.Or(strings.Join(slices.Concat(strings.Fields(c.Everyone), user.Roles), ", "), "none"))
		if user.Invited {
			row(w, "invited", "a temporary password is on its way by mail")
		}
	})
}

// onAWS finds the stage, for a command that makes no sense on the local stack.
func (c *cli) onAWS(ctx context.Context) (target, error) {
	if c.stage == localstack.Stage {
		return target{}, misuse("name a stage on AWS with --stage; the local stack has no users, and `%s token` signs anyone in", c.Name)
	}
	return c.target(ctx)
}

func (c *cli) pool(ctx context.Context) (users.Pool, error) {
	t, err := c.onAWS(ctx)
	if err != nil {
		return users.Pool{}, err
	}
	return users.Open(t.AWS, t.Stack)
}

// userOf returns the stage's pool, and an address and its roles as that keeps them.
func (c *cli) userOf(ctx context.Context, address string, roles []string) (pool users.Pool, email string, groups []string, err error) {
	if email, err = parseAddress(address); err != nil {
		return pool, "", nil, err
	}
	ids := api.ID("").Schema(nil)
	for _, role := range roles {
		_, id, _ := strings.Cut(role, ":")
		if id = strings.TrimSpace(id); id != "" && !regexp.MustCompile(ids.Pattern).MatchString(id) {
			return pool, "", nil, misuse("role %q: expected %s", role, ids.PatternDescription)
		}
	}
	t, groups, err := c.targetWithRoles(ctx, roles, c.onAWS)
	if err == nil {
		pool, err = users.Open(t.AWS, t.Stack)
	}
	return pool, email, groups, err
}

func parseAddress(typed string) (string, error) {
	parsed, err := mail.ParseAddress(typed)
	if err != nil {
		return "", misuse("%q is not a mail address", typed)
	}
	return strings.ToLower(parsed.Address), nil
}
