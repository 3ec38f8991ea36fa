package faultproxy

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"orderflow/internal/runtime/layout"
)

// LaggingIndexes answers a query on an index as the index stood a while ago, as DynamoDB may and no emulator will.
// It learns of rows from the calls that put or delete them, so all writes must pass through its Forward.
type LaggingIndexes struct {
	Lag time.Duration

	mu            sync.Mutex
	rows          map[Row]attributes // those that are in an index
	changes       []change           // within the lag, oldest first
	missed, stale int
}

// attributes are a row's keys, in the table and in its indexes.
type attributes map[string]text

type text struct{ S string }

type change struct {
	at  time.Time
	row Row
	was attributes
}

// Counts says how many new entries the queries have missed, and how many they were shown that had gone.
func (l *LaggingIndexes) Counts() (missed, stale int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.missed, l.stale
}

// Forward wraps what a fault forwards with, so that it sees each call that takes effect.
func (l *LaggingIndexes) Forward(forward func(Call) *Reply) func(Call) *Reply {
	return func(call Call) *Reply {
		reply := forward(call)
		switch {
		case reply == nil || reply.Status != http.StatusOK:
		case call.writes() || call.Action == "DeleteItem":
			l.note(call)
		case call.Action == "Query":
			return l.rewind(call, reply)
		}
		return reply
	}
}

func (l *LaggingIndexes) note(call Call) {
	type write struct {
		TableName string
		Item, Key attributes
	}
	var body struct {
		write
		TransactItems []struct{ Put, Delete write }
	}
	_ = json.Unmarshal(call.Body, &body) // the database has taken it
	writes := []write{body.write}
	for _, action := range body.TransactItems {
		writes = append(writes, action.Put, action.Delete)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range writes {
		if w.Item != nil {
			l.put(w.Item.row(w.TableName), w.Item.indexed())
		} else if w.Key != nil {
			l.put(w.Key.row(w.TableName), nil)
		}
	}
}

func (l *LaggingIndexes) put(row Row, now attributes) {
	was := l.rows[row]
	if was == nil && now == nil {
		return
	}
	if l.rows == nil {
		l.rows = map[Row]attributes{}
	}
	l.rows[row], l.changes = now, append(l.recent(), change{time.Now(), row, was})
}

func (l *LaggingIndexes) recent() []change {
	for len(l.changes) > 0 && time.Since(l.changes[0].at) > l.Lag {
		l.changes = l.changes[1:]
	}
	return l.changes
}

func (a attributes) row(table string) Row {
	return Row{Table: table, PK: a[layout.AttrPK].S, SK: a[layout.AttrSK].S}
}

// indexed returns an item's keys, or nil if it is in no index.
func (a attributes) indexed() (keys attributes) {
	for name := range a {
		if index, isKey := strings.CutSuffix(name, "_pk"); isKey && strings.HasPrefix(index, "_") {
			if keys == nil {
				keys = attributes{layout.AttrPK: a[layout.AttrPK], layout.AttrSK: a[layout.AttrSK]}
			}
			pk, sk := layout.IndexKeys(index[1:])
			keys[pk], keys[sk] = a[pk], a[sk]
		}
	}
	return keys
}

func (l *LaggingIndexes) rewind(call Call, reply *Reply) *Reply {
	var q indexQuery
	var page struct {
		Items            []attributes
		Count            int
		LastEvaluatedKey attributes `json:",omitempty"`
	}
	if json.Unmarshal(call.Body, &q) != nil || q.IndexName == "" || !keyCondition.MatchString(q.KeyConditionExpression) {
		return reply
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	then := map[Row]attributes{}
	for _, c := range slices.Backward(l.recent()) {
		if c.row.Table == q.TableName {
			then[c.row] = q.entry(c.was)
		}
	}
	if len(then) == 0 || json.Unmarshal(reply.Body, &page) != nil {
		return reply
	}
	page.Items = slices.DeleteFunc(page.Items, func(entry attributes) bool {
		row := entry.row(q.TableName)
		was, changed := then[row]
		if changed && (was == nil || q.compare(was, entry) != 0) {
			l.missed++
			return true
		}
		delete(then, row)
		return false
	})
	for row, was := range then {
		onPage := was != nil && (page.LastEvaluatedKey == nil || q.compare(was, page.LastEvaluatedKey) <= 0)
		if now := q.entry(l.rows[row]); onPage && (now == nil || q.compare(was, now) != 0) {
			page.Items = append(page.Items, was)
			l.stale++
		}
	}
	slices.SortFunc(page.Items, q.compare)
	page.Count = len(page.Items)
	return jsonReply(http.StatusOK, page)
}

// indexQuery is a query as the store writes it.
type indexQuery struct {
	TableName, IndexName, KeyConditionExpression string
	ExpressionAttributeValues, ExclusiveStartKey attributes
	ScanIndexForward                             bool
}

var keyCondition = regexp.MustCompile(`^\S+ = (\S+)(?: AND \S+ (?:BETWEEN (\S+) AND (\S+)|>= (\S+)|<= (\S+)))?$`)

// entry returns what the index holds for a row, or nil if the query does not select it.
func (q indexQuery) entry(row attributes) attributes {
	pk, sk := layout.IndexKeys(q.IndexName)
	if row == nil {
		return nil
	}
	operands := keyCondition.FindStringSubmatch(q.KeyConditionExpression)
	value := func(placeholder string) string { return q.ExpressionAttributeValues[placeholder].S }
	from, to := value(operands[2]+operands[4]), value(operands[3]+operands[5])
	if row[pk].S != value(operands[1]) || row[sk].S < from || to != "" && row[sk].S > to ||
		q.ExclusiveStartKey != nil && q.compare(row, q.ExclusiveStartKey) <= 0 {
		return nil
	}
	return attributes{layout.AttrPK: row[layout.AttrPK], layout.AttrSK: row[layout.AttrSK], pk: row[pk], sk: row[sk]}
}

// compare ranks the entries of a partition as the query returns them.
func (q indexQuery) compare(a, b attributes) int {
	if !q.ScanIndexForward {
		a, b = b, a
	}
	_, sk := layout.IndexKeys(q.IndexName)
	by := func(name string) int { return strings.Compare(a[name].S, b[name].S) }
	return cmp.Or(by(sk), by(layout.AttrPK), by(layout.AttrSK))
}
