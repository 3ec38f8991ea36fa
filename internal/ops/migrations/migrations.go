// Package migrations starts and watches the migrations of a deployed stage.
package migrations

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/runtime/clock"
	"orderflow/internal/runtime/layout"
)

const pollInterval = 500 * time.Millisecond

func namesOf(s manifest.Service) []string {
	return clock.Names(s.Name, layout.MigrationKind, s.Subscribes)
}

// List returns the progress of every migration, by service and then in the order in which they run.
func List(ctx context.Context, l *ledger.Ledger) ([]clock.Progress, error) {
	all := []clock.Progress{}
	for _, service := range l.Manifest.Services {
		for _, name := range namesOf(service) {
			progress, err := clock.ProgressOf(ctx, l.Table(service), name)
			if err != nil {
				return nil, err
			}
			all = append(all, progress)
		}
	}
	return all, nil
}

// Start has each service start its migrations now: those that are yet to run, or all of them again.
func Start(ctx context.Context, l *ledger.Ledger, again bool) error {
	payload, _ := json.Marshal(clock.Invocation{Tick: &clock.Request{Migrate: true, Again: again}}) // plain data
	client := lambda.NewFromConfig(l.AWS)
	for _, service := range l.Services(func(s manifest.Service) bool { return len(namesOf(s)) > 0 }) {
		out, err := client.Invoke(ctx, &lambda.InvokeInput{FunctionName: &service.Function, Payload: payload})
		if err == nil && out.FunctionError != nil {
			err = fmt.Errorf("%s: %s", *out.FunctionError, out.Payload)
		}
		if err != nil {
			return fmt.Errorf("start the migrations of %s: %w", service.Name, err)
		}
	}
	return nil
}

// Wait is List once no migration is running, or the time is up. Meanwhile it reports how many rows they have been through.
func Wait(ctx context.Context, l *ledger.Ledger, timeout time.Duration, report func(rows int)) ([]clock.Progress, error) {
	for deadline := time.Now().Add(timeout); ; {
		all, err := List(ctx, l)
		rows, busy, stopped := 0, false, map[string]bool{}
		for _, p := range all {
			// One that waits behind a stopped one would wait for ever.
			stopped[p.Service] = stopped[p.Service] || p.State == clock.Stopped
			rows, busy = rows+p.Rows, busy || p.State != clock.Done && !stopped[p.Service]
		}
		if report(rows); err != nil || !busy || time.Now().After(deadline) {
			return all, err
		}
		if err := ledger.Sleep(ctx, pollInterval); err != nil {
			return all, err
		}
	}
}
