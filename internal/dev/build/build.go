// Package build compiles the functions.
package build

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"orderflow/internal/dev/cache"
	"orderflow/internal/dev/process"
)

// A target is what Go is told beyond the user's own settings.
type target struct {
	name       string
	flags, env []string
}

// portable gives static executables, and the same bytes from the same source on any machine.
func portable(goos, goarch string) target {
	return target{goos + "-" + goarch, []string{"-trimpath"}, []string{"CGO_ENABLED=0", "GOOS=" + goos, "GOARCH=" + goarch}}
}

func (t target) build(ctx context.Context, root, out string, packages []string) error {
	args := slices.Concat([]string{"build", "-buildvcs=false", "-tags=lambda.norpc", "-ldflags=-s -w", "-o", out}, t.flags, packages)
	return process.Run(process.New(ctx, root, t.env, "go", args...))
}

// Functions writes outDir/NAME/bootstrap for each function in the source at root, and returns the names.
// The same source gives the same bytes. It links only what has changed since the last call, whatever outDir was.
func Functions(ctx context.Context, root, outDir, goos, goarch string) ([]string, error) {
	return portable(goos, goarch).functions(ctx, root, outDir)
}

// LocalFunctions is Functions for executables that stay on this machine. It compiles far less on a first run:
// it changes nothing that Go compiles a dependency by, so what `go run` and `go test` have compiled serves it too.
func LocalFunctions(ctx context.Context, root, outDir string, flags ...string) ([]string, error) {
	return target{name: "local", flags: flags}.functions(ctx, root, outDir)
}

// Go compiles main packages for Lambda, into a file or a folder.
func Go(ctx context.Context, root, out, goos, goarch string, packages ...string) error {
	return portable(goos, goarch).build(ctx, root, out, packages)
}

func (t target) functions(ctx context.Context, root, outDir string) ([]string, error) {
	found, err := mains(ctx, root)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(found))
	linked, err := t.linkDir(root)
	if err != nil {
		return nil, err
	}
	unlock, err := cache.Lock(ctx, linked+".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()

	if err := t.build(ctx, root, linked+"/", slices.Sorted(maps.Values(found))); err != nil {
		return nil, err
	}
	forgetOldBuilds(linked)
	for _, name := range names {
		if err := install(filepath.Join(linked, name+mainSuffix), filepath.Join(outDir, name, "bootstrap")); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// linkDir is where Go finds the executables of the previous build, and so knows which are up to date.
func (t target) linkDir(root string) (string, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return "", err
	}
	dir, err := cache.Root()
	return filepath.Join(dir, "linked", fmt.Sprintf("%s-%.8x", t.name, sha256.Sum256([]byte(root)))), err
}

// forgetOldBuilds keeps the few builds that were used last, since each takes hundreds of megabytes.
// A failure costs only disk space.
func forgetOldBuilds(current string) {
	const keep = 12
	_ = os.Chtimes(current, time.Now(), time.Now())
	entries, _ := os.ReadDir(filepath.Dir(current))
	var builds []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.IsDir() {
			builds = append(builds, info)
		}
	}
	slices.SortFunc(builds, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range builds[min(keep, len(builds)):] {
		_ = os.RemoveAll(filepath.Join(filepath.Dir(current), old.Name()))
	}
}

// install replaces the executable at to in one step, since it may be running.
func install(from, to string) error {
	executable, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if old, err := os.ReadFile(to); err == nil && bytes.Equal(old, executable) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(to, executable, 0o755, renameio.WithTempDir(filepath.Dir(to)))
}
