// Package money knows currencies and their decimals. An amount is always an integer of ISO 4217 minor units.
package money

import (
	"slices"
	"strings"
)

// MaxMinor is the largest amount that can be charged: twelve digits. Some cards take fewer, and decline the rest.
const MaxMinor = 999_999_999_999

// unitsOfAccount have ISO 4217 codes, but nobody pays in them.
var unitsOfAccount = []string{"BOV", "CHE", "CHW", "CLF", "COU", "MXV", "USN", "UYI", "UYW", "XAD"}

type currency struct {
	code     string
	decimals int
	symbol   string // in English
}

func find(code string) (currency, bool) {
	at, known := slices.BinarySearchFunc(currencies, code, func(c currency, code string) int { return strings.Compare(c.code, code) })
	if !known {
		return currency{}, false
	}
	return currencies[at], true
}

// Currency returns the ISO 4217 code for one as people type it, and whether there is one.
func Currency(typed string) (string, bool) {
	code := strings.ToUpper(strings.TrimSpace(typed))
	_, known := find(code)
	return code, known && !slices.Contains(unitsOfAccount, code)
}

// MinorPerMajor is 100 for GBP, 1 for JPY and 1,000 for KWD.
func MinorPerMajor(code string) int64 {
	c, _ := find(code)
	units := int64(1)
	for range c.decimals {
		units *= 10
	}
	return units
}
