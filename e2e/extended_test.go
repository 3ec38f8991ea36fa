package e2e

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	eats "orderflow/e2e/testdata/eats/functions"
	"orderflow/e2e/testdata/eats/functions/licensing"
	"orderflow/events"
	"orderflow/flow/store"
	"orderflow/internal/dev/cache"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/retry"
	"orderflow/internal/ops/timeline"
	"orderflow/internal/runtime/runs"
	"orderflow/shop/client"
)

func TestAnApplicationAddsChecksASagaAndBackgroundWorkToTheFoodBackend(t *testing.T) {
	t.Parallel()
	extended := plan("e2e-extended", "")
	extended.App, extended.Local = eats.App(), map[string]string{"without": "analytics,fraud,loyalty,notifications,settlements,webhooks"}
	extended.Source = eatsModule(t)
	w := apart(t, extended)
	inn := w.beginBackgroundWork()
	w.checkTheChecksAndTheSaga()
	inn.checkThatBackgroundWorkTakesEffectOnce()
}

func (w *world) checkTheChecksAndTheSaga() {
	t := w.t
	r := w.newRestaurant().withStock(20)
	placeMany := func(qty int64) order {
		checkout := r.checkout(client.CardVisa)
		checkout.Items[0].Qty = qty
		return r.placeAs(w.newCustomer(), checkout)
	}
	passed, stopped, refused, unchecked := r.place(client.CardVisa), r.place(client.CardVisa), placeMany(licensing.UnderAge), placeMany(licensing.Unreadable)

	assert.Zero(t, refused.endsCancelled(events.ReasonAdmin), "the card is not touched")
	assert.Equal(t, "under_age", refused.await(client.Cancelled).CancelCode)
	assert.Contains(t, string(w.logged("orders", refused.id, "OrderCancelled")[0].Data), `"code":"under_age"`)
	assert.Zero(t, unchecked.endsCancelled(events.ReasonSystem), "a check that cannot answer lets nothing through")
	assert.NotContains(t, slices.Concat(refused.steps(), unchecked.steps()), "AuthorisePayment")
	assert.Equal(t, licensing.Permit{Drafted: true, Number: refused.id, Shredded: true}, refused.awaitPermit("SUCCEEDED"))

	passed.awaitTicket()
	stopped.awaitTicket()
	assert.EqualValues(t, 20-2*usualQty, r.stock())
	passed.confirm()
	assert.Equal(t, "Trattoria Esempio", passed.awaitPermit("SUCCEEDED").IssuedTo)
	story := try(timeline.Of(w.ctx(), w.ledger(), passed.id, ledger.DefaultGrace)).must(w)
	register, age := story.Workflows[0].Steps[1], story.Workflows[0].Steps[2]
	assert.Equal(t, [2]string{"CheckOrder:licensing:register", "CheckOrder:licensing:age"}, [2]string{register.Name, age.Name})
	assert.GreaterOrEqual(t, register.Attempts, 2, "a passing fault is retried")
	require.Len(t, story.Workflows[1].Steps, 5)
	for _, step := range story.Workflows[1].Steps {
		assert.Equal(t, timeline.StepDone, step.State, step.Name)
	}

	// The answer comes while no execution runs, and so before the task of the next.
	stopped.awaitPermit("RUNNING")
	try(w.sfn().StopExecution(w.ctx(), &sfn.StopExecutionInput{ExecutionArn: w.executionARN("permit", stopped.id)})).must(w)
	stopped.confirm()
	findStuck := func(ctx context.Context) ([]audit.Stuck, error) {
		return audit.FindStuck(ctx, w.ledger(), ledger.DefaultGrace)
	}
	stuck := try(findStuck(w.ctx())).must(w)
	require.Len(t, stuck, 1)
	assert.Equal(t, [3]string{stopped.id, "permit", "ABORTED"}, [3]string{stuck[0].CorrelationID, stuck[0].Workflow, stuck[0].Status})
	retried := retry.Run(w.ctx(), w.ledger(), strings.ToUpper(stopped.id), "ord-none")
	assert.Equal(t, []string{runs.Name(stopped.id, 1)}, retried[0].Started, retried[0].Error)
	assert.Contains(t, retried[1].Error, "no such order")
	assert.Equal(t, "Trattoria Esempio", stopped.awaitPermit("ABORTED", "SUCCEEDED").IssuedTo)
	assert.Empty(t, try(findStuck(w.ctx())).must(w))
}

// eatsModule makes a module around the application in testdata. Each checkout has one, so that its stack reuses one home.
func eatsModule(t *testing.T) string {
	library, err := filepath.Abs("..")
	require.NoError(t, err)
	root, err := cache.Root()
	require.NoError(t, err)
	module := filepath.Join(root, fmt.Sprintf("eats-%.6x", sha256.Sum256([]byte(library))))
	ours := func(file string) string {
		content, err := os.ReadFile(filepath.Join(library, file))
		require.NoError(t, err)
		return string(content)
	}
	for file, content := range map[string]string{
		"go.mod": strings.Replace(ours("go.mod"), "module orderflow", "module eats", 1) +
			fmt.Sprintf("require orderflow v0.0.0\nreplace orderflow => %q\n", library),
		"go.sum":           ours("go.sum"),
		"cdk.json":         ours("cdk.json"),
		"functions/app.go": ours("e2e/testdata/eats/functions/app.go"),
		"cmd/eats/main.go": `package main; import "orderflow/flow/cli"; func main() { cli.Main(cli.Options{Name: "eats"}) }`,
		"infra/main.go":    strings.Replace(ours("infra/main.go"), "orderflow/functions", "eats/functions", 1),
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(module, file)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(module, file), []byte(content), 0o644))
	}
	return module
}

// awaitPermit waits for the timeline to show the saga's executions with these statuses.
func (o order) awaitPermit(statuses ...string) licensing.Permit {
	o.w.t.Helper()
	eventually(o.w, func(ctx context.Context) (seen []string, err error) {
		story, err := timeline.Of(ctx, o.w.ledger(), o.id, ledger.DefaultGrace)
		for _, run := range story.Workflows {
			if run.Workflow == "permit" {
				seen = append(seen, run.Status)
			}
		}
		return seen, err
	}, func(seen []string) bool { return slices.Equal(seen, statuses) })
	permit := try(store.Read[licensing.Permit](o.w.ctx(), o.w.table("licensing"), licensing.PermitKey(o.id))).must(o.w)
	return *cmp.Or(permit, &licensing.Permit{})
}
