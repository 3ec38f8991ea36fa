package typed_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/shop/money"
	"orderflow/shop/typed"
)

func TestAmountsAreReadAsPeopleTypeThem(t *testing.T) {
	for currency, amounts := range map[string]map[string]int64{
		"GBP": {
			"5": 500, " 5.5 ": 550, "5,50": 550, ".5": 50, "£5.05": 505, "5 gbp": 500, "0.500": 50, "５．５": 550, "0": 0,
			"1,234.50": 123450, "1.234,50": 123450, "1\u202f234,5": 123450, "1'234.50": 123450, "1,234,567": 123456700, "1 250": 125000,
		},
		"JPY": {"500": 500, "¥1,250": 1250, "￥500": 500, "500.00": 500, "1.250.000": 1250000},
		"KWD": {"1.250": 1250, "1,25": 1250, "0,250": 250, "KWD 2": 2000},
		"NZD": {"$5": 500, "NZ$5": 500},
		"INR": {"₹1,23,456.50": 12345650},
	} {
		for text, wanted := range amounts {
			minor, err := typed.Amount(text, currency)
			assert.NoError(t, err, text)
			assert.Equal(t, wanted, minor, text)
		}
	}
}

func TestAnAmountThatIsNotPlainIsRefused(t *testing.T) {
	for currency, amounts := range map[string]map[string]string{
		"GBP": {
			"1,250": "Write 1250 if you mean that many, or else 1.25", "1.250": "could mean", "0.505": "finer", "€5": "not in GBP", "50p": "not in GBP",
			"-5": "not an amount. Write it as 12.50", "": "not an amount", "5 50": "not an amount", "1.2.3": "not an amount", "1,2.50": "not an amount",
			"1e3": "not an amount", "10%": "not an amount", "5.5 0": "not an amount", "99999999999999999999": "too large",
		},
		"JPY": {"1.250": "could mean", "5.5": "The smallest amount is ¥1", "$5": "not in JPY"},
		"KWD": {"1,250": "Write 1250 if you mean that many, or else 1.250"},
	} {
		for text, why := range amounts {
			_, err := typed.Amount(text, currency)
			assert.ErrorContains(t, err, why, text)
		}
	}
}

func TestWhatAPageShowsCanBePastedBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, currency := range []string{"GBP", "JPY", "KWD", "CAD", "CHF", "KRW", "BRL", "CNY", "XOF", "XPF"} {
		for range 200 {
			minor := random.Int64N(1 << random.IntN(39))
			for _, shown := range []string{money.Format(minor, currency), money.Decimal(minor, currency)} {
				read, err := typed.Amount(shown, currency)
				require.NoError(t, err)
				require.Equal(t, minor, read, shown)
			}
		}
	}
}

func TestNamesMatchAsPeopleTypeThem(t *testing.T) {
	for name, texts := range map[string][]string{
		"Café Zoë’s Crêpes": {"cafe", "ZOES", "zoe's", " crepes  CAFÉ ", "cafe\u0301 zo"},
		"Smørrebrød Straße": {"smorrebrod", "STRASSE"},
		"Fish & Chips":      {"fish and chips", "fish&chips"},
		"Wok-In":            {"wok in", "wokin"},
		"İskender Łódź":     {"iskender lodz"},
		"すし 銀座":             {"銀座"},
	} {
		for _, text := range texts {
			assert.True(t, typed.NameMatches(name, text), text)
		}
		for _, text := range []string{"", "?", texts[0] + " pizza"} {
			assert.False(t, typed.NameMatches(name, text), text)
		}
	}
}
