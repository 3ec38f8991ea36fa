package orders

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"regexp"
	"sync"
	"time"

	"orderflow/events"
	"orderflow/flow/api"
	"orderflow/flow/store"
	"orderflow/shop"
	"orderflow/shop/money"
	"orderflow/shop/pricing"
	"orderflow/shop/tax"
)

func promotionRoutes() []api.Route {
	const one = "/promotions/{restaurant_id}/{code}"
	return []api.Route{
		api.Handle(api.Op{Route: "PUT " + one, Summary: "Create or change a promotion", Access: shop.Staff}, putPromotion),
		api.Handle(api.Op{Route: "GET " + one, Summary: "Read a promotion", Access: shop.Staff}, getPromotion),
		api.Handle(api.Op{Route: "DELETE " + one, Summary: "Remove a promotion", Access: shop.Staff, Status: http.StatusNoContent}, deletePromotion),
		api.Handle(api.Op{Route: "GET /promotions/{restaurant_id}", Summary: "List a restaurant's promotions, by code", Access: shop.Staff}, listPromotions),
	}
}

// PromotionPath is the input of a route with {restaurant_id} and {code}.
type PromotionPath struct {
	shop.RestaurantPath
	Code string `path:"code" maxLength:"100" doc:"In any letter case." example:"SUMMER10"`
}

func (p PromotionPath) key() store.Key { return promotionKey(string(p.RestaurantID), foldCode(p.Code)) }

type promotionChange struct {
	PercentOff        float64 `json:"percent_off,omitempty" exclusiveMinimum:"0" maximum:"100" doc:"Off the dishes. A promotion has one of this, amount_off_minor and free_delivery." example:"10"`
	AmountOffMinor    int64   `json:"amount_off_minor,omitempty" minimum:"1" maximum:"999999999999" doc:"Off the dishes, and never more than they cost."`
	FreeDelivery      *bool   `json:"free_delivery,omitempty"`
	MinimumOrderMinor *int64  `json:"minimum_order_minor,omitempty" minimum:"0" maximum:"999999999999" doc:"What the dishes must come to, before the discount."`
	StartsAt          *string `json:"starts_at,omitempty" maxLength:"40" nullable:"false" doc:"An instant in RFC 3339, or empty for none."`
	EndsAt            *string `json:"ends_at,omitempty" maxLength:"40" nullable:"false" doc:"The first instant at which it no longer works, or empty for none."`
	MaxUses           int64   `json:"max_uses,omitempty" minimum:"1" doc:"Uses count from when this is first set."`
	OncePerCustomer   *bool   `json:"once_per_customer,omitempty"`
}

type promotionView struct {
	RestaurantID string `json:"restaurant_id"`
	Code         string `json:"code" doc:"In capitals." example:"SUMMER10"`
	pricing.Discount
	MinimumOrderMinor int64     `json:"minimum_order_minor"`
	StartsAt          time.Time `json:"starts_at,omitzero"`
	EndsAt            time.Time `json:"ends_at,omitzero"`
	OncePerCustomer   bool      `json:"once_per_customer"`
	MaxUses           int64     `json:"max_uses,omitempty"`
	Uses              *int64    `json:"uses,omitempty" doc:"The orders that count against max_uses. Absent without one."`
}

func (p *promotion) view() promotionView {
	view := promotionView{
		RestaurantID: p.RestaurantID, Code: p.Code, Discount: p.Discount, MinimumOrderMinor: p.MinimumOrderMinor,
		StartsAt: p.StartsAt, EndsAt: p.EndsAt, OncePerCustomer: p.OncePerCustomer, MaxUses: p.MaxUses,
	}
	if p.MaxUses > 0 {
		view.Uses = new(p.MaxUses - p.UsesLeft)
	}
	return view
}

