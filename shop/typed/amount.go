// Package typed reads amounts and names as people type them.
package typed

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"orderflow/shop/money"
)

var (
	// unitAround parts "£ 5.00" or "5,00 eur" into the number and what stands on each side of it.
	unitAround = regexp.MustCompile(`^([\pL\p{Sc} ]*)([\d.,'’ ]*\d)([\pL\p{Sc} ]*)$`)
	// wholePart has no separators, or one kind of them between thousands, or between lakhs as in India.
	wholePart = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}((,\d{2,3})*,\d{3}|(\.\d{3})+|( \d{3})+|(['’]\d{3})+))$`)
	// eitherWay could be thousands, or three decimals.
	eitherWay = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	notDigit  = regexp.MustCompile(`\D`)
)

// Amount reads an amount in a currency, and returns its minor units: 5, 5.5, 5,50, £5.50, 1 234,50 or 1,234.50 GBP.
// It refuses one that could mean two things, such as 1,250 in pounds. Its errors are for the person who typed it.
func Amount(text, currency string) (int64, error) {
	perMajor := money.MinorPerMajor(currency)
	decimals := len(strconv.FormatInt(perMajor, 10)) - 1
	unreadable := fmt.Errorf("“%s” is not an amount. Write it as %s", text, money.Decimal(12*perMajor+perMajor/2, currency))
	parts := unitAround.FindStringSubmatch(strings.TrimSpace(norm.NFKC.String(text)))
	if parts == nil {
		return 0, unreadable
	}
	if !names(parts[1], currency) || !names(parts[3], currency) {
		return 0, fmt.Errorf("“%s” is not in %s. Write the number alone", text, currency)
	}
	number := parts[2]
	whole, fraction := splitAtDecimalSign(number)
	if eitherWay.MatchString(number) {
		// Each is taken only as this currency's amounts are shown: ¥1,250 and KWD 1.250.
		switch comma := strings.Contains(number, ","); {
		case decimals == 0 && comma:
			whole, fraction = number, ""
		case decimals != 3 || comma:
			return 0, fmt.Errorf("“%s” could mean thousands or decimals. Write %s if you mean that many, or else %s",
				text, whole+fraction, strings.TrimSuffix(whole+"."+fraction[:decimals], "."))
		}
	}
	if !wholePart.MatchString(whole) || notDigit.MatchString(fraction) {
		return 0, unreadable
	}
	if fraction = strings.TrimRight(fraction, "0"); len(fraction) > decimals {
		return 0, fmt.Errorf("“%s” is finer than %s allows. The smallest amount is %s", text, currency, money.Format(money.Step(currency), currency))
	}
	minor, err := strconv.ParseInt("0"+notDigit.ReplaceAllString(whole, "")+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
	if err != nil || minor > money.MaxMinor {
		return 0, fmt.Errorf("“%s” is too large", text)
	}
	return minor, nil
}

// splitAtDecimalSign takes the last point or comma for that sign, unless the same one came before.
func splitAtDecimalSign(number string) (whole, fraction string) {
	at := strings.LastIndexAny(number, ".,")
	if at < 0 || strings.IndexByte(number, number[at]) < at {
		return number, ""
	}
	return number[:at], number[at+1:]
}

// names reports whether a unit is absent, or is the currency's code or symbol. NZ$ may be written $.
func names(unit, currency string) bool {
	unit, symbol := strings.TrimSpace(unit), strings.TrimRight(norm.NFKC.String(money.Format(0, currency)), "0. ")
	return unit == "" || strings.EqualFold(unit, currency) || strings.EqualFold(unit, symbol) || unit == strings.TrimLeft(symbol, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
}
