package e2e

import (
	"flag"
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"orderflow/functions"
	"orderflow/internal/dev/systemtest"
	"orderflow/internal/ops/manifest"
	"orderflow/localstack"
)

// deployment is a running stack, and how it was started.
type deployment struct {
	stack    *localstack.Stack
	manifest manifest.Manifest
	options  localstack.Options
	wire     wire
	system   *systemtest.System
}

// plan has Stripe in production, whose secrets are grants too.
func plan(purpose, borrow string) systemtest.Plan {
	return systemtest.Plan{App: functions.App(), Purpose: purpose, Borrow: borrow, Production: map[string]string{
		"paymentProvider": "stripe", "stripeSecretKey": "stripe/key", "stripeWebhookSecret": "stripe/webhook",
	}}
}

func TestMain(m *testing.M) {
	// Tests take turns at the stacks, so Go need hold none back.
	_ = flag.Set("test.parallel", "1000")
	status := systemtest.Main(m, plan("e2e", os.Getenv("ORDERFLOW_E2E_HOME")))
	stopChromium()
	if err := stacks.stop(); err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

func deploymentOf(s *systemtest.System) deployment {
	return deployment{stack: s.Stack, manifest: s.Manifest, options: s.Options, wire: wire{s.Proxy, s.Permissions.Judge}, system: s}
}

// setEnv gives the functions a variable until the test ends, and returns the stack's options with it.
// The test must have begun with alone.
func (w *world) setEnv(name, value string) localstack.Options {
	w.t.Helper()
	require.False(w.t, w.sharing, "other tests are using the stack")
	w.t.Cleanup(func() { require.NoError(w.t, w.stack.RestartFunctions(w.options)) })
	options := w.options
	options.FunctionEnv = map[string]string{name: value}
	require.NoError(w.t, w.stack.RestartFunctions(options))
	return options
}
