package events

// ChosenOption is an option of an order's line, at the price it was sold for.
type ChosenOption struct {
	OptionID   string `json:"option_id" minLength:"1" doc:"The option's ID, which is unique within its dish." example:"large"`
	Name       string `json:"name" doc:"The option's name when the order was placed." example:"Large"`
	Qty        int64  `json:"qty" minimum:"1" doc:"How many of the option come with each portion of the dish." example:"1"`
	PriceMinor int64  `json:"price_minor" minimum:"0" doc:"What each one adds to the price of a portion." example:"300"`
}

// Prices is how an order's items, delivery fee and tip come to its total. An order of 0.1.0 has none of it.
type Prices struct {
	DiscountMinor    int64   `json:"discount_minor,omitempty" minimum:"0" doc:"What a promotion took off the items."`
	TaxMinor         int64   `json:"tax_minor,omitempty" minimum:"0" doc:"The tax in the total." example:"408"`
	Taxes            []Tax   `json:"taxes,omitempty" doc:"The net amount and the tax at each rate, lowest first. With the tip, they add up to the total."`
	TaxAdded         bool    `json:"tax_added,omitempty" doc:"Whether the tax comes on top of the prices. Otherwise they include it."`
	DeliveryTaxRate  float64 `json:"delivery_tax_rate,omitempty" minimum:"0" doc:"The rate of tax on the delivery fee, as a percentage." example:"20"`
	DeliveryTaxMinor int64   `json:"delivery_tax_minor,omitempty" minimum:"0" doc:"The delivery fee's share of the tax." example:"25"`
}

// Tax is what was sold, or refunded, at one rate.
type Tax struct {
	Rate     float64 `json:"rate" minimum:"0" doc:"The rate of tax, as a percentage with up to four decimals." example:"20"`
	NetMinor int64   `json:"net_minor" minimum:"0" doc:"The amount at this rate, after any discount and without its tax." example:"2042"`
	TaxMinor int64   `json:"tax_minor" minimum:"0" doc:"The tax on that amount." example:"408"`
}

// The parts of an order beside its lines, as a Share names them.
const (
	PartDelivery = "delivery"
	PartTip      = "tip"
)

// Share is money of one part of an order: a line, the delivery fee or the tip.
type Share struct {
	Part        string  `json:"part" minLength:"1" doc:"The part of the order: a line_id, delivery or tip." example:"line-1"`
	Qty         int64   `json:"qty,omitempty" minimum:"0" doc:"How many portions it stands for. A refund of a plain amount has none." example:"2"`
	AmountMinor int64   `json:"amount_minor" minimum:"0" doc:"The amount for this part, after any discount and with its tax." example:"2450"`
	TaxRate     float64 `json:"tax_rate,omitempty" minimum:"0" doc:"The part's rate of tax, as a percentage." example:"20"`
	TaxMinor    int64   `json:"tax_minor,omitempty" minimum:"0" doc:"The tax in the amount." example:"408"`
}

// Portions is some of one line of an order.
type Portions struct {
	LineID string `json:"line_id" minLength:"1" doc:"The ID of a line of the order." example:"line-1"`
	Qty    int64  `json:"qty" minimum:"1" doc:"How many of its portions." example:"2"`
}
