package main

import (
	"bytes"
	"math"
	"strings"

	"orderflow/internal/runtime/layout"
)

// meter counts a call's capacity units by DynamoDB's rules. A write that fails is billed too.
func (u *usage) meter(call exchange, share float64) {
	service := call.service()
	if u.kindWrites[service] == nil {
		u.kindWrites[service] = map[string]float64{}
	}
	u.reads[service] += share * readUnits(call) * consistency(call)
	factor := 1.0
	if call.Action == "TransactWriteItems" {
		factor = 2
	}
	for _, w := range call.writes() {
		at := row{w.TableName, w.Key.key()}
		if w.Item != nil {
			at.Key = w.Item.key()
		}
		old := u.rows[at]
		used := share * factor * units(max(billed(old), billed(w.Item)), 1024)
		kind, _, _ := strings.Cut(at.SK, layout.Separator)
		u.tableWrites[service] += used
		u.kindWrites[service][kind] += used
		if factor == 1 {
			u.plainWrites += used
		}
		if (w.Item != nil || w.deletes) && call.succeeded() {
			u.indexWrites[service] += share * indexWrites(old, w.Item)
			if u.rows[at] = w.Item; w.deletes {
				delete(u.rows, at)
			}
		}
	}
}

func units(size, unit int) float64 { return max(math.Ceil(float64(size)/float64(unit)), 1) }

// billed is a row's size with a task token as long as AWS's.
func billed(it item) int {
	if token := it["wait"].M.text("token"); token != "" {
		return it.size() - len(token) + len(taskToken)
	}
	return it.size()
}

// consistency is a half for a read that asks for none.
func consistency(call exchange) float64 {
	if bytes.Contains(call.Body, []byte(`"ConsistentRead":false`)) {
		return 0.5
	}
	return 1
}

// readUnits prices a read as consistent, and an absent row as one unit.
func readUnits(call exchange) (total float64) {
	switch call.Action {
	case "GetItem":
		return units(billed(decode[write](call.reply.Body).Item), 4096)
	case "BatchGetItem":
		for table, asked := range decode[struct {
			RequestItems map[string]struct{ Keys []item }
		}](call.Body).RequestItems {
			total += float64(len(asked.Keys))
			for _, it := range decode[struct{ Responses map[string][]item }](call.reply.Body).Responses[table] {
				total += units(billed(it), 4096) - 1
			}
		}
	case "TransactGetItems":
		return 2 * float64(len(decode[struct{ TransactItems []struct{} }](call.Body).TransactItems))
	case "Query":
		return units(len(call.reply.Body), 4096)
	}
	return total
}

// entries returns a row's keys in each index that lists it.
func entries(it item) map[string]string {
	all := map[string]string{}
	for name := range it {
		if index, isKey := strings.CutSuffix(strings.TrimPrefix(name, "_"), "_pk"); isKey {
			_, sort := layout.IndexKeys(index)
			all[index] = it.text(name) + it.text(sort)
		}
	}
	return all
}

// indexWrites counts each entry that goes or comes. The indexes hold keys only, so no other change touches them.
func indexWrites(old, now item) (writes float64) {
	for _, pair := range [][2]map[string]string{{entries(old), entries(now)}, {entries(now), entries(old)}} {
		for index, keys := range pair[0] {
			if pair[1][index] != keys {
				writes++
			}
		}
	}
	return writes
}

// stored adds DynamoDB's overhead, and the row's index entries.
func stored(it item) int {
	const overhead = 100
	size := billed(it) + overhead
	for _, keys := range entries(it) {
		size += len(it.key().PK+it.key().SK+keys) + overhead
	}
	return size
}
