package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"path"
	"strings"
	"time"

	"orderflow/internal/dev/human"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/runtime/layout"
	"orderflow/internal/runtime/names"
)

// parseTemplates reads the library's templates, and then the application's over them.
func (o Options) parseTemplates() (*template.Template, error) {
	all := template.New("").Funcs(template.FuncMap{
		"counted": human.Counted, "brief": human.Brief, "capital": human.Capital, "ago": ago, "words": words, "tone": o.tone,
		"indented": indented, "sentence": sentence, "join": strings.Join, "segment": url.PathEscape,
		"service": names.ServiceOf, "private": layout.IsPrivate, "noun": o.noun, "story": o.story,
		"letter": letterAddress, "envelope": func(body string) string { return string(dlq.EnvelopeIn(body)) },
		"person":  path.Base, // of an ARN, the user or the session
		"app":     func() string { return o.App },
		"clock":   func(t time.Time) string { return t.Local().Format("2 Jan 2006, 15:04:05 MST") },
		"percent": func(share float64) string { return fmt.Sprintf("%.2f%%", share*100) },
		"list":    func(items ...any) []any { return items },
	})
	for _, pages := range append([]Pages{{Templates: templateFiles}}, o.Pages...) {
		if pages.Templates == nil {
			continue
		}
		if _, err := all.Funcs(pages.Funcs).ParseFS(pages.Templates, "templates/*.html"); err != nil {
			return nil, fmt.Errorf("the console's pages: %w", err)
		}
	}
	return all, nil
}

func (o Options) noun() string { return human.Noun(cmp.Or(o.Correlation, names.DefaultCorrelation)) }

func ago(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 24*time.Hour:
		return fmt.Sprintf("%d h ago", age/time.Hour)
	}
	return t.Local().Format("2 Jan 2006")
}

// words turns a status such as OUT_FOR_DELIVERY into "Out for delivery".
func words(status any) string {
	return human.Capital(strings.ToLower(strings.ReplaceAll(fmt.Sprint(status), "_", " ")))
}

// tone is the class that colours a status of any kind.
func (o Options) tone(status any) Tone {
	name := strings.ToLower(fmt.Sprint(status))
	for _, pages := range o.Pages {
		if tone, known := pages.Tones[name]; known {
			return tone
		}
	}
	switch name {
	case "done", "succeeded":
		return Good
	case "parked", "missing", "failed", "aborted", "timed_out":
		return Bad
	case "pending":
		return Waiting
	case "discarded", "stopped", caught:
		return Over
	}
	return Active
}

func sentence(text string) string { return human.Capital(strings.TrimSuffix(text, ".")) + "." }

// indented lays out JSON, and leaves any other text as it is.
func indented(text any) string {
	raw := fmt.Appendf(nil, "%s", text)
	var out bytes.Buffer
	if json.Indent(&out, raw, "", "  ") != nil {
		return string(raw)
	}
	return out.String()
}

// Choice is one of a few values of a query's parameter.
type Choice[T any] struct {
	Key, Label string
	Value      T
}

// Choose returns the choice with a key, or else the first.
func Choose[T any](choices []Choice[T], key string) Choice[T] {
	for _, c := range choices {
		if c.Key == key {
			return c
		}
	}
	return choices[0]
}
