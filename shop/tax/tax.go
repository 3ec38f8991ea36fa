// Package tax knows tax rates exactly, and which of a restaurant's applies.
package tax

import (
	"errors"
	"math"
	"strings"

	"orderflow/events"
	"orderflow/flow/fault"
)

// Rate is in millionths, which holds a percentage of four decimals exactly: 8.875% is 88,750.
type Rate int64

// Whole is 100%.
const Whole Rate = 1_000_000

// ErrRate is for a number that is no tax rate.
var ErrRate = errors.New("expected a percentage from 0 to 100, with up to four decimals")

// FromPercent reads a rate as JSON carries it. It takes the decimal that was written, so nothing is rounded.
func FromPercent(percent float64) (Rate, error) {
	// Dividing gives the float nearest to the decimal, as parsing did, so only that decimal comes back the same.
	rate := Rate(math.Round(percent * float64(Whole/100)))
	if rate < 0 || rate > Whole || rate.Percent() != percent {
		return 0, ErrRate
	}
	return rate, nil
}

// FromBps reads a rate in basis points.
func FromBps(bps int64) Rate { return Rate(bps * 100) }

// Percent is the rate for JSON, which writes it with no more than its four decimals.
func (r Rate) Percent() float64 { return float64(r) / float64(Whole/100) }

// Class spells a tax class as the keys of tax_rates are spelled, which the API folds as it does any name in JSON.
func Class(typed string) string { return strings.ToLower(strings.ToUpper(typed)) }

// RateOf is what a class pays at a restaurant. No class pays tax_rate_bps.
//
// A restaurant keeps every class that it uses. So if it lacks this one, a dish's event has overtaken the
// restaurant's or the other way round, and the error is transient.
func RateOf(r *events.RestaurantUpdated, class string) (Rate, error) {
	if class == "" {
		return FromBps(r.TaxRateBps), nil
	}
	percent, known := r.TaxRates[class]
	if !known {
		return 0, ErrUnknownClass
	}
	rate, err := FromPercent(percent)
	if err != nil {
		return 0, fault.Permanent("tax_rates.%s: %w", class, err)
	}
	return rate, nil
}

// ErrUnknownClass is the transient error of RateOf.
var ErrUnknownClass = errors.New("the restaurant has no such tax class")
