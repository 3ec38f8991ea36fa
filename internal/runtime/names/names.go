// Package names fixes what the stack calls its resources, and the variables through which it tells its functions.
package names

import (
	"cmp"
	"os"
	"strings"
	"unicode"
)

// The environment of a function.
const (
	EnvApp         = "ORDERFLOW_APP"
	EnvCorrelation = "ORDERFLOW_CORRELATION" // what the application calls a correlation ID
	EnvStage       = "ORDERFLOW_STAGE"
	EnvTable       = "ORDERFLOW_TABLE"
	EnvQueueURL    = "ORDERFLOW_QUEUE_URL"
	EnvDLQURL      = "ORDERFLOW_DLQ_URL"
	EnvBus         = "ORDERFLOW_BUS"      // the relay's alone
	EnvPausable    = "ORDERFLOW_PAUSABLE" // also the relay's: ARNs of tables, separated by spaces

	EnvAuthIssuer           = "ORDERFLOW_AUTH_ISSUER"
	EnvAuthSecondIssuer     = "ORDERFLOW_AUTH_SECOND_ISSUER"
	EnvAuthAudience         = "ORDERFLOW_AUTH_AUDIENCE" // client IDs, separated by commas
	EnvAuthGroupsClaim      = "ORDERFLOW_AUTH_GROUPS_CLAIM"
	EnvAuthSubjectClaim     = "ORDERFLOW_AUTH_SUBJECT_CLAIM"
	EnvAuthEmailClaim       = "ORDERFLOW_AUTH_EMAIL_CLAIM"
	EnvAuthTrustEmail       = "ORDERFLOW_AUTH_TRUST_EMAIL"
	EnvAuthAllowPersonalIDs = "ORDERFLOW_AUTH_ALLOW_PERSONAL_IDS"
	EnvAuthPublicKey        = "ORDERFLOW_AUTH_PUBLIC_KEY" // the local stack's, in place of those above
	EnvOwnUserPool          = "ORDERFLOW_OWN_USER_POOL"   // only if the stack made it
	EnvCORSOrigins          = "ORDERFLOW_CORS_ORIGINS"    // separated by commas
)

// The steps through which an export reads a service's personal data.
const (
	StepExport        = "_ExportPerson"
	StepExportRelated = "_ExportRelated"
)

// LocalStage is the stage of the local stack.
const LocalStage = "local"

// LoginCallback is where Cognito sends the browser back to `orderflow login`. It allows only exact addresses.
const LoginCallback = "http://localhost:8914/callback"

// DefaultApp is the name of an application that gives none.
const DefaultApp = "orderflow"

// App is the application's name, inside a function.
func App() string { return cmp.Or(os.Getenv(EnvApp), DefaultApp) }

// DefaultCorrelation is what a correlation ID is called unless the application has a name for it.
const DefaultCorrelation = "correlation_id"

// Correlation is the name of a correlation ID in paths, logs and workflows' states, inside a function.
func Correlation() string { return cmp.Or(os.Getenv(EnvCorrelation), DefaultCorrelation) }

// Source is that of a service's events. With no service, it is what all the application's begin with.
func Source(app, service string) string { return app + "." + service }

// ServiceOf undoes Source.
func ServiceOf(source string) string { return source[strings.IndexByte(source, '.')+1:] }

// Stack names a stage's stack, its bus and its namespace of metrics.
func Stack(app, stage string) string { return app + "-" + stage }

// Resource names a service's function, queue and table, or a state machine.
func Resource(app, stage, name string) string { return Stack(app, stage) + "-" + name }

// DLQ names a service's dead-letter queue.
func DLQ(app, stage, service string) string { return Resource(app, stage, service) + "-dlq" }

// Tick names the rule that invokes a service for its background work, as a Resource.
func Tick(service string) string { return service + "-tick" }

// EnvFunction names the variable that holds the function of another service, whose steps this one invokes.
func EnvFunction(service string) string { return env("FUNCTION_", service) }

// EnvSetting names the variable that holds a setting: paymentTimeout is in ORDERFLOW_PAYMENT_TIMEOUT.
func EnvSetting(setting string) string { return env("", setting) }

// EnvSecret names the variable that holds a secret's ARN.
func EnvSecret(secret string) string { return env("SECRET_", secret) }

// EnvWorkflow names the variable that holds a state machine's ARN.
func EnvWorkflow(machine string) string { return env("WORKFLOW_", machine) }

// EnvSharedTable names the variable that holds the table of another service, which shares rows with this one.
func EnvSharedTable(owner string) string { return env("TABLE_", owner) }

func env(group, name string) string {
	var b strings.Builder
	b.WriteString("ORDERFLOW_" + group)
	for _, r := range strings.ReplaceAll(name, "-", "_") {
		if unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToUpper(r))
	}
	return b.String()
}
