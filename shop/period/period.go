// Package period reads the from and to of a search, as people type them. Both ends are included.
package period

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"orderflow/flow/api"
)

// Period is the first and the last millisecond of a stretch of time. A zero end is open.
type Period struct{ First, Last time.Time }

// Layouts that cannot be misread: 08/01/2027 is in January or in August, and so is none of them.
var (
	days   = []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"}
	months = []string{"2006-1", "2006/1", "1/2006", "Jan 2006", "January 2006"}

	instant = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?)[T ](\d\d?:\d\d)(:\d\d(?:\.\d+)?)?(?: ?(?:Z|UTC)|(?: ?([+-])| )(\d\d):?(\d\d)?)?$`)
	})
)

// OfInstants reads dates, months and instants. What names no offset is in UTC.
func OfInstants(from, to string) (Period, error) {
	return between(from, to, "a date, a month or an instant, such as 2027-01-08, 2027-01 or 2027-01-08T18:30+01:00", func(text string) (Period, bool) {
		if p, ok := calendar(text); ok {
			return p, true
		}
		at, ok := moment(text)
		return Period{at, at}, ok
	})
}

// OfDates reads dates and months. The dates of its ends are the ones that were named.
func OfDates(from, to string) (Period, error) {
	return between(from, to, "a date or a month, such as 2027-01-08 or 2027-01", calendar)
}

func between(from, to, expected string, read func(string) (Period, bool)) (Period, error) {
	end := func(field, typed string) (Period, error) {
		text := tidy(typed)
		p, ok := read(text)
		if text != "" && (!ok || p.First.Year() < 1970 || p.Last.Year() > 9999) {
			return p, api.Invalid(field, "invalid_request", "expected %s", expected)
		}
		return p, nil
	}
	first, badFrom := end("from", from)
	last, badTo := end("to", to)
	p, err := Period{first.First, last.Last}, cmp.Or(badFrom, badTo)
	if err == nil && !p.Last.IsZero() && p.Last.Before(p.First) {
		err = api.Invalid("to", "invalid_request", "is before from")
	}
	return p, err
}

// Month reads a month, and nothing else.
func Month(typed string) (Period, bool) { return whole(tidy(typed), months, 1, 0) }

// Holds reports whether a time is within the period.
func (p Period) Holds(at time.Time) bool {
	return !at.Before(p.First) && (p.Last.IsZero() || !at.After(p.Last))
}

// Bounds is the period as the inclusive bounds of sort keys that begin with a prefix and then a time in a layout.
func (p Period) Bounds(prefix, layout string) (from, to string) {
	const highest = "\U0010FFFF"
	from, to = prefix, prefix
	if !p.First.IsZero() {
		from += p.First.Format(layout)
	}
	if !p.Last.IsZero() {
		to += p.Last.Format(layout)
	}
	return from, to + highest
}

func tidy(typed string) string {
	return strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(typed, ",", " ")), " "))
}

func calendar(text string) (Period, bool) {
	if day, ok := whole(text, days, 0, 1); ok {
		return day, true
	}
	return Month(text)
}

func whole(text string, layouts []string, months, days int) (Period, bool) {
	for _, layout := range layouts {
		if first, err := time.Parse(layout, text); err == nil {
			return Period{first, first.AddDate(0, months, days).Add(-time.Millisecond)}, true
		}
	}
	return Period{}, false
}

// moment takes a space for an offset's plus sign, since a URL turns one into the other.
func moment(text string) (time.Time, bool) {
	m := instant().FindStringSubmatch(text)
	if m == nil {
		return time.Time{}, false
	}
	at, err := time.Parse("2006-1-2 15:04:05-0700", m[1]+" "+m[2]+cmp.Or(m[3], ":00")+cmp.Or(m[4], "+")+cmp.Or(m[5], "00")+cmp.Or(m[6], "00"))
	return at.UTC().Truncate(time.Millisecond), err == nil
}
