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
	if r.console.Source != nil {
		e.Example, _ = fs.ReadFile(r.console.Source, path.Join(schema.ExamplesDir, name+".json"))
	}
	text := deployed.Of(e.Kind)
	if text == nil && r.console.Source != nil {
		text, _ = fs.ReadFile(r.console.Source, schema.File(e.Kind))
	}
	if json.Unmarshal(text, &e.Schema) == nil {
		e.Fields = fieldsOf(e.Schema, "")
	}
	return e
}

func fieldsOf(object schema.Schema, prefix string) (fields []field) {
	for _, name := range object.Fields() {
		s := object.Field(name)
		f := field{Name: prefix + name, Type: fmt.Sprint(s["type"]), Optional: !object.Requires(name)}
		f.Meaning, _ = s["description"].(string)
		if values, limited := s["enum"].([]any); limited {
			f.Meaning += " One of " + strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ", ") + "."
		}
		if s["format"] == "date-time" {
			f.Type = "time"
		}
		fields = append(append(append(fields, f), fieldsOf(s, f.Name+".")...), fieldsOf(s.Child("items"), f.Name+"[].")...)
	}
	return fields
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
