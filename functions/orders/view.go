package orders

import (
	"cmp"
	"time"

	"orderflow/events"
	"orderflow/flow/auth"
	"orderflow/shop"
	"orderflow/shop/zones"
)

// Priced is what an order and a quote both show.
type Priced struct {
	Fulfilment       events.Fulfilment `json:"fulfilment" enum:"delivery,pickup"`
	ScheduledFor     time.Time         `json:"scheduled_for,omitzero"`
	Zone             string            `json:"zone,omitempty" doc:"The name of the restaurant's delivery zone."`
	PrepMinutes      int64             `json:"prep_minutes,omitempty" doc:"How long the restaurant usually takes."`
	Items            []shop.Line       `json:"items" nullable:"false"`
	PromoCode        string            `json:"promo_code,omitempty"`
	DiscountMinor    int64             `json:"discount_minor" doc:"Taken off the items. Free delivery shows as a fee of 0."`
	DeliveryFeeMinor int64             `json:"delivery_fee_minor"`
	TipMinor         int64             `json:"tip_minor"`
	PricesIncludeTax bool              `json:"prices_include_tax" doc:"If false, tax_minor comes on top of the items and the fee."`
	TaxMinor         int64             `json:"tax_minor"`
	Taxes            []events.Tax      `json:"taxes" nullable:"false" doc:"By rate, lowest first. With the tip, they add up to the total."`
	TotalMinor       int64             `json:"total_minor" doc:"What is charged."`
	Currency         string            `json:"currency"`
}

func (o *order) priced() Priced {
	bill := o.bill()
	p := Priced{
		Fulfilment: cmp.Or(o.Fulfilment, events.ByDelivery), ScheduledFor: o.ScheduledFor, Zone: o.Zone, PrepMinutes: o.PrepMinutes,
		Items: shop.Lines(o.Items, o.Reserved.Portions()), DiscountMinor: o.DiscountMinor, DeliveryFeeMinor: o.DeliveryFeeMinor, TipMinor: o.TipMinor,
		PricesIncludeTax: !o.TaxAdded, TaxMinor: bill.TaxMinor, Taxes: append([]events.Tax{}, bill.Taxes...), TotalMinor: o.TotalMinor, Currency: o.Currency,
	}
	if o.Promotion != nil {
		p.PromoCode = o.Promotion.Code
	}
	return p
}

func (o *order) showLineNotes(lines []shop.Line) {
	for i := range lines {
		lines[i].Note = o.LineNotes[lines[i].LineID]
	}
}

type orderView struct {
	OrderID         string              `json:"order_id"`
	CustomerID      string              `json:"customer_id"`
	RestaurantID    string              `json:"restaurant_id"`
	Status          status              `json:"status" enum:"AWAITING_PAYMENT,SCHEDULED,AWAITING_RESTAURANT,ACCEPTED,CONFIRMED,OUT_FOR_DELIVERY,DELIVERED,UNDELIVERED,CANCELLED"`
	CancelReason    events.CancelReason `json:"cancel_reason,omitempty"`
	CancelCode      string              `json:"cancel_code,omitempty" doc:"The code with which a check refused the order before payment. The reason is then admin."`
	ChallengeFailed bool                `json:"challenge_failed,omitempty" doc:"The payment failed at 3-D Secure. The reason is then payment_declined."`
	FailReason      events.FailReason   `json:"fail_reason,omitempty" doc:"Why it is UNDELIVERED: customer_absent, wrong_address, damaged or not_collected."`
	PlacedAt        time.Time           `json:"placed_at"`
	CookFrom        time.Time           `json:"cook_from,omitzero" doc:"When a scheduled order takes its stock and goes to the kitchen. Absent means at once."`
	ReadyBy         time.Time           `json:"ready_by,omitzero" doc:"When the kitchen expects the food to be ready."`
	ReadyAt         time.Time           `json:"ready_at,omitzero"`
	Priced
	Name            string          `json:"name,omitempty" doc:"Shown as note is."`
	Note            string          `json:"note,omitempty" doc:"Shown as delivery_address is, and to the kitchen."`
	RefundedMinor   int64           `json:"refunded_minor"`
	CourierID       string          `json:"courier_id,omitempty"`
	DeliveryAddress string          `json:"delivery_address,omitempty" doc:"For the customer, an admin, and the courier while the job is theirs."`
	Phone           string          `json:"phone,omitempty" doc:"Shown as delivery_address is."`
	PostalCode      string          `json:"postal_code,omitempty" doc:"Shown as delivery_address is."`
	Point           *zones.Location `json:"location,omitempty" doc:"Shown as delivery_address is."`
	Erased          bool            `json:"erased,omitempty" doc:"Its personal details have been erased."`
}

