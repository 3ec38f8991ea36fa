package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"orderflow/internal/dev/build"
	child "orderflow/internal/dev/process"
	"orderflow/localstack/tools"
)

// buildPrograms returns the command line of each function and peer.
func buildPrograms(ctx context.Context, source, scratch string) map[string][]string {
	lines := map[string][]string{}
	for _, name := range must(build.Functions(ctx, source, scratch, runtime.GOOS, runtime.GOARCH)) {
		lines[name] = []string{filepath.Join(scratch, name, "bootstrap")}
	}

	check(build.Go(ctx, source, scratch+"/", runtime.GOOS, runtime.GOARCH, "./bench/peers/textbook", "./bench/stripepayments"))
	lines[textbook], lines[onStripe] = []string{filepath.Join(scratch, "textbook")}, []string{filepath.Join(scratch, "stripepayments")}

	folder, bundles := filepath.Join(source, "bench", "peers", "powertools"), filepath.Join(scratch, "powertools")
	modules := filepath.Join(must(tools.NPM(ctx, "powertools", os.DirFS(folder))), "node_modules")
	check(child.Run(child.New(ctx, folder, []string{"NODE_PATH=" + modules}, filepath.Join(modules, ".bin", "esbuild"),
		"loyalty.ts", "orders.ts", "--bundle", "--minify", "--platform=node", "--main-fields=module,main", "--outdir="+bundles)))
	// Node's own path, since what is on the PATH may be a version manager's script.
	node := string(must(exec.CommandContext(ctx, "node", "--eval", "process.stdout.write(process.execPath)").Output()))
	lines[powertoolsLoyalty], lines[powertoolsOrders] = []string{node, filepath.Join(bundles, "loyalty.js")}, []string{node, filepath.Join(bundles, "orders.js")}
	return lines
}
