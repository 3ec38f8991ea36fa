package restaurants

import (
	"bytes"
	"encoding/json"
	"fmt"

	"orderflow/flow/api"
	"orderflow/flow/store"
	"orderflow/shop/money"
)

// Menu is the reply for a whole menu.
type Menu struct {
	RestaurantID string    `json:"restaurant_id" example:"res-31"`
	Currency     string    `json:"currency" example:"GBP"`
	Sections     []Section `json:"sections" nullable:"false"`
}

// Section is a heading of a menu, with its dishes in order.
type Section struct {
	Name   string     `json:"name" doc:"Empty for the last one, if it holds dishes that were put one by one." example:"Pizzas"`
	Dishes []MenuDish `json:"dishes" nullable:"false"`
}

// MenuDish is a dish without what its menu says once.
type MenuDish struct {
	Dish
	RestaurantID string `json:"restaurant_id,omitempty" hidden:"true"`
	Currency     string `json:"currency,omitempty" hidden:"true"`
}

// MenuChange is the body of a PUT.
type MenuChange struct {
	Owner
	Sections []SectionChange `json:"sections" maxItems:"200" nullable:"false" doc:"The whole menu, of up to 1,000 dishes. A dish that it leaves out is removed."`
}

// SectionChange is a section in a PUT.
type SectionChange struct {
	Name   string           `json:"name" maxLength:"200" example:"Pizzas"`
	Dishes []MenuDishChange `json:"dishes" maxItems:"1000" nullable:"false"`
}

// MenuDishChange is a whole dish. Of what it leaves out, only available keeps its value.
type MenuDishChange struct {
	DishID api.ID `json:"dish_id" example:"d-5"`
	DishChange
	Owner
}

// Owner is what a GET says of a menu or a dish, and a PUT may only repeat.
type Owner struct {
	RestaurantID string `json:"restaurant_id,omitempty" readOnly:"true"`
	Currency     string `json:"currency,omitempty" readOnly:"true"`
}

func (o Owner) check(at string, r *restaurant) error {
	const readOnly = "is read-only; send %s, or leave it out"
	switch currency, _ := money.Currency(o.Currency); {
	case o.RestaurantID != "" && o.RestaurantID != r.RestaurantID:
		return api.Invalid(at+"restaurant_id", "invalid_request", readOnly, r.RestaurantID)
	case currency != "" && currency != r.Currency:
		return api.Invalid(at+"currency", "invalid_request", readOnly, r.Currency)
	}
	return nil
}

const (
	maxMenuDishes = 1000
	maxMenuBytes  = 1 << 20
	// maxMenuReplyBytes leaves room to spare in the 6 MB of a function's reply.
	maxMenuReplyBytes = 5 << 20
)

// layout is the row that holds a menu's sections and order, so that moving a dish does not change the dish.
// It may name dishes that have since been removed.
type layout struct {
	Sections []sectionLayout `json:"sections"`
}

type sectionLayout struct {
	Name    string   `json:"name"`
	DishIDs []string `json:"dish_ids"`
}

func layoutKey(restaurantID string) store.Key { return restaurantKey(restaurantID).Child("layout") }

// menu puts the dishes in their places, and those that have none in a last section with no name.
func (l layout) menu(r *restaurant, dishes []*Dish) Menu {
	m, unplaced := Menu{r.RestaurantID, r.Currency, []Section{}}, byID(dishes)
	place := func(id string) {
		if d, last := unplaced[id], &m.Sections[len(m.Sections)-1]; d != nil {
			last.Dishes = append(last.Dishes, MenuDish{Dish: *d})
			delete(unplaced, id)
		}
	}
	for _, s := range l.Sections {
		m.Sections = append(m.Sections, Section{s.Name, []MenuDish{}})
		for _, id := range s.DishIDs {
			place(id)
		}
	}
	if len(unplaced) == 0 {
		return m
	}
	if len(m.Sections) == 0 || m.Sections[len(m.Sections)-1].Name != "" {
		m.Sections = append(m.Sections, Section{})
	}
	for _, d := range dishes {
		place(d.DishID)
	}
	return m
}

func byID(dishes []*Dish) map[string]*Dish {
	found := make(map[string]*Dish, len(dishes))
	for _, d := range dishes {
		found[d.DishID] = d
	}
	return found
}

// fitsAReply counts quotes and backslashes twice, since a function's reply holds the body as a JSON string.
func (m Menu) fitsAReply() bool {
	encoded, err := json.Marshal(m)
	return err == nil && len(encoded)+bytes.Count(encoded, []byte(`"`))+bytes.Count(encoded, []byte(`\`)) <= maxMenuReplyBytes
}

// wanted is a valid menu, as it is to be stored.
type wanted struct {
	layout
	dishes []*Dish
	// keepsAvailable holds the dishes whose availability the PUT left out.
	keepsAvailable map[string]bool
}

// check returns what a PUT asks for, given the dishes that are stored, or names the first field at fault.
func (c MenuChange) check(r *restaurant, stored map[string]*Dish) (wanted, error) {
	w, seen := wanted{keepsAvailable: map[string]bool{}}, ids{}
	if err := c.Owner.check("", r); err != nil {
		return w, err
	}
	for i, s := range c.Sections {
		section := sectionLayout{Name: s.Name}
		for j, change := range s.Dishes {
			at, id := fmt.Sprintf("sections[%d].dishes[%d].", i, j), string(change.DishID)
			if err := seen.add(at+"dish_id", change.DishID); err != nil {
				return w, err
			}
			if len(seen) > maxMenuDishes {
				return w, api.Invalid("sections", "too_many", "a menu may have %d dishes", maxMenuDishes)
			}
			if err := change.check(at, r); err != nil {
				return w, err
			}
			blank := r.newDish(id)
			if old := stored[id]; old != nil {
				blank.Available, blank.PriceMinor = old.Available, old.PriceMinor
			}
			d, err := blank.changed(r, at, change.DishChange)
			if err != nil {
				return w, err
			}
			w.dishes, w.keepsAvailable[id], section.DishIDs = append(w.dishes, &d), change.Available == nil, append(section.DishIDs, id)
		}
		w.Sections = append(w.Sections, section)
	}
	if !w.menu(r, w.dishes).fitsAReply() {
		return w, api.Invalid("sections", "too_large", "the menu would not fit a reply, where each <, > and & takes seven bytes")
	}
	return w, nil
}
