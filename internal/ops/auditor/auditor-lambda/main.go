// Command auditor-lambda is the auditor's function.
package main

import (
	"context"

	"orderflow/internal/ops/auditor"
	"orderflow/internal/runtime/function"
	"orderflow/internal/runtime/names"
)

func main() {
	cfg, stage := function.AWS(), function.Env(names.EnvStage)
	// An audit asks hundreds of shards at once, and a connection for each would cost more than the asking.
	cfg = function.InTurns(cfg, 16)
	function.Start(auditor.Service().Name, func(ctx context.Context, payload []byte) (any, error) {
		return auditor.Run(ctx, cfg, stage, payload)
	})
}
