package shop

import "slices"

// Listings returns, once each, the statuses under which an index may list rows that have the wanted ones.
// That includes a wanted status itself, where 0.1.0 put its rows.
func Listings[S ~string](wanted []S, listedAs func(S) S) []S {
	all := slices.Clone(wanted)
	for _, s := range wanted {
		if !slices.Contains(all, listedAs(s)) {
			all = append(all, listedAs(s))
		}
	}
	return all
}
