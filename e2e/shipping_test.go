package e2e

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/events"
	"orderflow/internal/ops/logs"
	"orderflow/internal/ops/manifest"
	"orderflow/localstack"
	"orderflow/shop/client"
)

const nextRelease = "this is the next release"

// changedCode returns the build flags that add a file to some functions. Only the compiler sees it: the checkout is not touched.
func (w *world) changedCode(functions ...string) []string {
	dir, replace := w.t.TempDir(), map[string]string{}
	added := filepath.Join(dir, "release.go")
	require.NoError(w.t, os.WriteFile(added, []byte("package main\nfunc init() { println(`"+nextRelease+"`) }"), 0o600))
	for _, name := range functions {
		replace[filepath.Join(w.options.Source, "functions", name, name+"-lambda", "release.go")] = added
	}
	overlay := filepath.Join(dir, "overlay.json")
	require.NoError(w.t, os.WriteFile(overlay, try(json.Marshal(map[string]any{"Replace": replace})).must(w), 0o600))
	return []string{"-overlay=" + overlay}
}

func TestNewCodeShipsWithOrdersUnderWay(t *testing.T) {
	w := alone(t)
	r, began := w.newRestaurant().withStock(100), time.Now()
	challenged, unanswered, unwanted := r.place(client.CardChallenged), r.place(client.CardVisa), r.place(client.CardVisa)
	carried := r.place(client.CardVisa).confirm().ride(client.Claim, client.PickUp)
	challenged.awaitToken("payment")
	unanswered.awaitTicket()
	unwanted.awaitTicket()

	changed := []string{"orders", "payments"}
	next := w.options
	next.BuildFlags = w.changedCode(changed...)
	t.Cleanup(func() { try(localstack.Up(context.Background(), w.options)).must(w) })
	shipped := make(chan error, 1)
	go func() {
		_, err := localstack.Up(t.Context(), next)
		shipped <- err
	}()
	finished := []order{challenged, unanswered}
	for len(finished) == 2 || len(shipped) == 0 && len(finished) < 12 { // orders keep coming meanwhile
		finished = append(finished, r.place(client.CardVisa).confirm())
	}
	require.NoError(t, <-shipped)

	challenged.answerChallenge(true)
	try(unwanted.customer.CancelOrder(w.ctx(), unwanted.id)).must(w)
	carried.ride(client.Complete)
	for _, o := range finished {
		o.deliver()
	}
	finished = append(finished, carried)
	for _, o := range finished {
		o.awaitWorkflow()
		o.await(client.Delivered)
		assert.Equal(t, paidOnce, o.money())
	}
	assert.Zero(t, unwanted.endsCancelled(events.ReasonCustomer))
	assert.EqualValues(t, 100-len(finished)*usualQty, r.stock())
	for _, name := range changed {
		lines := try(logs.NewReader(w.stack.AWSConfig(), []manifest.Service{w.service(name)}, began).Next(w.ctx())).must(w)
		assert.True(t, slices.ContainsFunc(lines, func(l logs.Line) bool { return strings.Contains(l.Message, nextRelease) }), "%s runs the new code", name)
	}
}
