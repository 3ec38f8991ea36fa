package typed

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// plainLetters are those that Unicode does not part into a letter and an accent.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ð", "d", "ħ", "h", "ı", "i", "æ", "ae", "œ", "oe", "þ", "th", "&", "and")

// NameMatches reports whether each word that was typed is part of a name, whatever the case, accents and punctuation.
func NameMatches(name, text string) bool {
	name, matched := fold(name), false
	for word := range strings.FieldsSeq(text) {
		word = fold(word)
		if !strings.Contains(name, word) {
			return false
		}
		matched = matched || word != ""
	}
	return matched
}

func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mc, unicode.So) {
			return r
		}
		return -1
	}, plainLetters.Replace(cases.Fold().String(norm.NFKD.String(text))))
}
