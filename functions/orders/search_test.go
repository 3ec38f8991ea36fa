package orders_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/e2e/recording"
	"orderflow/flow/auth"
	"orderflow/flow/servicetest"
	"orderflow/flow/store"
	"orderflow/shop"
	"orderflow/shop/shoptest"
)

func (s *fixture) placeAs(email, phone string) string {
	caller := auth.Identity{Subject: uuid.NewString(), Email: email}
	return s.Request(caller, "POST /orders", checkout(object{"phone": phone}), "Idempotency-Key", "k").Expect(http.StatusCreated).JSON()["order_id"].(string)
}

// found pages through an admin's search, one order at a time.
func (s *fixture) found(query string) (ids []string) {
	for cursor, more := "", true; more; more = cursor != "" {
		page := s.page(admin, query+"&limit=1&cursor="+cursor)
		ids, cursor = append(ids, idsOf(page)...), page.NextCursor
	}
	return ids
}

func TestSupportFindsACallersOrdersAndNobodyElses(t *testing.T) {
	s, now := newShop(t), time.Date(2027, 1, 7, 23, 59, 59, 999e6, time.UTC)
	s.Advance(0)
	s.SetClock(func() time.Time { return now })
	first := s.placeAs("Zoé+Food@Example.com", "+44 20 7946 0000")
	now = now.Add(time.Millisecond)
	second := s.placeAs("zoé+food@example.com", "(020) 7946-0000")
	now = now.Add(24 * time.Hour)
	other := s.placeAs("zoe@example.com", "0121 946 0000")
	s.Request(admin, "POST /orders/"+first+"/cancel", nil).Expect(http.StatusOK)

	const byEmail, byPhone = "email=ZO%C3%89%2Bfood@example.COM", "phone=02079460000"
	both := []string{second, first}
	for query, want := range map[string][]string{
		byEmail: both, "email=zoe%CC%81+food@example.com": both, "email=" + url.QueryEscape("Zoe <zoe@example.com>"): {other}, "email=oe@example.com": nil,
		byPhone: both, "phone=%2B44+20+7946+0000": both, "phone=+442079460000": both, "phone=%2B441219460000": {other}, "phone=9460000": nil,
		byEmail + "&" + byPhone: both, byEmail + "&phone=01219460000": nil,
		byPhone + "&status=cancelled": {first}, byEmail + "&restaurant_id=res-1": both, byEmail + "&restaurant_id=res-2": nil, byPhone + "&customer_id=cus-9": nil,
		byPhone + "&to=2027-01-07": {first}, byEmail + "&from=2027-01-08": {second},
		"from=2027-01-08&to=2027-01-08": {second}, "from=2027-01-08&restaurant_id=res-1": {other, second}, "to=2027-01-08T01:00+01:00": both,
	} {
		assert.Equal(t, want, s.found(query), query)
	}
	for want, search := range map[string]shop.Search{
		second: {Email: "zoé+food@example.com", From: "2027-01-08"}, first: {Phone: "+442079460000", OrderID: first}, other: {From: "9 Jan 2027"},
	} {
		var page store.Page[object]
		search.Limit = 10
		require.Empty(t, s.Step(shop.StepFind, search, &page))
		require.Equal(t, []string{want}, idsOf(page))
		assert.NotContains(t, page.Items[0], "phone")
	}
}

func TestOnlyAnAdminSearchesByAddressOrNumber(t *testing.T) {
	s := newShop(t)
	s.Advance(0)
	id := s.place()
	for _, query := range []string{"email=ada@example.com", "phone=02079460000", "phone=02079460000&restaurant_id=res-1"} {
		s.Request(servicetest.Nobody, "GET /orders?"+query, nil).Problem(http.StatusUnauthorized)
		for _, caller := range []auth.Identity{customer, shoptest.Customer("cus-2"), kitchen, shoptest.Kitchen("res-2"), courier} {
			s.Request(caller, "GET /orders?"+query, nil).Problem(http.StatusForbidden)
		}
	}
	assert.Equal(t, []string{id}, idsOf(s.page(customer, "from=2020-01-01")))
	assert.Empty(t, s.page(shoptest.Customer("cus-2"), "from=2020-01-01").Items)
}

func TestWhatIsSearchedForIsInNoLogErrorCursorOrKey(t *testing.T) {
	var seen bytes.Buffer
	usual := slog.Default()
	slog.SetDefault(slog.New(slog.NewJSONHandler(&seen, &slog.HandlerOptions{Level: slog.LevelDebug})))
	t.Cleanup(func() {
		slog.SetDefault(usual)
		log.SetOutput(os.Stderr) // which SetDefault had taken over
	})
	s := newShop(t)
	s.Advance(0)
	for range 2 {
		s.placeAs("lovelace@example.com", "020 7946 0123")
	}
	for _, query := range []string{"email=lovelace@example.com", "phone=02079460123"} {
		cursor, err := base64.RawURLEncoding.DecodeString(s.page(admin, query+"&limit=1").NextCursor)
		require.NoError(t, err)
		require.NotEmpty(t, cursor)
		seen.Write(cursor)
		seen.WriteString(s.Request(customer, "GET /orders?"+query, nil).Problem(http.StatusForbidden).Detail)
		for _, mistake := range []string{"&cursor=AAAA", "&from=soon", "&" + query, strings.Repeat("1", 400)} {
			seen.WriteString(s.Request(admin, "GET /orders?"+query+mistake, nil).Expect(http.StatusUnprocessableEntity).Body)
		}
	}
	seen.WriteString(s.Request(admin, "GET /orders?email=lovelace", nil).Expect(http.StatusUnprocessableEntity).Body)
	var answer shop.Refusal
	require.Empty(t, s.Step(shop.StepFind, shop.Search{Email: "lovelace", Phone: "02079460123"}, &answer))
	require.NotNil(t, answer.Refused)
	seen.WriteString(answer.Refused.Detail)
	for _, row := range s.Rows() {
		fmt.Fprint(&seen, row["pk"], row["sk"])
	}
	require.Contains(t, seen.String(), `"route":"GET /orders"`)
	assert.NotRegexp(t, `lovelace|946 ?0123`, seen.String())
}

func TestOrdersOfTheFirstReleaseAreFoundOnceTheMigrationEndsAndNoSearchIsAnsweredBefore(t *testing.T) {
	old, err := recording.Read("../../e2e/testdata/format-1", func(text string) string { return text })
	require.NoError(t, err)
	s, byEmail := newShop(t), map[string][]string{}
	for _, row := range old.Rows["orders"] {
		key := store.Split(row.Text("pk"))
		if key[0] == "contact" {
			byEmail[row.Text("email")] = append(byEmail[row.Text("email")], key[1])
		}
		if key[0] == "contact" || key[0] == "order" {
			s.Load(row)
		}
	}
	fresh := s.place()
	assert.Equal(t, "migration_unfinished", s.Request(admin, "GET /orders?phone=02079460000", nil).Problem(http.StatusServiceUnavailable).Code)

	s.Advance(0)
	require.NotEmpty(t, byEmail)
	for email, ids := range byEmail {
		assert.ElementsMatch(t, ids, s.found("email="+url.QueryEscape(strings.ToUpper(email))), email)
	}
	byPhone := s.found("phone=02079460000")
	assert.Len(t, byPhone, 2)
	assert.Contains(t, byPhone, fresh)
	before := s.State()
	s.MigrateAgain()
	assert.Equal(t, before, s.State())
}
