package hours

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"orderflow/events"
	"orderflow/flow/api"
)

const (
	midnight = "00:00"
	endOfDay = "24:00"
)

// Tidy spells spans as OpenAt reads them, or names the field at fault.
func Tidy(typed []events.Span) (spans []events.Span, err error) {
	for i, given := range typed {
		refuse := func(field, message string) ([]events.Span, error) {
			return nil, api.Invalid(fmt.Sprintf("hours[%d].%s", i, field), "invalid_hours", "%s", message)
		}
		span := events.Span{From: timeOfDay(given.From), To: timeOfDay(given.To)}
		switch {
		case span.From == "" || span.From == endOfDay:
			return refuse("from", "expected a time from 00:00 to 23:59")
		case span.To == "":
			return refuse("to", "expected a time from 00:00 to 24:00")
		case span.From == span.To:
			return refuse("to", "is the same as from; a whole day is 00:00 to 24:00")
		}
		for j, text := range given.Days {
			named := daysIn(text)
			if named == nil {
				return refuse(fmt.Sprintf("days[%d]", j), "expected a day, such as fri, or a range, such as mon-fri")
			}
			for _, day := range named {
				if !slices.Contains(span.Days, day) {
					span.Days = append(span.Days, day)
				}
			}
		}
		spans = append(spans, span)
	}
	return spans, nil
}

var gapBeforeLetter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\s\pZ]+(\pL)`) })

var timeLayouts = []string{"15:04", "15.04", "15h04", "15h", "15", "15:04:05", "3:04pm", "3.04pm", "3pm"}

// timeOfDay returns HH:MM, or nothing for what is not a whole minute of a day.
func timeOfDay(typed string) string {
	text := strings.ToLower(gapBeforeLetter().ReplaceAllString(strings.TrimSpace(typed), "$1"))
	if rest, late := strings.CutPrefix(text, "24"); late && timeOfDay("00"+rest) == midnight && !strings.HasSuffix(rest, "m") {
		return endOfDay
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil && t.Equal(t.Truncate(time.Minute)) {
			return t.Format("15:04")
		}
	}
	return ""
}

// daysIn reads a day or a range of days, which may pass Sunday. It returns nil for anything else.
func daysIn(typed string) []string {
	first, last, isRange := strings.Cut(strings.ReplaceAll(typed, "–", "-"), "-")
	if !isRange {
		last = first
	}
	from, to := weekday(first), weekday(last)
	if from < 0 || to < 0 {
		return nil
	}
	return slices.Concat(days, days)[from : from+(to-from+7)%7+1]
}

// weekday takes a day's English name, cut anywhere after its second letter. It returns -1 for anything else.
func weekday(typed string) int {
	text := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(typed)), ".")
	for day := range days {
		if len(text) >= 2 && strings.HasPrefix(strings.ToLower(time.Weekday(day).String())+"s", text) {
			return day
		}
	}
	return -1
}

var dateSeparators = strings.NewReplacer("/", "-", ".", "-")

// TidyDates spells dates as YYYY-MM-DD, each once. The year must come first, since 01/02 is two different days.
func TidyDates(typed []string) (dates []string, err error) {
	for i, text := range typed {
		day, err := time.Parse("2006-1-2", dateSeparators.Replace(text))
		if err != nil {
			return nil, api.Invalid(fmt.Sprintf("closed_on[%d]", i), "invalid_date", "expected a real date, such as 2027-12-25")
		}
		if date := day.Format(time.DateOnly); !slices.Contains(dates, date) {
			dates = append(dates, date)
		}
	}
	return dates, nil
}
