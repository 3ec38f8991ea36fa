package money

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Decimal writes an amount for programs and spreadsheets, with all of its currency's decimals: -24.50, 500, 1.250.
func Decimal(minor int64, code string) string {
	c, _ := find(code)
	sign, whole, fraction := c.split(minor)
	return sign + whole + fraction
}

// Format writes an amount for people: £1,024.50, ¥500.
func Format(minor int64, code string) string {
	c, known := find(code)
	if !known {
		return strconv.FormatInt(minor, 10) + " " + code
	}
	symbol := c.symbol
	if last, _ := utf8.DecodeLastRuneInString(symbol); unicode.IsLetter(last) {
		symbol += "\u00a0"
	}
	sign, whole, fraction := c.split(minor)
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	return sign + symbol + whole + fraction
}

// split gives the fraction with its point, or empty.
func (c currency) split(minor int64) (sign, whole, fraction string) {
	digits, negative := strings.CutPrefix(strconv.FormatInt(minor, 10), "-")
	if negative {
		sign = "-"
	}
	if c.decimals == 0 {
		return sign, digits, ""
	}
	digits = strings.Repeat("0", max(c.decimals+1-len(digits), 0)) + digits
	point := len(digits) - c.decimals
	return sign, digits[:point], "." + digits[point:]
}
