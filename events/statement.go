package events

import "time"

// Takings is what some orders brought a restaurant, in one currency.
type Takings struct {
	SalesMinor        int64 `json:"sales_minor" doc:"What the dishes of confirmed orders sold for, after discounts and with their tax." example:"2300"`
	RefundsMinor      int64 `json:"refunds_minor" doc:"What was refunded for dishes, where the restaurant bears the loss." example:"0"`
	DeliveryFeesMinor int64 `json:"delivery_fees_minor" doc:"The delivery fees of those sales, with their tax. They are not payable to the restaurant." example:"150"`
	TipsMinor         int64 `json:"tips_minor" doc:"The tips of those sales. They are not payable to the restaurant." example:"0"`
}

// Statement says what a restaurant is owed for a period, in one currency.
type Statement struct {
	RestaurantID string    `json:"restaurant_id" minLength:"1" doc:"The restaurant's ID." example:"res-31"`
	Number       int64     `json:"number" minimum:"1" doc:"The statement's number. Each restaurant's count from 1, without gaps." example:"1"`
	OpenedAt     time.Time `json:"opened_at" doc:"When its first sale or refund was entered." example:"2027-01-08T18:43:16Z"`
	ClosedAt     time.Time `json:"closed_at" doc:"When the statement was closed." example:"2027-01-11T00:00:00Z"`
	Takings
	CommissionMinor int64  `json:"commission_minor" doc:"The commission on sales less refunds, each at the rate of its sale. It may be negative." example:"230"`
	PayableMinor    int64  `json:"payable_minor" doc:"What the restaurant is owed: sales less refunds less commission. It may be negative." example:"2070"`
	Currency        string `json:"currency" pattern:"^[A-Z]{3}$" doc:"The ISO 4217 code of the currency of every amount." example:"GBP"`
	OrderCount      int64  `json:"order_count" minimum:"0" doc:"How many orders have a sale or a refund in it." example:"1"`
}

// StatementIssued says that a restaurant's statement is closed, and will never change. No money has moved.
type StatementIssued struct {
	Statement
}

func (e StatementIssued) Subject() string { return "settlements/" + e.RestaurantID }
func (StatementIssued) Kind() Kind        { return Kind{Type: "StatementIssued", Version: 1} }
