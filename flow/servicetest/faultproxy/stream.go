package faultproxy

import (
	"encoding/json"
	"net/http"
)

// RepeatRecords answers GetRecords with the place that it was asked from, so that its reader gets the same records again.
// Lambda does the same when it loses its checkpoint.
func RepeatRecords(call Call, forward func(Call) *Reply) *Reply {
	var request struct{ ShardIterator string }
	var page struct{ Records json.RawMessage }
	reply := forward(call)
	if reply == nil || reply.Status != http.StatusOK || json.Unmarshal(call.Body, &request) != nil || json.Unmarshal(reply.Body, &page) != nil {
		return reply
	}
	return jsonReply(http.StatusOK, map[string]any{"Records": page.Records, "NextShardIterator": request.ShardIterator})
}
