package systemtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"orderflow/flow/servicetest/faultproxy"
	"orderflow/internal/dev/build"
	"orderflow/internal/dev/process"
	"orderflow/internal/dev/settings"
	"orderflow/internal/dev/systemtest/iam"
	"orderflow/internal/runtime/names"
	"orderflow/localstack"
	"orderflow/localstack/tools"
)

// ProductionStage is the stage whose roles judge the calls that the functions make on the local one.
const ProductionStage = "prod"

// Permissions collects the functions' calls, to judge them as AWS would. The local stack allows everything.
type Permissions struct {
	Judge *iam.Judge

	mu       sync.Mutex
	unjudged map[iam.Request]bool
}

func watch(proxy *faultproxy.Proxy, app string) *Permissions {
	p := &Permissions{unjudged: map[iam.Request]bool{}}
	rename := strings.NewReplacer(
		names.Stack(app, localstack.Stage), names.Stack(app, ProductionStage), "/"+app+"/"+localstack.Stage, "/"+app+"/"+ProductionStage)
	proxy.Watch(func(call faultproxy.Call) {
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, r := range iam.RequestsOf(call) {
			r.Principal, r.Resource = rename.Replace(r.Principal), rename.Replace(r.Resource)
			p.unjudged[r] = true
		}
	})
	return p
}

// Check fails the test if AWS would have denied a call since the last check.
func (p *Permissions) Check(t testing.TB) {
	t.Helper()
	p.mu.Lock()
	requests := slices.Collect(maps.Keys(p.unjudged))
	clear(p.unjudged)
	p.mu.Unlock()

	examples := map[[3]string]string{}
	for _, r := range p.Judge.Denied(requests...) {
		examples[[3]string{r.Principal, r.Action, r.Resource}] = r.String()
	}
	if len(examples) > 0 {
		t.Errorf("the production roles deny these calls; a service asks for more with Grants in its declaration:\n  %s",
			strings.Join(slices.Sorted(maps.Values(examples)), "\n  "))
	}
}

// load synthesizes the production template, with a stand-in for each executable.
func (p *Permissions) load(ctx context.Context, source string, plan Plan) error {
	dir, err := os.MkdirTemp("", "orderflow-template-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	functions, err := build.Names(ctx, source)
	for _, name := range functions {
		err = errors.Join(err, os.Mkdir(filepath.Join(dir, name), 0o700), os.WriteFile(filepath.Join(dir, name, "bootstrap"), nil, 0o700))
	}
	if err != nil {
		return err
	}
	values := plan.productionSettings()
	values[settings.Stage.Name], values[settings.FunctionsDir.Name] = ProductionStage, dir
	encoded, _ := json.Marshal(values) // strings only
	out := filepath.Join(dir, "cdk.out")
	env := []string{"CDK_OUTDIR=" + out, "CDK_CONTEXT_JSON=" + string(encoded), tools.SkipValidation}
	if err := process.Run(process.New(ctx, source, env, "go", "run", "./infra")); err != nil {
		return fmt.Errorf("synthesize the production template: %w", err)
	}
	// The application may be in a stack of any name, beside others.
	relay := []byte(strconv.Quote(names.Resource(plan.App.Name, ProductionStage, "relay")))
	templates, _ := fs.Glob(os.DirFS(out), "*.template.json") // the pattern is sound
	for _, name := range templates {
		template, err := os.ReadFile(filepath.Join(out, name))
		if err != nil {
			return err
		}
		if bytes.Contains(template, relay) {
			p.Judge, err = iam.New(template)
			return err
		}
	}
	return fmt.Errorf("./infra makes no stack with the function %s when its context has stage=%s", relay, ProductionStage)
}

// productionSettings are those that the local stack runs with, since a grant may depend on one, unless the plan says otherwise.
func (plan Plan) productionSettings() map[string]string {
	values := map[string]string{}
	for _, service := range plan.App.Services {
		for _, setting := range service.Settings {
			if setting.Local != "" {
				values[setting.Name] = setting.Local
			}
		}
	}
	maps.Copy(values, plan.Local)
	maps.Copy(values, plan.Production)
	return values
}
