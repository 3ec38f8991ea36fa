package events

// Dish is the whole state of one dish. The highest sequence wins, across all dish events.
type Dish struct {
	RestaurantID string        `json:"restaurant_id" minLength:"1" doc:"The restaurant's ID." example:"res-31"`
	DishID       string        `json:"dish_id" minLength:"1" doc:"The dish's ID, which is unique within its restaurant." example:"d-5"`
	Name         string        `json:"name" doc:"The dish's name on the menu." example:"Margherita"`
	PriceMinor   int64         `json:"price_minor" minimum:"0" doc:"The price of one portion, without options." example:"1150"`
	Currency     string        `json:"currency" pattern:"^[A-Z]{3}$" doc:"The ISO 4217 code of the currency of every amount." example:"GBP"`
	Available    bool          `json:"available" doc:"Whether the restaurant offers it now. Stock is counted apart, so it can still be sold out." example:"true"`
	Description  string        `json:"description,omitempty" doc:"What the menu says about the dish." example:"Tomato, mozzarella and basil."`
	ImageURL     string        `json:"image_url,omitempty" doc:"The address of a picture of the dish." example:"https://example.com/margherita.jpg"`
	TaxClass     string        `json:"tax_class,omitempty" doc:"The dish's tax class, a key of the restaurant's tax_rates. Absent means that it is taxed at tax_rate_bps." example:"food"`
	Allergens    *[]string     `json:"allergens,omitempty" doc:"The allergens in it. Absent means not stated, and an empty list means none." example:"gluten,milk"`
	OptionGroups []OptionGroup `json:"option_groups,omitempty" doc:"The choices that come with the dish, such as its size."`
}

// OptionGroup is a choice that comes with a dish. Min and Max count quantities.
type OptionGroup struct {
	ID      string   `json:"id" minLength:"1" doc:"The group's ID within its dish." example:"extras"`
	Name    string   `json:"name" doc:"The group's name on the menu." example:"Extras"`
	Min     int64    `json:"min" minimum:"0" doc:"The fewest options that a customer must choose. Two of the same option count as two." example:"0"`
	Max     int64    `json:"max" minimum:"0" doc:"The most options that a customer may choose. Two of the same option count as two." example:"3"`
	Options []Option `json:"options" doc:"What there is to choose from."`
}

// Option is one thing to choose. Its ID is unique within its dish.
type Option struct {
	ID         string    `json:"id" minLength:"1" doc:"The option's ID, which is unique within its dish." example:"cheese"`
	Name       string    `json:"name" doc:"The option's name on the menu." example:"Cheese"`
	PriceMinor int64     `json:"price_minor" minimum:"0" doc:"What each one adds to the dish's price." example:"100"`
	Allergens  *[]string `json:"allergens,omitempty" doc:"The allergens in it. Absent means not stated, and an empty list means none." example:"milk"`
	Available  bool      `json:"available" doc:"Whether it can be chosen now." example:"true"`
}

func (d Dish) Subject() string { return "restaurants/" + d.RestaurantID + "/dishes/" + d.DishID }

// DishUpdated says that a dish is new, or changed while its price stayed.
type DishUpdated struct {
	Dish
}

// DishPriceChanged says that a dish has a new price, whatever else changed with it.
type DishPriceChanged struct {
	Dish
	PreviousPriceMinor int64 `json:"previous_price_minor" minimum:"0" doc:"The price before this change." example:"1100"`
}

// DishRemoved says that a dish has left the menu. A dish event with a higher sequence brings it back.
type DishRemoved struct {
	RestaurantID string `json:"restaurant_id" minLength:"1" doc:"The restaurant's ID." example:"res-31"`
	DishID       string `json:"dish_id" minLength:"1" doc:"The dish's ID, which is unique within its restaurant." example:"d-5"`
}

func (e DishRemoved) Subject() string {
	return Dish{RestaurantID: e.RestaurantID, DishID: e.DishID}.Subject()
}

func (DishRemoved) Kind() Kind      { return Kind{Type: "DishRemoved", Version: 1} }
func (DishUpdated) Kind() Kind      { return Kind{Type: "DishUpdated", Version: 1} }
func (DishPriceChanged) Kind() Kind { return Kind{Type: "DishPriceChanged", Version: 1} }
