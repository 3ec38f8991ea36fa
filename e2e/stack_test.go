package e2e

import (
	"context"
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

// reconfigure changes the stack until the test ends: its functions' environment, say. The test must have begun with alone.
func (w *world) reconfigure(change func(*localstack.Options)) {
	w.t.Helper()
	require.False(w.t, w.sharing, "other tests are using the stack")
	w.t.Cleanup(func() {
		_, err := localstack.Up(context.Background(), w.options)
		require.NoError(w.t, err)
	})
	options := w.options
	change(&options)
	_, err := localstack.Up(w.t.Context(), options)
	require.NoError(w.t, err)
}
