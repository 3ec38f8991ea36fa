package main

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	child "orderflow/internal/dev/process"
)

func buildCLI(ctx context.Context, source, scratch string) string {
	cli := filepath.Join(scratch, "orderflow")
	check(child.Run(child.New(ctx, source, nil, "go", "build", "-o", cli, "./cmd/orderflow")))
	return cli
}

// untimedCommands lists what the CLI has, and no part of the benchmark runs.
func untimedCommands(ctx context.Context, cli string) []string {
	lines := slices.Concat(onPool, []string{firstCommand}, withStackUp, inNewApplication, []string{buildCommand, initCommand, consoleCommand})
	for _, c := range slices.Concat(onQuietStage, onOneParked, onManyParked) {
		lines = append(lines, c.line)
	}
	return slices.DeleteFunc(commandsUnder(ctx, cli), func(command string) bool {
		return slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line+" ", command+" ") })
	})
}

var listedCommand = regexp.MustCompile(`(?m)^  (\S+)`)

// commandsUnder reads the help of a command, and returns the commands beneath it that have none beneath them.
func commandsUnder(ctx context.Context, cli string, path ...string) (all []string) {
	help := string(must(child.New(ctx, "", nil, cli, append(slices.Clip(path), "--help")...).Output()))
	_, listed, isGroup := strings.Cut(help, "Available Commands:\n")
	if !isGroup {
		return []string{strings.Join(path, " ")}
	}
	listed, _, _ = strings.Cut(listed, "\n\n")
	for _, match := range listedCommand.FindAllStringSubmatch(listed, -1) {
		all = append(all, commandsUnder(ctx, cli, append(slices.Clip(path), match[1])...)...)
	}
	return all
}
