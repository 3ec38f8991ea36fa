package pricing_test

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"orderflow/events"
	"orderflow/shop/money"
	"orderflow/shop/pricing"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
}

func Example() {
	bill, _ := pricing.Price(pricing.Basket{
		Currency: "EUR", DeliveryFeeMinor: 290, DeliveryTaxRate: 7,
		Lines: []pricing.Line{{Name: "Pizza", Qty: 2, PriceMinor: 900, TaxRate: 7}, {Name: "Beer", Qty: 1, PriceMinor: 476, TaxRate: 19}},
	})
	fmt.Println(bill.TotalMinor, bill.TaxMinor, bill.Taxes)

	beer := pricing.Account{Paid: bill.Paid()}.ByLines([]events.Portions{{LineID: "line-2", Qty: 1}}, money.Step("EUR"))
	fmt.Println(beer.Total(), beer.Tax())
	// Output:
	// 2566 213 [{7 1953 137} {19 400 76}]
	// 476 76
}

func TestWorkedPrices(t *testing.T) {
	lines := func(rate float64, prices ...int64) (lines []pricing.Line) {
		for _, price := range prices {
			lines = append(lines, pricing.Line{Qty: 1, PriceMinor: price, TaxRate: rate})
		}
		return lines
	}
	for name, c := range map[string]struct {
		basket     pricing.Basket
		total, tax int64
		discounts  []int64
	}{
		"options count for each portion": {pricing.Basket{Currency: "EUR", Lines: []pricing.Line{
			{Qty: 2, PriceMinor: 900, Options: []events.ChosenOption{{Qty: 1, PriceMinor: 300}, {Qty: 2, PriceMinor: 100}}},
		}}, 2800, 0, []int64{0}},
		"a half of a discount rounds up": {pricing.Basket{Currency: "EUR", Lines: lines(0, 335, 335, 335), Discount: pricing.Discount{PercentOff: 10}}, 904, 0, []int64{34, 34, 33}},
		"the largest remainder wins":     {pricing.Basket{Currency: "EUR", Lines: lines(0, 100, 500, 400), Discount: pricing.Discount{AmountOffMinor: 7}}, 993, 0, []int64{1, 3, 3}},
		"a discount spares fee and tip":  {pricing.Basket{Currency: "EUR", Lines: lines(0, 500), DeliveryFeeMinor: 200, TipMinor: 100, Discount: pricing.Discount{AmountOffMinor: 900}}, 300, 0, []int64{500}},
		"free delivery":                  {pricing.Basket{Currency: "EUR", Lines: lines(0, 500), DeliveryFeeMinor: 200, Discount: pricing.Discount{FreeDelivery: true}}, 500, 0, []int64{0}},
		"added tax spares the tip":       {pricing.Basket{Currency: "USD", Lines: lines(8.875, 200, 200), TaxAdded: true, TipMinor: 300}, 736, 36, []int64{0, 0}},
		"dinars move in tens":            {pricing.Basket{Currency: "KWD", Lines: lines(5, 1250), TaxAdded: true, Discount: pricing.Discount{PercentOff: 10}}, 1180, 60, []int64{130}},
	} {
		bill, err := pricing.Price(c.basket)
		require.NoError(t, err, name)
		assert.Equal(t, []int64{c.total, c.tax}, []int64{bill.TotalMinor, bill.TaxMinor}, name)
		for i, item := range bill.Items {
			assert.Equal(t, c.discounts[i], item.DiscountMinor, name)
		}
	}
	_, err := pricing.Price(pricing.Basket{Currency: "EUR", Lines: lines(7, 500), Discount: pricing.Discount{PercentOff: 100}})
	assert.ErrorContains(t, err, "total_minor would be 0, and the smallest charge is €0.50")
}

func TestIncludedTaxIsRoundedHalfUp(t *testing.T) {
	for _, c := range []struct{ gross, rateBps, tax int64 }{
		{2450, 0, 0}, {2450, 2000, 408}, {1200, 2000, 200}, {2, 2000, 0}, {3, 2000, 1}, {500, 800, 37}, {money.MaxMinor, 10_000, 500_000_000_000},
	} {
		assert.Equal(t, c.tax, pricing.IncludedTax(c.gross, float64(c.rateBps)/100), c)
	}
}

