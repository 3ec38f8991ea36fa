package starter

import (
	"os"
	"path"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryFieldOfAStartersEventsHasItsMeaning(t *testing.T) {
	release, tag := Release{Source: os.DirFS(repository)}, regexp.MustCompile("`json:.*`")
	kinds := release.Kinds()
	kinds[plainKind] = ""
	for kind := range kinds {
		made, err := release.render(Application{Name: "hotel", Module: "example.com/hotel", Kind: kind})
		require.NoError(t, err)
		var tags []string
		for name, content := range made {
			if path.Dir(name) == "events" {
				tags = append(tags, tag.FindAllString(string(content), -1)...)
			}
		}
		require.NotEmpty(t, tags, kind)
		for _, one := range tags {
			assert.Contains(t, one, ` doc:"`, kind)
		}
	}
}
