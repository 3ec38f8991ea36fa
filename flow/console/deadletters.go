package console

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"orderflow/internal/dev/human"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
)

const entriesPerGroup = 10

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

// deadLetters is not live: reading a DLQ hides its messages from other readers for a moment.
func deadLetters(ctx context.Context, r Request) (Reply, error) {
	all, err := dlq.LookAll(ctx, r.ledger)
	var page struct {
		Groups   []group
		Unseen   int
		Discards []dlq.Discard
	}
	if err == nil {
		page.Discards, err = dlq.Discards(ctx, r.ledger, entriesPerGroup)
	}
	for _, contents := range all {
		page.Groups, page.Unseen = append(page.Groups, groupsOf(contents)...), page.Unseen+contents.Unseen+contents.Elsewhere
	}
	return Reply{Title: "Dead letters", Template: "deadletters.html", Data: page}, err
}

type letterPage struct {
	*dlq.Entry
	Service, IDs, Draft string
	History             []*dlq.Change
}

func deadLetter(ctx context.Context, r Request) (Reply, error) {
	queue, err := dlq.Of(r.ledger, r.PathValue("service"))
	if err != nil {
		return Reply{}, err
	}
	contents, err := queue.Look(ctx, dlq.Selection{IDs: []string{r.Field("id")}})
	if err != nil {
		return Reply{}, err
	}
	entry := contents.Items[0]
	page := letterPage{Entry: entry, Service: contents.Service, IDs: idsOf(entry), Draft: r.PostFormValue("envelope")}
	if page.Draft == "" {
		page.Draft = indented(entry.Envelope())
	}
	page.History, err = queue.History(ctx, entry.ID)
	return Reply{Title: "Dead letter", Template: "deadletter.html", Data: page}, err
}

func editDeadLetter(ctx context.Context, r Request) (Reply, error) {
	queue, action, err := chosen(r)
	if err != nil {
		return Reply{}, err
	}
	draft := []byte(r.PostFormValue("envelope"))
	report, err := queue.Edit(ctx, action, func([]byte) ([]byte, error) { return draft, nil })
	if err != nil {
		return Reply{}, err
	}
	if report.Count(dlq.Refused) > 0 {
		page, err := deadLetter(ctx, r) // with the draft as it was typed
		page.Status, page.Notice = http.StatusUnprocessableEntity, Refused("The edit was not saved: %s.", refusals(report))
		return page, err
	}
	return Reply{
		Location: "/dead-letters/" + report.Service + "/message?id=" + url.QueryEscape(action.IDs[0]),
		Notice:   Succeeded("The edit is saved. The message stays parked until you redrive it."),
	}, nil
}

func redrive(ctx context.Context, r Request) (Reply, error) {
	queue, action, err := chosen(r)
	if err != nil {
		return Reply{}, err
	}
	return outcome(queue.Redrive(ctx, action))
}

func discard(ctx context.Context, r Request) (Reply, error) {
	queue, action, err := chosen(r)
	if err != nil {
		return Reply{}, err
	}
	if r.Confirmed {
		return outcome(queue.Discard(ctx, action))
	}
	contents, err := queue.Look(ctx, action.Selection)
	q := Question{
		Title: "Discard " + human.Counted(contents.Count, "message") + " of " + contents.Service + "?",
		Text:  "No copy, repair or replay will take effect there, unless the discard is taken back. The history keeps the original, and that you discarded it.",
		Yes:   "Yes, discard", No: "No, go back", Danger: true,
	}
	for _, g := range contents.Groups {
		q.Details = append(q.Details, fmt.Sprintf("%d × %s", g.Count, g.Error))
	}
	return Ask(q), err
}

func undiscard(ctx context.Context, r Request) (Reply, error) {
	queue, err := dlq.Of(r.ledger, r.PathValue("service"))
	if err != nil {
		return Reply{}, err
	}
	return outcome(queue.Undiscard(ctx, dlq.Action{By: r.Operator, Selection: dlq.Selection{IDs: []string{r.PostFormValue("id")}}}))
}

// chosen refuses a form that names nothing, which to the DLQ would mean everything.
func chosen(r Request) (dlq.Queue, dlq.Action, error) {
	action := dlq.Action{By: r.Operator}
	if json.Unmarshal([]byte(r.PostFormValue("ids")), &action.IDs) != nil || len(action.IDs) == 0 {
		return dlq.Queue{}, action, ledger.Misuse("no message was chosen")
	}
	queue, err := dlq.Of(r.ledger, r.PathValue("service"))
	return queue, action, err
}

// outcome also tells what was done before an error.
func outcome(report dlq.Report, err error) (Reply, error) {
	if err != nil && len(report.Items) == 0 {
		return Reply{}, err
	}
	var said []string
	for _, did := range []dlq.Outcome{dlq.Redriven, dlq.Discarded, dlq.Undiscarded, dlq.Cleared, dlq.Refused} {
		if n := report.Count(did); n > 0 {
			said = append(said, human.Counted(n, "message")+" "+string(did))
		}
	}
	told := Succeeded("DLQ of %s: %s.", report.Service, strings.Join(said, ", "))
	if report.Count(dlq.Refused) > 0 {
		told = Refused("%s %s", told.Text, sentence(refusals(report)))
	}
	if err != nil {
		told = Refused("%s Then it stopped: %v.", told.Text, err)
	}
	return Reply{Location: "/dead-letters", Notice: told}, nil
}

func refusals(report dlq.Report) string {
	var reasons []string
	for _, result := range report.Items {
		if result.Reason != "" && !slices.Contains(reasons, result.Reason) {
			reasons = append(reasons, result.Reason)
		}
	}
	return strings.Join(reasons, "; ")
}
