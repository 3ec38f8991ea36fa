package main

import (
	"encoding/json"
	"net/http"
	"strings"

	"orderflow/flow/store"
	"orderflow/internal/runtime/layout"
)

// item is a row as DynamoDB's API writes it.
type item map[string]attribute

type attribute struct {
	S    *string     `json:",omitempty"`
	N    *string     `json:",omitempty"`
	BOOL *bool       `json:",omitempty"`
	NULL *bool       `json:",omitempty"`
	M    item        `json:",omitzero"`
	L    []attribute `json:",omitzero"`
}

// size follows the rules by which DynamoDB bills.
func (it item) size() (bytes int) {
	for name, value := range it {
		bytes += len(name) + value.size()
	}
	return bytes
}

func (a attribute) size() int {
	switch {
	case a.S != nil:
		return len(*a.S)
	case a.N != nil:
		return (len(*a.N)+1)/2 + 1
	case a.BOOL != nil || a.NULL != nil:
		return 1
	}
	bytes := 3 + len(a.M) + a.M.size() + len(a.L)
	for _, element := range a.L {
		bytes += element.size()
	}
	return bytes
}

func (it item) text(name string) string {
	if s := it[name].S; s != nil {
		return *s
	}
	return ""
}

func (it item) key() store.Key {
	return store.Key{PK: it.text(layout.AttrPK), SK: it.text(layout.AttrSK)}
}

func (it item) isEvent() bool {
	return strings.HasPrefix(it.text(layout.AttrPK), layout.Prefix(layout.EventKind))
}

// write is one action of a call. Item is set for a put, and else Key.
type write struct {
	TableName string
	Item, Key item
	deletes   bool
}

func (w write) key() store.Key {
	if w.Item != nil {
		return w.Item.key()
	}
	return w.Key.key()
}

// transacted lists the actions of a transaction's request.
func transacted(request []byte) (all []write) {
	for _, action := range decode[struct{ TransactItems []map[string]json.RawMessage }](request).TransactItems {
		for kind, only := range action {
			w := decode[write](only)
			w.deletes = kind == "Delete"
			all = append(all, w)
		}
	}
	return all
}

func (e exchange) succeeded() bool { return e.reply != nil && e.reply.Status == http.StatusOK }

func (e exchange) writes() (all []write) {
	switch e.Action {
	case "PutItem", "UpdateItem", "DeleteItem":
		all = append(all, decode[write](e.Body))
	case "TransactWriteItems":
		all = transacted(e.Body)
	}
	return all
}
