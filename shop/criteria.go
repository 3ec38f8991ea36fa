package shop

import (
	"regexp"
	"strings"
	"sync"

	"orderflow/flow/api"
	"orderflow/shop/period"
	"orderflow/shop/phone"
)

// Criteria is what a person typed into a Search, once it has been read.
type Criteria struct {
	Email  string
	Phone  *phone.Number
	Placed period.Period
}

// mailAddress also finds one as it is copied from a mail program: Ada <ada@example.com>, or mailto:ada@example.com.
var mailAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[^<>]*<)?(?i:mailto:)?([^<>@]+@[^<>@\s]+)>?$`) })

// Criteria reads a search. Its refusals never repeat what was typed, since they may be logged.
func (s Search) Criteria() (c Criteria, err error) {
	if s.Email != "" {
		found := mailAddress().FindStringSubmatch(strings.TrimSpace(s.Email))
		if found == nil {
			return c, api.Invalid("email", "invalid_request", "expected one whole mail address")
		}
		c.Email = found[1]
	}
	if s.Phone != "" {
		number, ok := phone.Parse(s.Phone)
		if !ok {
			return c, api.Invalid("phone", "invalid_request", "expected a whole number with its area code, of %d digits or more", phone.MinDigits)
		}
		c.Phone = &number
	}
	c.Placed, err = period.OfInstants(s.From, s.To)
	return c, err
}
