package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// table prints rows as Markdown, as docs/performance.md has them. Tabs separate the cells of a row.
type table struct {
	title string
	rows  *[][]string
}

func newTable(title, header string) table {
	return table{title, &[][]string{strings.Split(header, "\t")}}
}

func (t table) row(format string, args ...any) {
	*t.rows = append(*t.rows, strings.Split(fmt.Sprintf(format, args...), "\t"))
}

var figure = regexp.MustCompile(`^[*$-]*[\d.,]*[*%]*$`)

// end prints the table, and how busy the machine is, since that bends every time.
func (t table) end() {
	header, body := (*t.rows)[0], (*t.rows)[1:]
	if len(body) == 0 {
		return
	}
	rules := make([]string, len(header))
	for column := range header {
		rules[column] = "--:"
		if slices.ContainsFunc(body, func(row []string) bool { return column < len(row) && !figure.MatchString(row[column]) }) {
			rules[column] = "---"
		}
	}
	rule := "|" + strings.Join(rules, "|") + "|"
	line := func(cells []string) string {
		return strings.ReplaceAll("| "+strings.Join(cells, " | ")+" |", "  ", " ")
	}
	load := strings.Fields(string(must(os.ReadFile("/proc/loadavg"))))[0]
	fmt.Printf("\n%s (load %s)\n\n%s\n%s\n", t.title, load, line(header), rule)
	for _, row := range body {
		fmt.Println(line(row))
	}
	fmt.Println()
}