// anyBasket has prices of any size up to most, on its currency's step.
func anyBasket(t *rapid.T, most int64) pricing.Basket {
	currency := rapid.SampledFrom([]string{"EUR", "JPY", "KWD", "MGA"}).Draw(t, "currency")
	step := money.Step(currency)
	amount := rapid.Map(rapid.Int64Range(0, most/step), func(steps int64) int64 { return steps * step })
	percent := rapid.Map(rapid.Int64Range(0, 1_000_000), func(n int64) float64 { return float64(n) / 10_000 })
	rate := rapid.SampledFrom(rapid.SliceOfN(rapid.OneOf(percent, rapid.SampledFrom([]float64{0, 7, 8.875, 19, 100})), 1, 3).Draw(t, "rates"))
	option := rapid.Custom(func(t *rapid.T) events.ChosenOption {
		return events.ChosenOption{Qty: rapid.Int64Range(1, 999).Draw(t, "qty"), PriceMinor: amount.Draw(t, "price")}
	})
	line := rapid.Custom(func(t *rapid.T) pricing.Line {
		return pricing.Line{
			Qty: rapid.Int64Range(1, 999).Draw(t, "qty"), PriceMinor: amount.Draw(t, "price"),
			Options: rapid.SliceOfN(option, 0, 2).Draw(t, "options"), TaxRate: rate.Draw(t, "rate"),
		}
	})
	return pricing.Basket{
		Currency: currency, Lines: rapid.SliceOfN(line, 1, 8).Draw(t, "lines"), TaxAdded: rapid.Bool().Draw(t, "added"),
		DeliveryFeeMinor: amount.Draw(t, "fee"), DeliveryTaxRate: rate.Draw(t, "fee's rate"), TipMinor: amount.Draw(t, "tip"),
		Discount: rapid.SampledFrom([]pricing.Discount{
			{}, {PercentOff: percent.Draw(t, "percent")}, {AmountOffMinor: amount.Draw(t, "off")}, {FreeDelivery: true},
		}).Draw(t, "discount"),
	}
}

// halfUp is amount × percent / (100 + over), to a multiple of step, in arithmetic that cannot overflow.
func halfUp(amount int64, percent, over float64, step int64) int64 {
	exact := func(f float64) *big.Rat { r, _ := new(big.Rat).SetString(fmt.Sprintf("%.4f", f)); return r }
	r := new(big.Rat).Mul(big.NewRat(amount, step), exact(percent))
	r.Add(r.Quo(r, exact(100+over)), big.NewRat(1, 2))
	return new(big.Int).Quo(r.Num(), r.Denom()).Int64() * step
}

func TestAnyBasketAddsUpOrIsRefused(t *testing.T) {
	tried, priced := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		tried++
		b := anyBasket(t, rapid.SampledFrom([]int64{300, 100_000, 1e9, money.MaxMinor, math.MaxInt64}).Draw(t, "size"))
		bill, err := pricing.Price(b)
		if err != nil {
			require.Regexp(t, "the (smallest|largest) charge", err.Error())
			return
		}
		priced++
		step := money.Step(b.Currency)
		var subtotal, discount int64
		bases, shares := map[float64]int64{b.DeliveryTaxRate: bill.DeliveryFeeMinor}, map[float64]int64{b.DeliveryTaxRate: bill.DeliveryTaxMinor}
		for i, item := range bill.Items {
			exact := big.NewInt(b.Lines[i].PriceMinor)
			for _, option := range b.Lines[i].Options {
				exact.Add(exact, new(big.Int).Mul(big.NewInt(option.Qty), big.NewInt(option.PriceMinor)))
			}
			require.Equal(t, exact.Mul(exact, big.NewInt(item.Qty)).String(), fmt.Sprint(item.AmountMinor))
			require.IsNonDecreasing(t, []int64{0, item.DiscountMinor, item.AmountMinor})
			subtotal, discount = subtotal+item.AmountMinor, discount+item.DiscountMinor
			bases[item.TaxRate] += item.AmountMinor - item.DiscountMinor
			shares[item.TaxRate] += item.TaxMinor
		}
		require.Equal(t, min(subtotal, halfUp(subtotal, b.Discount.PercentOff, 0, step)+b.Discount.AmountOffMinor), bill.DiscountMinor)
		require.Equal(t, bill.DiscountMinor, discount)

		var net, tax int64
		for _, at := range bill.Taxes {
			want := events.Tax{Rate: at.Rate, NetMinor: bases[at.Rate], TaxMinor: halfUp(bases[at.Rate], at.Rate, 0, step)}
			if !b.TaxAdded {
				want.TaxMinor = halfUp(bases[at.Rate], at.Rate, at.Rate, 1)
				want.NetMinor -= want.TaxMinor
			}
			require.Equal(t, want, at)
			require.Equal(t, at.TaxMinor, shares[at.Rate])
			net, tax = net+at.NetMinor, tax+at.TaxMinor
		}
		require.Equal(t, []int64{bill.TaxMinor, bill.TotalMinor}, []int64{tax, net + tax + b.TipMinor})
		if !b.TaxAdded {
			tax = 0
		}
		require.Equal(t, bill.TotalMinor, subtotal-discount+bill.DeliveryFeeMinor+tax+b.TipMinor)
		requireSound(t, bill.Paid(), step)
	})
	assert.Greater(t, priced, tried*3/10)
}

