package declaration

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"orderflow/flow"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/names"
)

const (
	// maxAppName leaves room for a hyphen and a UUID in Cognito's sign-in address, which takes 63 characters.
	maxAppName = 26
	// maxResourceName is Lambda's limit and EventBridge's. Queues, with their -dlq, and state machines take 80.
	maxResourceName = 64
)

var (
	plainName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
	topicName = regexp.MustCompile(`^[\w-]+$`)
)

const plainNameRule = "lower-case letters (a to z), digits and single inner hyphens, beginning with a letter"

// Reserved are the names of what a stack has of its own, beside its services.
var Reserved = []string{
	ledger.Relay, ledger.Auditor,
	"default", "resource", "bootstrap-version", "check-bootstrap-version", // the CDK's
	"bus-name", "api-id", "api-stage", "api-url", "user-pool-id", "client-id", "login-url", // outputs
}

// IsPlainName reports whether a name has the form that a service's must.
func IsPlainName(name string) bool { return plainName.MatchString(name) }

// CheckAppName says why AWS would refuse an application's name, in any of the places where it is used.
func CheckAppName(name string) error {
	switch {
	case !plainName.MatchString(name):
		return fmt.Errorf("the name %q must be %s", name, plainNameRule)
	case len(name) > maxAppName:
		return fmt.Errorf("the name %q is longer than %d characters, which is all that Cognito's sign-in address has room for", name, maxAppName)
	case strings.HasPrefix(name, "ssm"):
		return fmt.Errorf("the name %q begins with ssm, which Parameter Store refuses", name)
	}
	for _, word := range []string{"aws", "amazon", "cognito"} {
		if strings.Contains(name, word) {
			return fmt.Errorf("the name %q holds %s, which Cognito refuses in a sign-in address", name, word)
		}
	}
	return nil
}

// CheckLengths refuses the services and state machines whose names, in a stage, are too long for AWS.
func CheckLengths(app flow.App, stage string) error {
	all := append(slices.Sorted(maps.Keys(app.Machines)), ledger.Auditor)
	for _, s := range app.Services {
		if all = append(all, s.Name); len(s.Background) > 0 {
			all = append(all, names.Tick(s.Name))
		}
	}
	var problems []error
	for _, name := range all {
		if resource := names.Resource(app.Name, stage, name); len(resource) > maxResourceName {
			problems = append(problems, fmt.Errorf("%s is longer than the %d characters that AWS takes: shorten the stage's name or %s",
				resource, maxResourceName, name))
		}
	}
	return errors.Join(problems...)
}

// IDPrefix begins the fixed logical IDs of a backend that is not the whole of its stack.
func IDPrefix(app, stage string) string { return Pascal(names.Stack(app, stage)) }

// Pascal is a name as the IDs in a template have it: GiftCards for gift-cards.
func Pascal(name string) string {
	var id strings.Builder
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' }) {
		id.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return id.String()
}
