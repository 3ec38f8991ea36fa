package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"orderflow/functions"
	"orderflow/internal/dev/cache"
	"orderflow/internal/dev/machines"
	"orderflow/internal/dev/process"
	"orderflow/localstack/tools"
)

// install runs commands, once for each user, in a copy of a linter's folder of testdata.
func install(t *testing.T, linter, lock string, commands ...[]string) string {
	t.Helper()
	source := filepath.Join("testdata", linter)
	key, err := os.ReadFile(filepath.Join(source, lock))
	require.NoError(t, err)
	dir, err := cache.Dir(t.Context(), linter, key, func(dir string) error {
		err := os.CopyFS(dir, os.DirFS(source))
		for _, line := range commands {
			if err == nil {
				err = process.Run(process.New(t.Context(), dir, nil, line[0], line[1:]...))
			}
		}
		return err
	})
	require.NoError(t, err)
	return dir
}

func TestCFNLintAcceptsTheTemplates(t *testing.T) {
	if testing.Short() {
		t.Skip("needs cfn-lint")
	}
	python, err := tools.Python(t.Context())
	require.NoError(t, err)
	linter := install(t, "cfn-lint", "requirements.txt", []string{python, "-m", "venv", "."},
		[]string{"bin/python", "-m", "pip", "install", "--no-compile", "--no-deps", "--require-hashes", "-r", "requirements.txt"})
	dir := t.TempDir()
	write(t, dir, "production.json", string(templateOf(t, production).raw))
	write(t, dir, "trial.json", string(templateOf(t, trial).raw))

	lint := process.New(t.Context(), dir, nil, filepath.Join(linter, "bin", "python"), filepath.Join(linter, "bin", "cfn-lint"),
		"--template", "production.json", "trial.json",
		// The CDK makes each function depend on its role, which the function also refers to.
		"--ignore-checks", "W3005",
	)
	var output strings.Builder
	lint.Stdout, lint.Stderr = &output, &output
	require.NoError(t, lint.Start())
	t.Parallel() // the other tests go on meanwhile
	require.NoError(t, lint.Wait(), &output)
}

func TestASLValidatorAcceptsTheStateMachines(t *testing.T) {
	if testing.Short() {
		t.Skip("needs asl-validator")
	}
	linter := install(t, "asl-validator", "package-lock.json", []string{"npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"})
	definitions, err := machines.Expand(functions.App())
	require.NoError(t, err)
	for machine, definition := range definitions {
		for _, name := range machines.Callees(definition) {
			definition = strings.ReplaceAll(definition, "${"+name+"}", "arn:aws:lambda:eu-west-2:111122223333:function:"+name)
		}
		validator := process.New(t.Context(), linter, nil, "node_modules/.bin/asl-validator", "--json-definition", definition)
		require.NoError(t, process.Run(validator), machine)
	}
}
