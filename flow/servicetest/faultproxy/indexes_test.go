package faultproxy_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"orderflow/flow/servicetest/faultproxy"
)

// entry is a row in the partition "top" of the index "shelf". Its ID is also its sort key.
func entry(id string) string {
	return fmt.Sprintf(`{"pk": {"S": %q}, "sk": {"S": "book"}, "_shelf_pk": {"S": "top"}, "_shelf_sk": {"S": %[1]q}}`, id)
}

func TestALaggingIndexMissesNewEntriesAndShowsThoseThatHaveGone(t *testing.T) {
	var indexes faultproxy.LaggingIndexes
	write := func(action, item string) {
		body := fmt.Appendf(nil, `{"TransactItems": [{%q: {"TableName": "t", %s}}]}`, action, item)
		indexes.Forward(accept)(faultproxy.Call{Service: "dynamodb", Action: "TransactWriteItems", Body: body})
	}
	query := func(from string, now ...string) (ids []string) {
		body := fmt.Appendf(nil, `{"TableName": "t", "IndexName": "shelf", "ScanIndexForward": true,
			"KeyConditionExpression": "#p = :p AND #s >= :s", "ExpressionAttributeValues": {":p": {"S": "top"}, ":s": {"S": %q}}}`, from)
		reply := indexes.Forward(func(faultproxy.Call) *faultproxy.Reply {
			return &faultproxy.Reply{Status: http.StatusOK, Body: []byte(`{"Items": [` + strings.Join(now, ",") + `]}`)}
		})(faultproxy.Call{Service: "dynamodb", Action: "Query", Body: body})
		var page struct {
			Items []struct{ PK struct{ S string } }
		}
		require.NoError(t, json.Unmarshal(reply.Body, &page))
		for _, item := range page.Items {
			ids = append(ids, item.PK.S)
		}
		return ids
	}
	indexes.Lag = -time.Second
	for _, id := range []string{"a", "b", "c"} {
		write("Put", `"Item": `+entry(id))
	}
	assert.Equal(t, []string{"a", "b", "c"}, query("a", entry("a"), entry("b"), entry("c")))

	indexes.Lag = time.Hour
	write("Delete", `"Key": {"pk": {"S": "a"}, "sk": {"S": "book"}}`)
	write("Put", `"Item": {"pk": {"S": "b"}, "sk": {"S": "book"}}`)
	write("Put", `"Item": `+entry("c"))
	write("Put", `"Item": `+entry("d"))
	assert.Equal(t, []string{"a", "b", "c"}, query("a", entry("c"), entry("d")))
	missed, stale := indexes.Counts()
	assert.Equal(t, []int{1, 2}, []int{missed, stale})
	assert.Equal(t, []string{"b", "c"}, query("b", entry("c"), entry("d")))

	indexes.Lag = -time.Second
	assert.Equal(t, []string{"c", "d"}, query("a", entry("c"), entry("d")))
}
