package scaffold_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/internal/dev/build"
	"orderflow/internal/dev/cache"
	"orderflow/internal/dev/process"
	"orderflow/internal/dev/scaffold"
	"orderflow/internal/dev/schema"
	"orderflow/localstack/tools"
)

var giftCards = scaffold.Request{Name: "Gift Cards", Owner: "growth", On: []string{"orderplaced", "OrderRefunded"}}

// copyCheckout copies what the services, the generator and the CDK app are built from.
// The folder is the same each time, since Go would compile all of a new one again.
func copyCheckout(t *testing.T) string {
	if testing.Short() {
		t.Skip("compiles a copy of the source")
	}
	caches, err := cache.Root()
	require.NoError(t, err)
	root := filepath.Join(caches, "scaffold-test")
	unlock, err := cache.Lock(t.Context(), root+".lock")
	require.NoError(t, err)
	t.Cleanup(unlock)
	require.NoError(t, os.RemoveAll(root))
	for _, dir := range []string{"docs", "events", "flow", "functions", "infra", "internal", "localstack", "shop", "statemachines"} {
		require.NoError(t, os.CopyFS(filepath.Join(root, dir), os.DirFS("../../"+dir)))
	}
	for _, file := range []string{"go.mod", "go.sum"} {
		write(t, root, file, read(t, "../..", file))
	}
	return root
}

func read(t *testing.T, root, file string) string {
	content, err := os.ReadFile(filepath.Join(root, file))
	require.NoError(t, err)
	return string(content)
}

func write(t *testing.T, root, file, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, file)), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(root, file), []byte(content), 0o644))
}

func snapshot(t *testing.T, root string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if files[name] = ""; err == nil && !entry.IsDir() {
			files[name] = read(t, root, name)
		}
		return err
	}))
	return files
}

func TestANewSubscriberPassesItsTestAndIsDeployed(t *testing.T) {
	root := copyCheckout(t)
	result, err := scaffold.Subscriber(t.Context(), root, giftCards)
	require.NoError(t, err)
	assert.Subset(t, result.Changed, []string{"functions/services.go", schema.AsyncAPIFile, "docs/events.md"})
	assert.Regexp(t, `\[OrderRefunded\].*gift-cards`, read(t, root, "docs/events.md"))
	require.NoError(t, process.Run(process.New(t.Context(), root, nil, "go", "test", "./functions/gift-cards/...")))

	out := synthesize(t, root)
	var template struct {
		Resources map[string]struct{ Properties map[string]any }
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, out, "orderflow-dev.template.json")), &template))
	named := func(property, suffix string) map[string]any {
		for _, resource := range template.Resources {
			if resource.Properties[property] == "orderflow-dev-gift-cards"+suffix {
				return resource.Properties
			}
		}
		require.Failf(t, "missing from the template", "%s of gift-cards%s", property, suffix)
		return nil
	}
	named("FunctionName", "")
	named("TableName", "")
	named("QueueName", "-dlq")
	assert.Contains(t, named("QueueName", ""), "RedrivePolicy")
	assert.Subset(t, named("Name", "")["EventPattern"], map[string]any{"detail-type": []any{"OrderPlaced", "OrderRefunded"}})
	assert.Contains(t, named("AlarmName", "-dead-letters")["AlarmDescription"], "growth")
	named("AlarmName", "-old-messages")

	var tree struct {
		Tree struct {
			Children map[string]struct{ Children map[string]any }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, out, "tree.json")), &tree))
	require.NotEmpty(t, tree.Tree.Children["orderflow-dev"].Children)
	for id := range tree.Tree.Children["orderflow-dev"].Children {
		if unicode.IsUpper(rune(id[0])) && !strings.Contains(id, "-") { // as a service's is
			_, err := scaffold.Subscriber(t.Context(), root, scaffold.Request{Name: strings.ToLower(id), Owner: "growth"})
			assert.Regexp(t, "is reserved|exists already", err, "a service called %s would clash in the stack: add it to reservedInStack", id)
		}
	}
}

// synthesize runs the CDK app, with stand-ins for the executables, and returns its output folder.
func synthesize(t *testing.T, root string) string {
	executables, out := t.TempDir(), t.TempDir()
	names, err := build.Names(t.Context(), root)
	require.NoError(t, err)
	for _, name := range names {
		write(t, executables, name+"/bootstrap", name)
	}
	context, err := json.Marshal(map[string]string{"functionsDir": executables})
	require.NoError(t, err)
	env := []string{"CDK_OUTDIR=" + out, "CDK_CONTEXT_JSON=" + string(context), "AWS_EC2_METADATA_DISABLED=true", tools.SkipValidation}
	require.NoError(t, process.Run(process.New(t.Context(), root, env, "go", "run", "./infra")))
	return out
}

func TestACheckoutThatCannotTakeASubscriberIsLeftAsItWas(t *testing.T) {
	root := copyCheckout(t)
	refused := func(cause string) {
		before := snapshot(t, root)
		_, err := scaffold.Subscriber(t.Context(), root, giftCards)
		require.Error(t, err)
		assert.Regexp(t, cause, err.Error())
		assert.Equal(t, before, snapshot(t, root))
	}
	write(t, root, "functions/broken.go", "package functions\n\nvar _ = unfinished\n")
	refused("undefined: unfinished")

	// The gate reads the checkout's types, and names the field and its readers though the services no longer compile.
	write(t, root, "events/ticket.go", strings.ReplaceAll(read(t, root, "events/ticket.go"), `"ready_at"`, `"done_at"`))
	refused(`TicketReady v1: ready_at was removed or renamed; affects .*orders`)
}
