package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/runtime/message"
)

const (
	entriesPerGroup = 10
	recordsShown    = 20 // of each service
)

// group is the entries of one service that failed in the same way.
type group struct {
	dlq.Group
	Service string
	Entries []*dlq.Entry // the oldest few
	More    int
	IDs     string
}

func groupsOf(contents dlq.Contents) []group {
	byCause := contents.ByCause()
	groups := make([]group, len(contents.Groups))
	for i, g := range contents.Groups {
		entries := byCause[g.Error]
		shown := min(len(entries), entriesPerGroup)
		groups[i] = group{g, contents.Service, entries[:shown], len(entries) - shown, idsOf(entries...)}
	}
	return groups
}

// idsOf is the value of a form's field. An action names its entries, so it touches nothing that was parked since.
func idsOf(entries ...*dlq.Entry) string {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	text, _ := json.Marshal(ids) // strings always encode
	return string(text)
}

func letterAddress(service, id string) string {
	return "/dead-letters/" + url.PathEscape(service) + "/message?id=" + url.QueryEscape(id)
}

type lettersPage struct {
	Sent     []dlq.Fate
	UnderWay bool
	Groups   []group
	Unseen   int
	Records  []dlq.Record
}

// noteReturns finds what has come back with no word on its marker, as after a crash.
func (p *lettersPage) noteReturns(contents dlq.Contents) {
	for i, fate := range p.Sent {
		if fate.UnderWay() && fate.Service == contents.Service && slices.ContainsFunc(contents.Items, func(e *dlq.Entry) bool { return e.ID == fate.ID }) {
			p.Sent[i].State = ledger.Parked
		}
	}
}

// deadLetters reads the markers of what was redriven before the DLQs, so a message that is between the two is in one of the lists.
// Only the markers are live: reading a DLQ hides its messages from other readers for a moment.
func deadLetters(ctx context.Context, r Request) (Reply, error) {
	var page lettersPage
	var err error
	if page.Sent, err = r.console.sent.follow(ctx, r.ledger); err != nil {
		return Reply{}, err
	}
	if !r.refreshing() {
		all, err := dlq.LookAll(ctx, r.ledger)
		if err != nil {
			return Reply{}, err
		}
		for _, contents := range all {
			page.Groups, page.Unseen = append(page.Groups, groupsOf(contents)...), page.Unseen+contents.Unseen+contents.Elsewhere
			page.noteReturns(contents)
		}
		if page.Records, err = dlq.Records(ctx, r.ledger, recordsShown); err != nil {
			return Reply{}, err
		}
	}
	reply := Reply{Title: "Dead letters", Template: "deadletters.html", Data: &page}
	if page.UnderWay = slices.ContainsFunc(page.Sent, dlq.Fate.UnderWay); page.UnderWay {
		reply.Refresh = r.Pace()
	}
	return reply, nil
}

type letterPage struct {
	*dlq.Entry
	Service, IDs, First, Draft string
	History                    []*dlq.Change
}

func deadLetter(ctx context.Context, r Request) (Reply, error) {
	queue, err := dlq.Of(r.ledger, r.PathValue("service"))
	if err != nil {
		return Reply{}, err
	}
	id := r.Field("id")
	if err := CheckIDs(id); err != nil || id == "" {
		return Reply{}, cmp.Or(err, errNoneChosen)
	}
	contents, err := queue.Look(ctx, dlq.Selection{IDs: []string{id}})
	if gone, is := errors.AsType[dlq.NotParkedError](err); is && gone.Unseen == 0 {
		return formerLetter(ctx, r, queue, id)
	} else if err != nil {
		return Reply{}, err
	}
	entry := contents.Items[0]
	page := letterPage{
		Entry: entry, Service: contents.Service, IDs: idsOf(entry),
		First: cmp.Or(entry.Original, entry.Body), Draft: cmp.Or(r.Typed.Get("envelope"), string(entry.Envelope())),
	}
	page.History, err = queue.History(ctx, entry.ID)
	return Reply{Title: "Dead letter", Template: "deadletter.html", Data: page}, err
}

// formerLetter tells what became of a message that is no longer parked.
func formerLetter(ctx context.Context, r Request, queue dlq.Queue, id string) (Reply, error) {
	history, err := queue.History(ctx, id)
	if err != nil {
		return Reply{}, err
	}
	page := struct {
		Service, ID, Type, CorrelationID, First string
		State                                   string // of its marker, if it has one
		History                                 []*dlq.Change
	}{Service: queue.Service.Name, ID: id, History: history}
	reply := Reply{Title: "No longer parked", Template: "formerletter.html", Data: &page, Status: http.StatusNotFound}
	if len(history) > 0 {
		envelope, _ := message.Open(history[0].Original) // it may be unreadable
		page.Type, page.CorrelationID, page.First = envelope.Type, envelope.CorrelationID, history[0].Original
	}
	markers, err := r.ledger.Markers(ctx, queue.Service, []string{id})
	if err == nil && markers[0] != nil {
		page.State, reply.Status = string(markers[0].State), http.StatusOK
	}
	return reply, err
}
