package events

// OrderErased says that an order's personal details have gone. One that retention erased can be erased again on request.
type OrderErased struct {
	Order
	Requested bool `json:"requested" doc:"True if the customer is being erased, after which the order counts for no points. False if the order passed the age of personalDataDays." example:"true"`
}

// CustomerErased says that each order which a customer placed before asking has been erased. Erase what you hold of them.
type CustomerErased struct {
	CustomerID string `json:"customer_id" minLength:"1" doc:"The ID of the customer who was erased." example:"cus-417"`
	Erasure    int    `json:"erasure" minimum:"1" doc:"How many times this customer has been erased. They may order again afterwards." example:"1"`
}

func (e CustomerErased) Subject() string { return "erasures/" + e.CustomerID }

func (OrderErased) Kind() Kind    { return Kind{Type: "OrderErased", Version: 1} }
func (CustomerErased) Kind() Kind { return Kind{Type: "CustomerErased", Version: 1} }
