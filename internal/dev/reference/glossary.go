package reference

import (
	"cmp"
	"slices"
	"strings"

	"orderflow/internal/dev/schema"
)

// glossary explains the fields of one service's events. They share most of them, so each is listed once.
type glossary struct {
	Publisher string
	Terms     []term
}

// term is a field that means the same in each of some events.
type term struct {
	Path, Meaning string
	In            []string // empty if all of the publisher's events have it
}

// Glossaries has one for each service that publishes events of the application's own.
func (s system) Glossaries() (all []glossary) {
	for _, service := range s.Services {
		own := slices.DeleteFunc(slices.Clone(s.Messages), func(m message) bool { return m.Given || m.Publisher != service.Name })
		if len(own) > 0 {
			all = append(all, glossary{service.Name, termsOf(own)})
		}
	}
	return all
}

func termsOf(messages []message) (terms []term) {
	for _, m := range messages {
		for _, field := range m.Schema.AllFields() {
			i := slices.IndexFunc(terms, func(t term) bool { return t.Path == field.Path && t.Meaning == field.Meaning() })
			if i < 0 {
				i, terms = len(terms), append(terms, term{Path: field.Path, Meaning: field.Meaning()})
			}
			terms[i].In = append(terms[i].In, m.label())
		}
	}
	for i := range terms {
		if len(terms[i].In) == len(messages) {
			terms[i].In = nil
		}
	}
	// What all of them have comes first.
	slices.SortStableFunc(terms, func(a, b term) int {
		return cmp.Or(cmp.Compare(min(len(a.In), 1), min(len(b.In), 1)), strings.Compare(a.Path, b.Path))
	})
	return terms
}

// label tells a later version of a type from its first.
func (m message) label() string {
	if m.Version == 1 {
		return m.Type
	}
	return schema.Name(m.Kind)
}
