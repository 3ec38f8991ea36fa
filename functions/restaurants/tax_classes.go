package restaurants

import (
	"context"
	"crypto/rand"
	"maps"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"orderflow/flow/api"
	"orderflow/flow/store"
	"orderflow/shop/tax"
)

// The length is tested apart: a counted repeat of these classes takes megabytes to compile, at each cold start.
var className = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pM\pN ._-]*$`) })

const maxClassRunes = 64

func tidyRates(given map[string]float64) (map[string]float64, error) {
	if len(given) == 0 {
		return nil, nil
	}
	for _, class := range slices.Sorted(maps.Keys(given)) {
		if !className().MatchString(class) || utf8.RuneCountInString(class) > maxClassRunes {
			return nil, api.Invalid("tax_rates", "invalid_tax_rate", "a class's name is 1 to 64 letters, digits, spaces, dots, hyphens or underscores")
		}
		if _, err := tax.FromPercent(given[class]); err != nil {
			return nil, api.Invalid("tax_rates."+class, "invalid_tax_rate", "%v", err)
		}
	}
	return given, nil
}

func checkClass(field, class string, rates map[string]float64) error {
	if _, known := rates[class]; !known && class != "" {
		return api.Invalid(field, "unknown_tax_class", "%q is not in the restaurant's tax_rates, which has %q", class, slices.Sorted(maps.Keys(rates)))
	}
	return nil
}

// classStamp changes whenever one dish's PUT gives it a class. A commit cannot depend on a list of dishes,
// so dropping a class depends on this row instead.
type classStamp struct {
	Stamp string `json:"stamp"`
}

func classStampKey(restaurantID string) store.Key {
	return restaurantKey(restaurantID).Child("classes")
}

// takeClass makes a dish's new class, and a race to drop that class, exclude each other.
func takeClass(ctx context.Context, tx *store.Tx, restaurantID string) error {
	tx.Put(classStampKey(restaurantID), classStamp{rand.Text()})
	_, err := store.Get[restaurant](ctx, tx, restaurantKey(restaurantID))
	return err
}

// checkDroppedClasses refuses to take a class from a dish that has it, or from a menu that is being loaded.
func checkDroppedClasses(ctx context.Context, tx *store.Tx, before map[string]float64, r *restaurant) error {
	dropped := func(class string) bool {
		_, had := before[class]
		_, has := r.TaxRates[class]
		return had && !has
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(before)), dropped) {
		return nil
	}
	if err := tx.Prefetch(ctx, classStampKey(r.RestaurantID), loadKey(r.RestaurantID)); err != nil {
		return err
	}
	if _, err := store.Get[classStamp](ctx, tx, classStampKey(r.RestaurantID)); err != nil {
		return err
	}
	load, err := store.Get[menuLoad](ctx, tx, loadKey(r.RestaurantID))
	if err != nil {
		return err
	}
	if load != nil {
		if at := slices.IndexFunc(load.TaxClasses, dropped); at >= 0 {
			return api.Invalid("tax_rates", "tax_class_in_use", "must keep %q, which an unfinished PUT of the menu uses", load.TaxClasses[at])
		}
	}
	dishes, err := store.All[Dish](ctx, tx.Table(), dishesOf(r.RestaurantID))
	for _, d := range dishes {
		if dropped(d.TaxClass) {
			return api.Invalid("tax_rates", "tax_class_in_use", "must keep %q, the class of the dish %s", d.TaxClass, d.DishID)
		}
	}
	return err
}
