package reference

import (
	"bytes"
	_ "embed"
	"io/fs"
	"slices"
	"strings"
	"text/template"

	"orderflow/internal/dev/schema"
)

//go:embed events.md.tmpl
var eventsTemplate string

func (f Files) addEventsPage(s system, checkout fs.FS) error {
	page, err := template.New(EventsPage).Funcs(template.FuncMap{
		"join": strings.Join, "schemaFile": schema.File, "cell": cell,
		"notice": s.notice,
		"hasManual": func() bool {
			_, err := fs.Stat(checkout, "docs/adding-a-subscriber.md")
			return err == nil
		},
	}).Parse(eventsTemplate)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	err = page.Execute(&text, s)
	f[EventsPage] = text.Bytes()
	return err
}

// cell keeps text as it is within a cell of a Markdown table.
var cell = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "\n", " ").Replace

// fewEvents can all be drawn.
const fewEvents = 8

// Omnivores lists the services that read every type, whose arrows would bury the others'.
func (s system) Omnivores() (names []string) {
	if len(s.Messages) <= fewEvents {
		return nil
	}
	for _, definition := range s.Services {
		types := definition.SubscribedTypes()
		if !slices.ContainsFunc(s.Messages, func(m message) bool { return !slices.Contains(types, m.Type) }) {
			names = append(names, definition.Name)
		}
	}
	return names
}

// arrow is one of the diagram.
type arrow struct {
	From, To string
	Types    []string
}

// Flows has one arrow for each publisher and subscriber.
func (s system) Flows() (flows []arrow) {
	omnivores := s.Omnivores()
	for _, from := range s.Services {
		for _, to := range s.Services {
			a := arrow{From: from.Name, To: to.Name}
			for _, m := range s.Messages {
				if m.Publisher == from.Name && slices.Contains(m.Subscribers, to.Name) && !slices.Contains(a.Types, m.Type) {
					a.Types = append(a.Types, m.Type)
				}
			}
			if len(a.Types) > 0 && !slices.Contains(omnivores, to.Name) {
				flows = append(flows, a)
			}
		}
	}
	return flows
}
