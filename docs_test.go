package orderflow_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	code       = regexp.MustCompile("(?s)```.*?```")
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnID  = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func manualPages(t *testing.T) (pages []string) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/*/*.md", "examples/*/docs/*.md"} {
		found, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, found, pattern)
		pages = append(pages, found...)
	}
	return pages
}

func prose(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	return code.ReplaceAllString(string(text), "")
}

// target is where a relative link leads.
type target struct{ file, anchor string }

func linksOf(t *testing.T, page string) (targets []target) {
	for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(t, page), ""), -1) {
		switch file, anchor, _ := strings.Cut(match[1], "#"); {
		case strings.Contains(file, ":"):
		case file == "":
			targets = append(targets, target{page, anchor})
		default:
			targets = append(targets, target{filepath.Join(filepath.Dir(page), file), anchor})
		}
	}
	return targets
}

// anchorsOf spells a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnID.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, to := range linksOf(t, page) {
			if _, err := os.Stat(to.file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, to.file)
			} else if to.anchor != "" && !slices.Contains(anchorsOf(t, to.file), to.anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", page, to.anchor, to.file)
			}
		}
	}
}

func TestTheREADMELinksToEveryPageOfTheManual(t *testing.T) {
	linked := linksOf(t, "README.md")
	for _, page := range manualPages(t) {
		if strings.HasPrefix(page, "docs/") {
			assert.True(t, slices.ContainsFunc(linked, func(to target) bool { return to.file == page }), "README.md does not link to %s", page)
		}
	}
}
