package console

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"orderflow/internal/dev/human"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
)

// redrivePatience is how long an answer waits for the subscriber.
const redrivePatience = 10 * time.Second

var errNoneChosen = ledger.Misuse("no message was chosen")

// chosen refuses a form that names nothing, which to the DLQ would mean everything.
func chosen(r Request) (dlq.Queue, dlq.Action, error) {
	action := dlq.Action{By: r.Operator, Selection: dlq.Selection{Listed: true}}
	if json.Unmarshal([]byte(r.PostFormValue("ids")), &action.IDs) != nil || len(action.IDs) == 0 {
		return dlq.Queue{}, action, errNoneChosen
	}
	queue, err := dlq.Of(r.ledger, r.PathValue("service"))
	return queue, action, err
}

func editDeadLetter(ctx context.Context, r Request) (Reply, error) {
	queue, action, err := chosen(r)
	if err != nil {
		return Reply{}, err
	}
	report, err := queue.Edit(ctx, action, func([]byte) ([]byte, error) { return []byte(r.PostFormValue("envelope")), nil })
	if report.Count(dlq.Refused) > 0 {
		return Reply{Notice: Refused("The edit was not saved. %s", refusals(report))}, err
	}
	return Reply{Notice: Succeeded("The edit is saved. The message stays parked until you redrive it.")}, err
}

func redrive(ctx context.Context, r Request) (Reply, error) {
	queue, action, err := chosen(r)
	if err != nil {
		return Reply{}, err
	}
	if !r.PostForm.Has("envelope") {
		report, err := queue.Redrive(ctx, action)
		return r.outcome(ctx, report, err)
	}
	report, err := queue.RedriveAs(ctx, action, []byte(r.PostFormValue("envelope")))
	if report.Count(dlq.Refused) > 0 && len(report.Sent()) == 0 {
		return Reply{Notice: Refused("Nothing was saved or sent. %s", refusals(report))}, err
	}
	return r.outcome(ctx, report, err)
}

func discard(ctx context.Context, r Request) (Reply, error) {
	queue, action, err := chosen(r)
	if err != nil {
		return Reply{}, err
	}
	if r.Confirmed {
		report, err := queue.Discard(ctx, action)
		return r.outcome(ctx, report, err)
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
	report, err := queue.Undiscard(ctx, dlq.Action{By: r.Operator, Selection: dlq.Selection{IDs: []string{r.PostFormValue("id")}}})
	return r.outcome(ctx, report, err)
}

// outcome waits a while for what was sent, and tells what became of each message, also before an error.
func (r Request) outcome(ctx context.Context, report dlq.Report, stopped error) (Reply, error) {
	if stopped != nil && len(report.Items) == 0 {
		return Reply{}, stopped
	}
	sent := report.Sent()
	r.console.sent.add(sent)
	_ = dlq.Await(ctx, r.ledger, sent, redrivePatience) // what cannot be read is told as under way
	r.console.sent.add(sent)
	told := noticeOf(report, sent)
	if stopped != nil {
		told = Refused("%s Then it stopped: %v.", told.Text, stopped)
	}
	return Reply{Location: "/dead-letters", Notice: told}, nil
}

func noticeOf(report dlq.Report, sent []dlq.Fate) *Notice {
	states, cause := map[ledger.State]int{}, ""
	for _, fate := range sent {
		if states[fate.State]++; fate.State == ledger.Parked {
			cause = fmt.Sprintf("After %s: %s", human.Counted(fate.Attempts, "attempt"), fate.Error)
		}
	}
	var said []string
	for _, part := range []struct {
		count     int
		one, many string
	}{
		{states[ledger.Done], "took effect", "took effect"},
		{states[ledger.Parked], "came back", "came back"},
		{states[ledger.Pending], "is still under way", "are still under way"},
		{report.Count(dlq.Discarded) + states[ledger.Discarded], "was discarded", "were discarded"},
		{report.Count(dlq.Cleared), "was settled already, and is cleared away", "were settled already, and are cleared away"},
		{report.Count(dlq.Gone), "was no longer parked", "were no longer parked"},
		{report.Count(dlq.Refused), "was refused", "were refused"},
	} {
		if part.count == 1 {
			said = append(said, "1 message "+part.one+".")
		} else if part.count > 1 {
			said = append(said, human.Counted(part.count, "message")+" "+part.many+".")
		}
	}
	text := strings.Join(strings.Fields(fmt.Sprintf("At %s, %s %s %s", report.Service, strings.Join(said, " "), refusals(report), cause)), " ")
	return &Notice{Text: text, Failed: states[ledger.Parked]+report.Count(dlq.Refused) > 0, underWay: states[ledger.Pending] > 0}
}

func refusals(report dlq.Report) string {
	var reasons []string
	for _, result := range report.Items {
		if result.Reason != "" && !slices.Contains(reasons, sentence(result.Reason)) {
			reasons = append(reasons, sentence(result.Reason))
		}
	}
	return strings.Join(reasons, " ")
}