var codeText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`) })

type putPromotionInput struct {
	PromotionPath
	Body promotionChange
}

func putPromotion(ctx context.Context, tx *store.Tx, in *putPromotionInput) (view promotionView, err error) {
	restaurantID, code := string(in.RestaurantID), foldCode(in.Code)
	if !codeText().MatchString(code) {
		return view, api.Invalid("code", "invalid_request", "expected letters, digits, dots, hyphens or underscores, beginning with a letter or digit")
	}
	if err := tx.Prefetch(ctx, in.key(), restaurantKey(restaurantID)); err != nil {
		return view, err
	}
	// A new restaurant may not have arrived here yet. Pricing then rounds the amount to its currency's step.
	restaurant, err := store.Peek[copied[events.RestaurantUpdated]](ctx, tx, restaurantKey(restaurantID))
	if err != nil {
		return view, err
	}
	if restaurant != nil {
		if err := money.CheckPrice(in.Body.AmountOffMinor, restaurant.State.Currency); err != nil {
			return view, api.Invalid("amount_off_minor", "price_not_chargeable", "%v", err)
		}
	}
	err = store.Update(ctx, tx, in.key(), func(p *promotion) error {
		p.RestaurantID, p.Code, p.Generation = restaurantID, code, cmp.Or(p.Generation, rand.Text())
		err := cmp.Or(p.changeDiscount(in.Body), p.changeLimits(in.Body))
		view = p.view()
		return err
	})
	return view, err
}

// changeDiscount replaces the discount if the change gives one, of any kind.
func (p *promotion) changeDiscount(c promotionChange) error {
	const onlyOne = "expected one of percent_off, amount_off_minor and free_delivery"
	given := pricing.Discount{PercentOff: c.PercentOff, AmountOffMinor: c.AmountOffMinor, FreeDelivery: c.FreeDelivery != nil && *c.FreeDelivery}
	switch _, err := tax.FromPercent(c.PercentOff); {
	case err != nil:
		return api.Invalid("percent_off", "invalid_request", "%v", err)
	case given.PercentOff > 0 && given.AmountOffMinor > 0:
		return api.Invalid("amount_off_minor", "invalid_request", onlyOne)
	case given.FreeDelivery && (given.PercentOff > 0 || given.AmountOffMinor > 0):
		return api.Invalid("free_delivery", "invalid_request", onlyOne)
	case given != pricing.Discount{}:
		p.Discount = given
	case p.Discount == given, p.FreeDelivery && c.FreeDelivery != nil:
		return api.Invalid("percent_off", "invalid_request", onlyOne)
	}
	return nil
}

func (p *promotion) changeLimits(c promotionChange) error {
	p.MinimumOrderMinor = *cmp.Or(c.MinimumOrderMinor, &p.MinimumOrderMinor)
	p.OncePerCustomer = *cmp.Or(c.OncePerCustomer, &p.OncePerCustomer)
	if c.MaxUses > 0 {
		p.MaxUses, p.UsesLeft = c.MaxUses, p.UsesLeft+c.MaxUses-p.MaxUses
	}
	err := cmp.Or(changeTime(&p.StartsAt, c.StartsAt, "starts_at"), changeTime(&p.EndsAt, c.EndsAt, "ends_at"))
	if err == nil && !p.EndsAt.IsZero() && !p.EndsAt.After(p.StartsAt) {
		err = api.Invalid("ends_at", "invalid_request", "must be after starts_at")
	}
	return err
}

func changeTime(stored *time.Time, typed *string, field string) error {
	if typed == nil {
		return nil
	}
	at, err := time.Parse(time.RFC3339, *typed)
	if err != nil && *typed != "" {
		return api.Invalid(field, "invalid_request", "expected an instant with its offset, such as 2027-06-01T18:00:00+02:00")
	}
	*stored = at.UTC()
	return nil
}

func getPromotion(ctx context.Context, tx *store.Tx, in *PromotionPath) (promotionView, error) {
	p, err := store.Get[promotion](ctx, tx, in.key())
	if p == nil {
		return promotionView{}, cmp.Or[error](err, api.NotFound("promotion"))
	}
	return p.view(), nil
}

func deletePromotion(ctx context.Context, tx *store.Tx, in *PromotionPath) (struct{}, error) {
	p, err := store.Get[promotion](ctx, tx, in.key())
	if p != nil {
		tx.Delete(in.key())
	}
	return struct{}{}, err
}

type promotionsInput struct {
	shop.RestaurantPath
	api.Paging
}

func listPromotions(ctx context.Context, tx *store.Tx, in *promotionsInput) (store.Page[promotionView], error) {
	return api.List(ctx, tx.Table(), store.Children(promotionsKey(string(in.RestaurantID)), promotionKind), in.Paging,
		func(p *promotion) (promotionView, bool) { return p.view(), true })
}
