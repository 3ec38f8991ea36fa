package events

// CustomerFlagged says that a customer's recent orders broke a fraud rule. It blocks nothing.
type CustomerFlagged struct {
	CustomerID string   `json:"customer_id" minLength:"1" doc:"The ID of the customer who was flagged." example:"cus-200"`
	Rule       string   `json:"rule" minLength:"1" doc:"The rule that was broken: order_burst or decline_burst. More values may come." example:"order_burst"`
	OrderIDs   []string `json:"order_ids" minItems:"1" doc:"The orders that broke the rule, as far as they had been seen." example:"ord-3wd6nyb2xk7cq4mzt5hvr2gsea,ord-7cm4vxr2hq5zk3dwb6tny2fjpa,ord-5k2qzt7vhm3xw4bnc6ydr2fjae"`
}

func (e CustomerFlagged) Subject() string { return "customers/" + e.CustomerID }

func (CustomerFlagged) Kind() Kind { return Kind{Type: "CustomerFlagged", Version: 1} }
