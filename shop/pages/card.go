package pages

import (
	"fmt"
	"path"
	"strings"

	"orderflow/events"
	"orderflow/flow/console"
	"orderflow/shop"
	"orderflow/shop/client"
	"orderflow/shop/desk"
	"orderflow/shop/money"
)

// standing is where some money stands: in a word or two, and then in sentences.
type standing struct {
	Brief string
	Tone  console.Tone
	Text  string
}

// Card says whether the customer's card was held, charged or refunded.
func (d described) Card() standing {
	p, cancelled := d.Payment, d.Status == client.Cancelled
	switch {
	case d.PaymentUnread:
		return standing{"Not known", console.Bad, "The payments service did not answer, so the card cannot be seen just now."}
	case p == nil && !cancelled:
		return standing{"Not charged", console.Waiting, "The card has not been tried yet."}
	case p != nil && p.CapturedMinor > 0:
		return d.charged()
	case p == nil, p.Status == "VOIDED" && p.ProviderReference == "":
		return standing{"Not charged", console.Over, "The card was never tried, so nothing was held or charged."}
	case p.Status == "DECLINED":
		return standing{"Not charged", console.Over, "Nothing was held or charged."}
	case p.Status == "VOIDED":
		return standing{"Not charged", console.Over, "Nothing was charged. Any hold has been released, which the bank may take some days to show."}
	case p.Status == "AUTHORISED" && cancelled:
		return standing{"Held", console.Waiting, money.Format(p.AmountMinor, p.Currency) + " is held on the card, and is being released."}
	case p.Status == "AUTHORISED":
		return standing{"Held", console.Active, money.Format(p.AmountMinor, p.Currency) + " is held on the card. It is charged once the restaurant has accepted."}
	case p.Status == "REQUIRES_ACTION" && !cancelled:
		return standing{"Not charged", console.Waiting, "Nothing is held yet. The bank waits for the customer to pass 3-D Secure."}
	}
	return standing{"Not charged", console.Waiting, "Nothing has been charged. The bank has not answered yet."}
}

func (d described) charged() standing {
	var paid, elsewhere, underWay, stuck int64
	for _, r := range d.Refunds {
		switch {
		case r.Stuck:
			stuck += r.AmountMinor
		case r.Status == "PENDING":
			underWay += r.AmountMinor
		case r.AtProvider == events.RefundSettled:
			elsewhere += r.AmountMinor
		case r.Status == "REFUNDED":
			paid += r.AmountMinor
		}
	}
	var sentences []string
	say := func(minor int64, what string) {
		if minor > 0 {
			sentences = append(sentences, money.Format(minor, d.Currency)+" "+what)
		}
	}
	say(d.Payment.CapturedMinor, "was charged to the card.")
	say(paid, "has been refunded to it.")
	say(elsewhere, "was paid back some other way.")
	say(underWay, "is being refunded.")
	say(stuck, "is still owed, and has not reached the card.")
	for _, dispute := range d.Payment.Disputes {
		switch dispute.Status {
		case events.DisputeOpen:
			say(dispute.AmountMinor, "is disputed, and the bank has taken it back until it decides.")
		case events.DisputeLost:
			say(dispute.AmountMinor, "went back to the customer, who won a dispute.")
		}
	}
	text := strings.Join(sentences, " ")
	switch returned := paid + elsewhere; {
	case stuck > 0:
		return standing{"Refund stuck", console.Bad, text}
	case underWay > 0:
		return standing{"Refund under way", console.Waiting, text}
	case returned >= d.Payment.CapturedMinor:
		return standing{"Refunded", console.Over, text}
	case returned > 0:
		return standing{"Partly refunded", console.Good, text}
	}
	return standing{"Charged", console.Good, text}
}

// refundStanding quotes the provider's code, which its own support will ask for.
func refundStanding(r desk.Refund) standing {
	switch {
	case r.Status == "WITHDRAWN":
		return standing{"Withdrawn", console.Over, "It was not owed, and nothing was paid."}
	case r.AtProvider == events.RefundSettled:
		return standing{"Paid another way", console.Good, ""}
	case r.Status == "REFUNDED":
		return standing{"Refunded", console.Good, ""}
	case r.Stuck && r.FailureReason != "":
		return standing{"Stuck", console.Bad, fmt.Sprintf("The provider could not pay it (%s).", r.FailureReason)}
	case r.Stuck:
		return standing{"Stuck", console.Bad, "Its workflow stopped before it was paid."}
	case r.PendingReason != "":
		return standing{"Under way", console.Waiting, fmt.Sprintf("The provider has taken it, and not paid it yet (%s).", r.PendingReason)}
	}
	return standing{"Under way", console.Waiting, ""}
}

// who names an operator, by the last part of their ARN, or else the subject of a token.
func who(recorded string) string {
	if name, is := strings.CutPrefix(recorded, shop.OperatorPrefix); is {
		return path.Base(name)
	}
	return recorded + " (through the API)"
}
