package events

// Payment names an order's payment and its full amount.
type Payment struct {
	OrderRef
	CustomerID  string `json:"customer_id" minLength:"1" doc:"The ID of the customer who placed the order." example:"cus-200"`
	AmountMinor int64  `json:"amount_minor" minimum:"0" doc:"The amount of the whole payment, which is the order's total. It is never a refund's amount." example:"2450"`
	Currency    string `json:"currency" pattern:"^[A-Z]{3}$" doc:"The ISO 4217 code of the currency of every amount." example:"GBP"`
}

func (p Payment) Subject() string { return "payments/" + p.OrderID }

// PaymentAuthorised says that the amount is held on the customer's card.
type PaymentAuthorised struct {
	Payment
}

// PaymentDeclined says that the card was refused.
type PaymentDeclined struct {
	Payment
}

// PaymentChallengeEnded says that a payment which waited for 3-D Secure is now authorised or declined.
type PaymentChallengeEnded struct {
	Payment
	Authorised bool `json:"authorised" doc:"True if the amount is now held on the card, and false if the payment was declined." example:"true"`
}

// PaymentCaptured says that the held amount was taken.
type PaymentCaptured struct {
	Payment
}

// PaymentVoided says that a hold was released with nothing taken.
type PaymentVoided struct {
	Payment
}

func (PaymentAuthorised) Kind() Kind     { return Kind{Type: "PaymentAuthorised", Version: 1} }
func (PaymentDeclined) Kind() Kind       { return Kind{Type: "PaymentDeclined", Version: 1} }
func (PaymentChallengeEnded) Kind() Kind { return Kind{Type: "PaymentChallengeEnded", Version: 1} }
func (PaymentCaptured) Kind() Kind       { return Kind{Type: "PaymentCaptured", Version: 1} }
func (PaymentVoided) Kind() Kind         { return Kind{Type: "PaymentVoided", Version: 1} }
