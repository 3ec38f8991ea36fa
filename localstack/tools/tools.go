// Package tools installs the pinned programs that the local stack runs on, once for each user.
package tools

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"orderflow/internal/dev/cache"
	"orderflow/internal/dev/process"
)

const (
	pythonVersion = "3.13"
	uvRequirement = "uv==0.14.0"
)

var (
	//go:embed requirements.txt
	requirements []byte
	//go:embed package.json package-lock.json
	cdkPackage embed.FS
)

// Python returns the path of an interpreter that has LocalStack and MiniStack installed.
func Python(ctx context.Context) (string, error) {
	dir, err := cache.Dir(ctx, "python", requirements, func(dir string) error {
		// pyenv hides the versions that are not selected.
		env := []string{"PYENV_VERSION=" + pythonVersion}
		uv, err := findUV(ctx, env)
		if err != nil {
			return err
		}
		if err := process.Run(process.New(ctx, dir, env, uv, "venv", "--python", pythonVersion, ".")); err != nil {
			return fmt.Errorf("no Python %s was found or could be downloaded: install it, then try again: %w", pythonVersion, err)
		}
		if err := os.WriteFile(filepath.Join(dir, "requirements.txt"), requirements, 0o600); err != nil {
			return err
		}
		return process.Run(process.New(ctx, dir, env, uv,
			"pip", "install", "--python", "bin/python", "--no-deps", "--require-hashes", "-r", "requirements.txt"))
	})
	return filepath.Join(dir, "bin", "python"), err
}

// findUV returns the user's uv if it runs in env, and else gets one through pip.
func findUV(ctx context.Context, env []string) (string, error) {
	if process.New(ctx, "", env, "uv", "--version").Run() == nil {
		return "uv", nil
	}
	dir, err := cache.Dir(ctx, "uv", []byte(uvRequirement), func(dir string) error {
		if err := process.Require("python3", "Python 3 with pip, or uv"); err != nil {
			return err
		}
		return process.Run(process.New(ctx, "", nil, "python3", "-m", "pip", "install", "--target", dir, uvRequirement))
	})
	return filepath.Join(dir, "bin", "uv"), err
}

// SkipValidation is for the environment of a CDK app whose template never goes to AWS. The CDK's own check of
// a template takes twice the CPU of making it.
const SkipValidation = "CDK_VALIDATION=false"

// RequireNode says what to do if Node.js, which the CDK runs on, is missing.
func RequireNode() error { return process.Require("node", "Node.js 20 or later") }

// CDK returns the path of the CDK's command-line program.
func CDK(ctx context.Context) (string, error) {
	dir, err := NPM(ctx, "cdk", cdkPackage)
	return filepath.Join(dir, "node_modules", ".bin", "cdk"), err
}

// BootstrapTemplate returns what `cdk bootstrap` deploys.
func BootstrapTemplate(ctx context.Context) ([]byte, error) {
	dir, err := NPM(ctx, "cdk", cdkPackage)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, "node_modules", "aws-cdk", "lib", "api", "bootstrap", "bootstrap-template.yaml"))
}

// NPM returns a copy of a folder, with what its package-lock.json pins installed in it.
func NPM(ctx context.Context, name string, folder fs.FS) (string, error) {
	lock, err := fs.ReadFile(folder, "package-lock.json")
	if err != nil {
		return "", err
	}
	return cache.Dir(ctx, name, lock, func(dir string) error {
		if err := errors.Join(process.Require("npm", "npm, which comes with Node.js"), os.CopyFS(dir, folder)); err != nil {
			return err
		}
		return process.Run(process.New(ctx, dir, nil, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"))
	})
}
