package build_test

import (
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"orderflow/internal/dev/build"
)

func write(t *testing.T, root, name, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
}

// ownCache keeps a test's builds from crowding real ones out of the user's cache. Go's own cache stays.
func ownCache(t *testing.T) {
	t.Helper()
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	t.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}

func TestAnEditReplacesOnlyItsOwnFunction(t *testing.T) {
	ownCache(t)
	root, out := t.TempDir(), t.TempDir()
	write(t, root, "go.mod", "module sample\n")
	write(t, root, "functions/kept/kept-lambda/main.go", `package main; func main() { print("kept") }`)
	write(t, root, "functions/edited/edited-lambda/main.go", `package main; func main() { print("old") }`)
	names, err := build.LocalFunctions(t.Context(), root, out)
	require.NoError(t, err)
	require.Equal(t, []string{"edited", "kept"}, names)
	before, err := os.Stat(filepath.Join(out, "kept", "bootstrap"))
	require.NoError(t, err)

	write(t, root, "functions/edited/edited-lambda/main.go", `package main; func main() { print("new") }`)
	_, err = build.LocalFunctions(t.Context(), root, out)
	require.NoError(t, err)

	printed, err := exec.Command(filepath.Join(out, "edited", "bootstrap")).CombinedOutput()
	require.NoError(t, err)
	require.Equal(t, "new", string(printed))
	after, err := os.Stat(filepath.Join(out, "kept", "bootstrap"))
	require.NoError(t, err)
	require.True(t, os.SameFile(before, after))
}

func TestOnlyAPortableBuildOverridesTheUsersSettings(t *testing.T) {
	ownCache(t)
	t.Setenv("GOFLAGS", "-trimpath=false")
	root, local, portable := t.TempDir(), t.TempDir(), t.TempDir()
	write(t, root, "go.mod", "module sample\n")
	write(t, root, "functions/only/only-lambda/main.go", `package main; func main() {}`)
	settings := func(dir string) []debug.BuildSetting {
		info, err := buildinfo.ReadFile(filepath.Join(dir, "only", "bootstrap"))
		require.NoError(t, err)
		return info.Settings
	}
	trimmed := debug.BuildSetting{Key: "-trimpath", Value: "true"}

	_, err := build.LocalFunctions(t.Context(), root, local)
	require.NoError(t, err)
	require.NotContains(t, settings(local), trimmed)

	_, err = build.Functions(t.Context(), root, portable, runtime.GOOS, runtime.GOARCH)
	require.NoError(t, err)
	require.Subset(t, settings(portable), []debug.BuildSetting{trimmed, {Key: "CGO_ENABLED", Value: "0"}})
}

func TestAFailureNamesItsCause(t *testing.T) {
	ownCache(t)
	for file, cause := range map[string]string{
		"functions/broken/broken-lambda/main.go": "undefined: missing",
		"functions/copy/orders-lambda/main.go":   "must be called functions/copy/copy-lambda",
		"main.go":                                "no folder in",
	} {
		root := t.TempDir()
		write(t, root, "go.mod", "module sample\n")
		write(t, root, file, `package main; func main() { missing() }`)
		_, err := build.Functions(t.Context(), root, t.TempDir(), runtime.GOOS, runtime.GOARCH)
		require.ErrorContains(t, err, cause)
	}
}
