// Package phone tells whether two telephone numbers, as people type them, are the same.
//
// It knows how long each country code is, and nothing of each country's numbering plan: that would take
// megabytes of tables, which every cold start of checkout would load.
package phone

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// MinDigits is the length of the shortest number that can be searched for, less its leading zeros.
const MinDigits = 7

// Number is a telephone number's digits, without the zeros that are dialled before them.
type Number struct {
	country  string // if it was marked with + or 00
	national string
	// unmarked is true if national may begin with a country code that has lost its plus sign, as it does in a URL.
	unmarked bool
}

var (
	// The first number of a text. It ends at a word, such as "ext" or "or", or at a comma.
	firstNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\+?[\s(]*\d[\d\s().\-/]*`) })
	// Country codes have one, two or three digits, and none begins with another.
	countryCode = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})`)
	})
)

// Parse reads a number in any spacing and in any script's digits. It reports false if there are too few digits.
func Parse(typed string) (Number, bool) {
	written := firstNumber().FindString(strings.Map(plain, typed))
	digits := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, written)
	const longestNational = 12
	international := strings.HasPrefix(written, "+") || strings.HasPrefix(digits, "00")
	if !international && strings.HasPrefix(digits, "011") && len(digits) > longestNational { // North America's 00
		international, digits = true, digits[len("011"):]
	}
	n := Number{national: strings.TrimLeft(digits, "0")}
	if international {
		n = split(n.national)
	} else {
		n.unmarked = n.national == digits
	}
	return n, len(n.country+n.national) >= MinDigits
}

// plain turns what a keyboard or a copy from a contact card may hold into ASCII.
func plain(r rune) rune {
	switch {
	case unicode.IsDigit(r): // each script's run from 0 to 9, and runs may adjoin
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	case r == '＋':
		return '+'
	case unicode.IsSpace(r), unicode.In(r, unicode.Pd, unicode.Ps, unicode.Pe, unicode.Cf), strings.ContainsRune("−ー·・．／_", r):
		return ' '
	}
	return r
}

func split(digits string) Number {
	country := countryCode().FindString(digits)
	return Number{country: country, national: strings.TrimLeft(digits[len(country):], "0")} // as in +44 (0)20
}

// Ending is the last digits, which are the same however the number is written.
func (n Number) Ending() string {
	digits := n.country + n.national
	return digits[max(0, len(digits)-MinDigits):]
}

// Same reports whether two numbers agree in every digit. One with no country code agrees with any country's.
func (n Number) Same(other Number) bool {
	if n.country != "" && other.country != "" {
		return n == other
	}
	return n.national == other.national || n.isWithCode(other) || other.isWithCode(n)
}

// isWithCode reports whether n is the other number with its country code, and with no plus sign.
func (n Number) isWithCode(other Number) bool {
	// Fewer digits are more likely a number with an area code: 415 555 0123 is not the Swiss 5555 0123.
	const shortestWithCode = 11
	read := split(n.national)
	if other.country != "" {
		return n.unmarked && read == other
	}
	return n.unmarked && len(n.national) >= shortestWithCode && read.national == other.national
}