func (v orderView) About() string { return v.OrderID }

func (v orderView) Location() string { return "/orders/" + v.OrderID }

func (o *order) carriedBy(caller auth.Identity) bool {
	return shop.IsCourier(caller) && o.CourierID == caller.Subject
}

func (o *order) visibleTo(caller auth.Identity) bool {
	return caller.Reads(o.CustomerID) || shop.Runs(caller, o.RestaurantID) || o.carriedBy(caller)
}

func (o *order) viewFor(caller auth.Identity) orderView {
	view := orderView{
		OrderID: o.ID, CustomerID: o.CustomerID, RestaurantID: o.RestaurantID, Status: o.Status, CancelReason: o.CancelReason, CancelCode: o.CancelCode,
		PlacedAt: o.PlacedAt, ReadyAt: o.ReadyAt, Priced: o.priced(), CourierID: o.CourierID, ChallengeFailed: o.ChallengeFailed,
		FailReason: o.FailReason, CookFrom: o.CookFrom, ReadyBy: o.ReadyBy, RefundedMinor: o.RefundedMinor, Erased: o.Erased,
	}
	seesAll := caller.Reads(o.CustomerID) || (o.carriedBy(caller) && !o.Status.final())
	if seesAll {
		view.DeliveryAddress, view.PostalCode, view.Point, view.Phone = o.DeliveryAddress, o.PostalCode, o.Location, o.Phone
	}
	if seesAll || shop.Runs(caller, o.RestaurantID) {
		view.Name, view.Note = o.Name, o.Note
		o.showLineNotes(view.Items)
	}
	return view
}

type refundView struct {
	RefundID    string            `json:"refund_id"`
	OrderID     string            `json:"order_id"`
	Status      string            `json:"status" enum:"PENDING,REFUNDED,WITHDRAWN" doc:"PENDING until the provider has paid it, and again if it later fails."`
	AmountMinor int64             `json:"amount_minor"`
	Currency    string            `json:"currency"`
	Reason      string            `json:"reason"`
	RequestedBy string            `json:"requested_by,omitempty"`
	RequestedAt time.Time         `json:"requested_at"`
	Lines       []events.Portions `json:"lines,omitempty" doc:"For a refund by lines."`
	Taxes       []events.Tax      `json:"taxes,omitempty" doc:"What it returns at each rate. The rest is tip."`
	Reference   string            `json:"provider_reference,omitempty" doc:"For a refund that was made in the provider's dashboard."`
	events.RefundOutcome
	Resolution
}

func (v refundView) About() string { return v.OrderID }

func (v refundView) Location() string { return "/orders/" + v.OrderID + "/refunds" }

func (r *refund) view() refundView {
	view := refundView{
		RefundID: r.ID, OrderID: r.OrderID, Status: "PENDING", AmountMinor: r.AmountMinor, Currency: r.Currency,
		Reason: r.Reason, RequestedBy: r.RequestedBy, RequestedAt: r.RequestedAt, RefundOutcome: r.Progress.RefundOutcome,
		Lines: r.Shares.Portions(), Taxes: r.Shares.Taxes(), Reference: r.Reference, Resolution: r.resolved(),
	}
	if r.paid() {
		view.Status = "REFUNDED"
	} else if r.Withdrawn {
		view.Status = "WITHDRAWN"
	}
	return view
}
