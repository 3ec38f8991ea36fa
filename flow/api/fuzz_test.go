package api

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/require"

	"orderflow/flow/store"
)

// A body is refused with a 400, or becomes a value that needs no more tidying.
func FuzzTidy(f *testing.F) {
	for _, body := range []string{
		"{\" Qty \": 2.0, \"note\": null}", `{"a":1,"A":2}`, `[[[{"ſ":" x "}]]]`, `{"a":1e400}`, `{"a":`, `{"a":1]`, `{} {}`, `"\ud800"`, `]`,
	} {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		tidied, err := tidy(body)
		if err != nil {
			var refusal *Problem
			require.ErrorAs(t, err, &refusal)
			require.Contains(t, []int{http.StatusBadRequest, http.StatusUnprocessableEntity}, refusal.Status)
			return
		}
		encoded, err := json.Marshal(tidied)
		require.NoError(t, err)
		again, err := tidy(encoded)
		require.NoError(t, err)
		require.Equal(t, tidied, again)
	})
}

// A request either reaches its handler within the declared bounds, or gets a 4xx problem: never a redirect or a 5xx.
func FuzzGateway(f *testing.F) {
	type line struct {
		Qty  int64  `json:"qty" minimum:"1" maximum:"9"`
		Note string `json:"note,omitempty" maxLength:"5"`
	}
	type input struct {
		OrderID ID `path:"order_id"`
		Paging
		Body line
	}
	type seen struct {
		ID    ID
		Limit int
		Line  line
	}
	route := HandleEffect(Op{Route: "PUT /orders/{order_id}", Access: Public}, func(_ context.Context, _ *store.Table, in *input) (seen, error) {
		return seen{in.OrderID, in.Limit, in.Body}, nil
	})
	serve := inside{}.Gateway([]Route{route}, nil, nil)
	logger := slog.Default()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	f.Cleanup(func() { slog.SetDefault(logger) })

	for _, path := range []string{"/orders/o-1", "/orders/o-1/", "//orders/../x", "/orders/a%2Fb", "/orders/%zz", "/orders/%2e%2e/é", "/orders/a b%2F%2F", "*"} {
		f.Add("PUT", path, "5", `{"qty":2}`, false)
	}
	f.Add("GET", "/orders/o-1", "", "", false)
	f.Add("CONNECT", "", "", "", false)
	f.Add("PUT", "/orders/o-1", "0", `{"qty":1,"QTY":99}`, false)
	f.Add("PUT", "/orders/o-1", " ", "null", false)
	f.Add("PUT", "/orders/o-1", "", "eyJxdHkiOjJ9", true)
	f.Fuzz(func(t *testing.T, method, path, limit, body string, base64 bool) {
		reply := serve(t.Context(), events.APIGatewayProxyRequest{
			HTTPMethod: method, Path: path, QueryStringParameters: map[string]string{"limit": limit}, Body: body, IsBase64Encoded: base64,
		})
		if reply.StatusCode != http.StatusOK {
			require.Equal(t, 4, reply.StatusCode/100, "%d %s", reply.StatusCode, reply.Body)
			var refusal Problem
			require.NoError(t, json.Unmarshal([]byte(reply.Body), &refusal))
			require.Equal(t, reply.StatusCode, refusal.Status)
			require.NotEmpty(t, refusal.Code)
			return
		}
		var got seen
		require.NoError(t, json.Unmarshal([]byte(reply.Body), &got))
		require.Regexp(t, ID("").Schema(nil).Pattern, string(got.ID))
		require.True(t, got.Limit >= 1 && got.Limit <= 1000 && got.Line.Qty >= 1 && got.Line.Qty <= 9 && len([]rune(got.Line.Note)) <= 5, reply.Body)
	})
}
