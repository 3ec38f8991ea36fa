package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"orderflow/e2e/books"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/logs"
	"orderflow/internal/ops/timeline"
)

// mostExplained is how many orders a failed run tells the story of.
const mostExplained = 5

// diagnose keeps all that is known of a failed run, whose stack is about to go and which no second run would repeat.
// It explains the orders that the complaints name.
func (w *world) diagnose(since time.Time, run *books.Books, complaints string) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	dir := try(os.MkdirTemp("", "orderflow-chaos-")).must(w)
	keep := func(name string, content []byte, err error) {
		assert.NoError(w.t, err, name)
		assert.NoError(w.t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	keepJSON := func(name string, value any, err error) {
		encoded, _ := json.MarshalIndent(value, "", " ") // plain data
		keep(name, encoded, err)
	}
	l := w.ledger()
	depths, err := dlq.DepthsOf(ctx, l, l.Subscribers())
	keepJSON("queues.json", depths, err)
	keepJSON("kills.json", run.Kills, nil)
	stackLog, err := os.ReadFile(w.stack.LogFile())
	keep("localstack.log", stackLog, err)

	explained := slices.DeleteFunc(slices.Clone(run.Orders), func(o *books.Order) bool { return o.ID == "" || !strings.Contains(complaints, o.ID) })
	for _, o := range explained[:min(len(explained), mostExplained)] {
		story, err := timeline.Of(ctx, l, o.ID, ledger.DefaultGrace)
		keepJSON(o.ID+".json", map[string]any{"books": o, "timeline": story}, err)
	}
	var printed []byte
	lines, err := logs.NewReader(w.stack.AWSConfig(), w.manifest.Services, since).Next(ctx)
	for _, line := range lines {
		printed = fmt.Appendln(printed, line.Time.Format(time.RFC3339Nano), line.Service, line.Message)
	}
	keep("functions.log", printed, err)
	w.t.Logf("%s has the logs, the queues, the kills, and the story of each order that is named above (at most %d)", dir, mostExplained)
}
