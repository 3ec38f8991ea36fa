package console

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"orderflow/flow/event"
	"orderflow/internal/dev/schema"
	"orderflow/internal/ops/manifest"
)

// entry is a deployed type of event. Its example is absent if the source does not know it.
type entry struct {
	event.Kind  // the newest version that is published
	Meaning     string
	Publisher   string
	Subscribers []string
	Schema      schema.Schema
	Fields      []field
	Example     []byte
}

type field struct {
	Name, Type, Meaning string
	Optional            bool
}

// shelf is the entries of one publisher.
type shelf struct {
	manifest.Service
	Entries []entry
}

func shelves(r Request) (all []shelf) {
	deployed, _ := r.ledger.Manifest.Schemas() // without them, the source's will do
	for _, publisher := range r.ledger.Services(func(s manifest.Service) bool { return len(s.Publishes) > 0 }) {
		s := shelf{Service: publisher}
		for _, name := range typesOf(publisher.Publishes) {
			s.Entries = append(s.Entries, describe(r, deployed, publisher, name))
		}
		all = append(all, s)
	}
	slices.SortStableFunc(all, func(a, b shelf) int { return len(b.Entries) - len(a.Entries) }) // as on the map
	return all
}

func describe(r Request, deployed manifest.Schemas, publisher manifest.Service, name string) entry {
	e := entry{Kind: event.Kind{Type: name}, Publisher: publisher.Name}
	for _, kind := range publisher.Publishes {
		if kind.Type == name {
			e.Version = max(e.Version, kind.Version)
		}
	}
	for _, subscriber := range r.ledger.Services(func(s manifest.Service) bool { return s.Reads(name) }) {
		e.Subscribers = append(e.Subscribers, subscriber.Name)
	}
	var published schema.Schema
	if r.console.Source != nil {
		e.Example, _ = fs.ReadFile(r.console.Source, path.Join(schema.ExamplesDir, name+".json"))
		text, _ := fs.ReadFile(r.console.Source, schema.File(e.Kind))
		_ = json.Unmarshal(text, &published) // the source may not know the event
	}
	// A deploy records the fields' meanings, but the event's own is a comment, which only the source has.
	if e.Meaning = published.Meaning(); json.Unmarshal(deployed.Of(e.Kind), &e.Schema) != nil {
		e.Schema = published
	}
	for _, f := range e.Schema.AllFields() {
		e.Fields = append(e.Fields, fieldOf(f))
	}
	return e
}

func fieldOf(f schema.Field) field {
	shown := field{Name: f.Path, Type: "any", Meaning: f.Meaning(), Optional: f.Optional}
	switch kind := f.Schema["type"].(type) {
	case string:
		shown.Type = kind
	case []any:
		shown.Type = joined(kind, " or ")
	}
	if f.Schema["format"] == "date-time" {
		shown.Type = "time"
	}
	if values, limited := f.Schema["enum"].([]any); limited {
		shown.Meaning += " One of " + joined(values, ", ") + "."
	}
	return shown
}

func joined(values []any, separator string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	return strings.Join(texts, separator)
}

func catalogue(_ context.Context, r Request) (Reply, error) {
	return Reply{Title: "Events", Template: "catalogue.html", Data: shelves(r)}, nil
}

func eventType(_ context.Context, r Request) (Reply, error) {
	for _, s := range shelves(r) {
		for _, e := range s.Entries {
			if strings.EqualFold(e.Type, r.PathValue("type")) {
				return Reply{Title: e.Type, Template: "event.html", Data: e}, nil
			}
		}
	}
	return notFound("No such event", "No deployed service publishes "+r.PathValue("type")+"."), nil
}
