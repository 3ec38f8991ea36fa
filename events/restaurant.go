package events

import "cmp"

// RestaurantUpdated carries the whole state of a new or changed restaurant. The highest sequence wins.
type RestaurantUpdated struct {
	RestaurantID string `json:"restaurant_id" minLength:"1" doc:"The restaurant's ID." example:"res-31"`
	Seller
	Currency            string `json:"currency" pattern:"^[A-Z]{3}$" doc:"The ISO 4217 code of the currency of every amount." example:"GBP"`
	DeliveryFeeMinor    int64  `json:"delivery_fee_minor" minimum:"0" doc:"The delivery fee, wherever a zone sets no other." example:"150"`
	Open                bool   `json:"open" doc:"False if the restaurant has stopped taking orders, whatever its hours." example:"true"`
	TimeZone            string `json:"time_zone" minLength:"1" doc:"The IANA time zone of its hours and dates." example:"Europe/London"`
	AcceptWithinSeconds int64  `json:"accept_within_seconds" minimum:"1" doc:"How many seconds the kitchen has to accept an order, before that is cancelled." example:"600"`
	Terms
}

func (e RestaurantUpdated) Subject() string { return "restaurants/" + e.RestaurantID }
func (RestaurantUpdated) Kind() Kind        { return Kind{Type: "RestaurantUpdated", Version: 1} }

// Terms say when, where and at what tax a restaurant sells. Each is optional.
type Terms struct {
	TaxRates         map[string]float64 `json:"tax_rates,omitempty" doc:"A percentage for each tax class, with up to four decimals." example:"{\"food\":20}"`
	DeliveryTaxClass string             `json:"delivery_tax_class,omitempty" doc:"The tax class of the delivery fee. Absent means that it is taxed at tax_rate_bps." example:"food"`
	PricesIncludeTax *bool              `json:"prices_include_tax,omitempty" doc:"Whether prices include tax. If not, it is added on top. Absent means true." example:"true"`
	Hours            []Span             `json:"hours,omitempty" doc:"The opening hours. Absent means always open."`
	ClosedOn         []string           `json:"closed_on,omitempty" doc:"The dates on which it is closed, in its time zone." example:"2027-12-25"`
	Zones            []Zone             `json:"zones,omitempty" doc:"Where it delivers. The first zone that holds the address applies. Absent means anywhere."`
	Pickup           bool               `json:"pickup,omitempty" doc:"Whether customers may collect." example:"true"`
	PrepMinutes      int64              `json:"prep_minutes,omitempty" doc:"How many minutes an order usually takes. Absent means 20." example:"20"`
	Region           string             `json:"region,omitempty" doc:"The region of the couriers who see its jobs." example:"london"`
}

// TaxIncluded says whether prices include tax, or have it added.
func (t Terms) TaxIncluded() bool { return t.PricesIncludeTax == nil || *t.PricesIncludeTax }

// UsualPrepMinutes is PrepMinutes, or its default.
func (t Terms) UsualPrepMinutes() int64 { return cmp.Or(t.PrepMinutes, DefaultPrepMinutes) }

// DefaultPrepMinutes is how long an order takes at a restaurant that has not said.
const DefaultPrepMinutes = 20

// Span is a stretch of opening hours, by the clock on the restaurant's wall.
type Span struct {
	Days []string `json:"days" minItems:"1" maxItems:"7" maxLength:"32" nullable:"false" doc:"The days on which the span begins, mon to sun." example:"fri,sat"`
	From string   `json:"from" maxLength:"16" doc:"The time at which it opens, in the restaurant's time zone." example:"18:00"`
	To   string   `json:"to" maxLength:"16" doc:"The time at which it closes. If that is before from, it is on the next day." example:"02:00"`
}

// Zone is where a restaurant delivers, and for how much. It has either postal codes or an area.
type Zone struct {
	Name              string   `json:"name" minLength:"1" maxLength:"100" doc:"The zone's name, which its orders carry." example:"Centre"`
	PostalCodes       []string `json:"postal_codes,omitempty" maxItems:"2000" maxLength:"20" nullable:"false" doc:"Patterns for the postal codes in the zone, where ? is one character and * any number." example:"E1 ???"`
	Area              *Polygon `json:"area,omitempty" doc:"The zone as a GeoJSON polygon, in place of postal codes."`
	DeliveryFeeMinor  *int64   `json:"delivery_fee_minor,omitempty" minimum:"0" maximum:"999999999999" doc:"The delivery fee in the zone. Absent means the restaurant's." example:"150"`
	MinimumOrderMinor int64    `json:"minimum_order_minor" required:"false" minimum:"0" maximum:"999999999999" doc:"The least that an order's dishes must come to, before any discount." example:"1000"`
}

// Polygon is GeoJSON's.
type Polygon struct {
	Type        string        `json:"type" enum:"Polygon" doc:"The kind of GeoJSON geometry." example:"Polygon"`
	Coordinates [][][]float64 `json:"coordinates" minItems:"1" nullable:"false" doc:"The outline, then any holes. Each is a closed ring of [longitude, latitude]." example:"[[[-0.1,51.5],[0,51.5],[0,51.6],[-0.1,51.5]]]"`
}
