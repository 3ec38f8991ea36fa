package scaffold

import (
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"orderflow/internal/dev/declaration"
	"orderflow/internal/dev/schema"
)

// ChoiceError is a name or an event type that cannot be used.
type ChoiceError struct{ error }

func refuse(format string, args ...any) error { return ChoiceError{fmt.Errorf(format, args...)} }

// maxName keeps a function's name within Lambda's 64 characters, on a stage with the longest name.
const maxName = 32

var (
	accents    = regexp.MustCompile(`\p{Mn}`)
	wordStarts = regexp.MustCompile(`([a-z0-9])([A-Z][a-z])`)
	separators = regexp.MustCompile(`[\s_-]+`)
	notInAName = regexp.MustCompile(`^\d+|\W`)
)

// tidyName reads "Gift Cards", "giftCards" and "gift_cards" as gift-cards.
func tidyName(what, typed string) (string, error) {
	name := accents.ReplaceAllString(norm.NFD.String(strings.TrimSpace(typed)), "")
	name = strings.ToLower(separators.ReplaceAllString(wordStarts.ReplaceAllString(name, "$1-$2"), "-"))
	if !declaration.IsPlainName(name) || len(name) > maxName {
		return "", refuse("%q cannot be the %s: use up to %d letters (a to z), digits and inner hyphens, beginning with a letter", typed, what, maxName)
	}
	return name, nil
}

func packageOf(name string) string { return strings.ReplaceAll(name, "-", "") }

// reservedInGo is, beside Go's own words, what its tools treat specially, and what the list of services and a main import.
var reservedInGo = strings.Fields("main init internal testdata vendor documentation functions service")

// checkFree refuses a name that is reserved, or that a service of the checkout has.
func checkFree(root, name string) error {
	pkg := packageOf(name)
	alike := func(other string) bool { return strings.EqualFold(packageOf(other), pkg) }
	switch {
	case token.IsKeyword(pkg) || types.Universe.Lookup(pkg) != nil || slices.Contains(reservedInGo, pkg):
		return refuse("%s is reserved: it cannot be the name of a service's Go package", name)
	case slices.ContainsFunc(declaration.Reserved, alike) || strings.HasSuffix(name, "-dlq"):
		return refuse("%s is reserved: the stack uses that name for something of its own", name)
	}
	entries, err := os.ReadDir(filepath.Join(root, "functions"))
	for _, entry := range entries {
		if alike(entry.Name()) {
			return refuse("functions/%s exists already: choose another name", entry.Name())
		}
	}
	return err
}

// checkUnused refuses the name of a state machine, or of a service that has no folder here.
func checkUnused(app schema.Outline, name string) error {
	for _, other := range slices.Concat(app.Services, app.Machines) {
		if strings.EqualFold(packageOf(other), packageOf(name)) {
			return refuse("%s is reserved: %s has a service or a state machine called %s", name, app.Name, other)
		}
	}
	return nil
}

// chooseEvents returns every version of the types asked for, which may be in any letter case or as booking_made.
func chooseEvents(asked []string, catalogue []schema.Declared) ([]schema.Declared, error) {
	var known []string
	for _, event := range catalogue {
		known = append(known, event.Type)
	}
	slices.Sort(known)
	known = slices.Compact(known)

	var wanted []string
	for _, typed := range asked {
		name := separators.ReplaceAllString(typed, "")
		if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) }); i >= 0 {
			wanted = append(wanted, known[i])
		} else if name != "" {
			return nil, refuse("there is no event %q; there are %s", strings.TrimSpace(typed), strings.Join(known, ", "))
		}
	}
	if len(wanted) == 0 {
		return nil, refuse("name at least one event: %s", strings.Join(known, ", "))
	}
	return slices.DeleteFunc(slices.Clone(catalogue), func(e schema.Declared) bool { return !slices.Contains(wanted, e.Type) }), nil
}
