package servicetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/internal/runtime/private"
)

// Admin and Nobody are callers; the second sends no token.
var (
	Admin  = auth.Identity{Subject: "adm-1", Groups: []string{auth.RoleAdmin}}
	Nobody = auth.Identity{}
)

// User is a caller who is signed in, with any roles.
func User(subject string, roles ...string) auth.Identity {
	return auth.Identity{Subject: subject, Groups: roles}
}

// Reply is a route's answer.
type Reply struct {
	Status  int
	Headers map[string]string
	Body    string
	t       testing.TB
}

// For is for the library alone.
func (r Reply) For(_ private.Key, t testing.TB) Reply {
	r.t = t
	return r
}

// String is the status and the body.
func (r Reply) String() string { return fmt.Sprint(r.Status, " ", r.Body) }

// Request calls a route, such as "GET /bookings?limit=1", as the gateway would. A body that is not a
// string is sent as JSON, and headers come as pairs of name and value.
func (h *Harness) Request(caller auth.Identity, route string, body any, headers ...string) Reply {
	method, target, _ := strings.Cut(route, " ")
	path, rawQuery, _ := strings.Cut(target, "?")
	query, err := url.ParseQuery(rawQuery)
	assert.NoError(h.t, err)
	header := map[string][]string{}
	event := events.APIGatewayProxyRequest{HTTPMethod: method, Path: path, Body: h.text(body)}
	if caller.Subject != "" {
		token, err := h.signer.Sign(caller, time.Hour)
		assert.NoError(h.t, err)
		header["Authorization"] = []string{"Bearer " + token}
	}
	for pair := range slices.Chunk(headers, 2) {
		header[pair[0]] = append(header[pair[0]], pair[1])
	}
	event.MultiValueHeaders, event.Headers = header, lastValues(header)
	event.MultiValueQueryStringParameters, event.QueryStringParameters = query, lastValues(query)
	var reply events.APIGatewayProxyResponse
	_ = h.persist(func() error { // the last reply says what went wrong
		if reply = h.gateway(h.t.Context(), event); method == http.MethodGet || header[keyHeader] != nil {
			return unanswered(reply.StatusCode)
		}
		return nil
	})
	return Reply{reply.StatusCode, reply.Headers, reply.Body, h.t}
}

func lastValues(lists map[string][]string) map[string]string {
	last := map[string]string{}
	for name, values := range lists {
		last[name] = values[len(values)-1]
	}
	return last
}

// Expect ends the test unless the reply has a status.
func (r Reply) Expect(status int) Reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, r.Body)
	return r
}

// Decode reads the reply's JSON into a value.
func (r Reply) Decode(into any) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(r.Body), into), r.Body)
}

// JSON is the reply's object.
func (r Reply) JSON() (object map[string]any) {
	r.t.Helper()
	r.Decode(&object)
	return object
}

// Problem ends the test unless the reply is a problem with a status.
func (r Reply) Problem(status int) (p api.Problem) {
	r.t.Helper()
	r.Expect(status).Decode(&p)
	require.Equal(r.t, "application/problem+json", r.Headers["Content-Type"])
	return p
}

// text is a string as it is, nothing for nil, and JSON for anything else.
func (h *Harness) text(value any) string {
	if text, isText := value.(string); isText || value == nil {
		return text
	}
	return string(h.encode(value))
}

func (h *Harness) encode(value any) []byte {
	encoded, err := json.Marshal(value)
	assert.NoError(h.t, err)
	return encoded
}