func requireSound(t *rapid.T, shares pricing.Shares, step int64) {
	for _, share := range shares {
		require.IsNonDecreasing(t, []int64{0, share.TaxMinor, share.AmountMinor}, "%+v", share)
		require.GreaterOrEqual(t, share.Qty, int64(0))
		require.Zero(t, share.AmountMinor%step)
	}
}

func TestAnyRefundsThatReturnEverythingReturnEachRatesTax(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := anyBasket(t, rapid.SampledFrom([]int64{300, 100_000, 1e9}).Draw(t, "size"))
		bill, err := pricing.Price(b)
		if err != nil {
			return
		}
		step, account := money.Step(b.Currency), pricing.Account{Paid: bill.Paid()}
		var refunds []pricing.Shares
		refund := func(shares pricing.Shares) {
			requireSound(t, shares, step)
			refunds, account.Returned = append(refunds, shares), account.Returned.Plus(shares)
		}
		for _, action := range rapid.SliceOfN(rapid.SampledFrom([]string{"amount", "lines", "withdraw"}), 0, 12).Draw(t, "actions") {
			switch left := account.Left(); {
			case action == "amount":
				amount := step * rapid.Int64Range(0, left.Total()/step).Draw(t, "steps")
				refund(account.ByAmount(amount, step))
				require.Equal(t, amount, refunds[len(refunds)-1].Total())
			case action == "lines" && len(left.Portions()) > 0:
				lines := rapid.SliceOfNDistinct(rapid.SampledFrom(left.Portions()), 1, -1, rapid.ID).Draw(t, "lines")
				for i := range lines {
					lines[i].Qty = rapid.Int64Range(1, lines[i].Qty).Draw(t, "qty")
				}
				refund(account.ByLines(lines, step))
			case action == "withdraw" && len(refunds) > 0:
				i := rapid.IntRange(0, len(refunds)-1).Draw(t, "refund")
				account.Returned = account.Returned.Minus(refunds[i])
				refunds = slices.Delete(refunds, i, i+1)
			}
			requireSound(t, account.Left(), step)
		}
		if rapid.Bool().Draw(t, "the rest by line first") {
			refund(account.ByLines(account.Left().Portions(), step))
		}
		refund(account.ByAmount(account.Left().Total(), step))

		all := slices.Concat(refunds...)
		require.Equal(t, bill.TotalMinor, all.Total())
		require.Equal(t, bill.Taxes, all.Taxes())
	})
}

func TestABillOfTheFirstReleaseIsCompletedWithTheTaxOfItsInvoice(t *testing.T) {
	stored := pricing.Bill{Items: []events.Item{{Qty: 2, PriceMinor: 1150}}, DeliveryFeeMinor: 150}
	bill := stored.Completed(events.Seller{TaxRateBps: 2000})
	assert.Equal(t, []events.Tax{{Rate: 20, NetMinor: 2042, TaxMinor: 408}}, bill.Taxes)
	assert.EqualValues(t, 83, pricing.Account{Paid: bill.Paid()}.ByAmount(500, 1).Tax())

	offStep := pricing.Bill{Items: []events.Item{{Qty: 1, PriceMinor: 1005}}, DeliveryFeeMinor: 245}.Completed(events.Seller{})
	account := pricing.Account{Paid: offStep.Paid()}
	account.Returned = account.ByLines([]events.Portions{{LineID: "line-1", Qty: 1}}, 10)
	assert.EqualValues(t, 1000, account.Returned.Total())
	assert.Zero(t, account.Left().Minus(account.ByAmount(250, 10)).Total())
}
