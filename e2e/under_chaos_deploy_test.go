package e2e

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"

	"orderflow/internal/ops/logs"
	"orderflow/internal/ops/manifest"
	"orderflow/localstack"
	"orderflow/shop/client"
)

// redeployed get new executables half way through a run. Every other function gets new processes.
var redeployed = []string{"orders", "payments"}

// deploy ships changed code, and then starts work that calls for it. It returns once the code is seen to run.
func (w *world) deploy(options localstack.Options, work func()) {
	ctx, cancel := context.WithTimeout(w.t.Context(), stormPatience)
	defer cancel()
	began := time.Now()
	if _, err := localstack.Up(ctx, options); !assert.NoError(w.t, err, "the deploy") {
		return
	}
	work()
	var services sync.WaitGroup
	for _, name := range redeployed {
		reader := logs.NewReader(w.stack.AWSConfig(), []manifest.Service{w.service(name)}, began)
		services.Go(func() {
			_, err := client.Await(ctx, func(ctx context.Context) (bool, error) {
				lines, err := reader.Next(ctx)
				return slices.ContainsFunc(lines, func(l logs.Line) bool { return strings.Contains(l.Message, nextRelease) }), err
			}, func(runs bool) bool { return runs })
			assert.NoError(w.t, err, "%s should run the new code", name)
		})
	}
	services.Wait()
}
