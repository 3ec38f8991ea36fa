package console

import (
	"context"
	"net/url"
	"time"

	"orderflow/internal/dev/human"
	"orderflow/internal/ops/audit"
	"orderflow/internal/ops/checks"
	"orderflow/internal/ops/dlq"
	"orderflow/internal/ops/ledger"
	"orderflow/internal/ops/retry"
)

const findingsShown = 100

var (
	auditWindows = []Choice[time.Duration]{{"", "The last day, or since the last proof", 0}, {"1h", "The last hour", time.Hour}, {"7d", "The last week", 7 * 24 * time.Hour}}
	auditGraces  = []Choice[time.Duration]{{"", "Its retries have run out", ledger.DefaultGrace}, {"1m", "A minute", time.Minute}, {"0s", "No time at all", 0}}
)

type auditPage struct {
	audit.Report
	Windows, Graces []Choice[time.Duration]
	Window, Grace   Choice[time.Duration]
	// Changes has the edits and standing discards of each correlation ID, which are what most often unbalance the books.
	Changes map[string][]dlq.Record
	Typed   url.Values
}

func auditAsked(r Request) auditPage {
	return auditPage{Windows: auditWindows, Graces: auditGraces, Window: Choose(auditWindows, r.Field("since")), Grace: Choose(auditGraces, r.Field("grace"))}
}

func (p *auditPage) run(ctx context.Context, l *ledger.Ledger, options audit.Options) (err error) {
	options.Grace, options.Limit = p.Grace.Value, findingsShown
	if p.Window.Value > 0 {
		options.Since = l.Now().Add(-p.Window.Value)
	}
	p.Report, err = audit.Run(ctx, l, options)
	return err
}

func auditReport(ctx context.Context, r Request) (Reply, error) {
	page := auditAsked(r)
	err := page.run(ctx, r.ledger, audit.Options{})
	if len(page.Unseen) > 0 && r.console.isLocal() {
		if _, down := r.console.Connect(ctx); down != nil { // which says more than a list of all that could not be seen
			return Reply{}, down
		}
	}
	page.Typed, page.Changes = r.Typed, map[string][]dlq.Record{}
	if len(page.Mismatched) > 0 {
		records, _ := dlq.Records(ctx, r.ledger, recordsShown) // they are only leads, and the audit says what it could not read
		for _, record := range records {
			if record.Stands || record.Action == dlq.Edited {
				page.Changes[record.CorrelationID] = append(page.Changes[record.CorrelationID], record)
			}
		}
	}
	return Reply{Title: "Audit", Template: "audit.html", Data: page}, err
}

func repair(ctx context.Context, r Request) (Reply, error) {
	page := auditAsked(r)
	err := page.run(ctx, r.ledger, audit.Options{Repair: true})
	told := UnderWay("Sent %s again. Each shows as missing until its subscriber has handled it.", human.Counted(page.Repaired, "event"))
	if page.Repaired == 0 {
		told = Succeeded("Nothing was left to send again.")
	}
	if len(page.Unseen) > 0 {
		told = Refused("%s It could not reach %s: %s.", told.Text, page.Unseen[0].What, page.Unseen[0].Error)
	}
	return Reply{Notice: told}, err
}

// acknowledge accepts the very values that the page showed.
func acknowledge(ctx context.Context, r Request) (Reply, error) {
	choice := checks.Choice{ID: r.PostFormValue("id"), Digest: r.PostFormValue("digest"), By: r.Operator, Why: r.PostFormValue("why")}
	if choice.Digest == "" {
		return Reply{}, ledger.Misuse("no mismatch was chosen")
	}
	told := Succeeded("The mismatch is acknowledged. If a value changes, it is a finding again.")
	if _, err := checks.Acknowledge(ctx, r.ledger, choice); err != nil {
		told = Refused("Nothing was acknowledged: %s.", err)
	}
	return Reply{Notice: told}, nil
}

func retryStuck(ctx context.Context, r Request) (Reply, error) {
	id := r.PostFormValue("id")
	if id == "" {
		return Reply{}, ledger.Misuse("no %s was chosen", r.console.noun())
	}
	result := retry.Run(ctx, r.ledger, id)[0]
	named := human.Capital(r.console.noun()) + " " + result.CorrelationID
	told := Succeeded("%s: %s started, %d resumed.", named, human.Counted(len(result.Started), "workflow"), len(result.Resumed))
	if result.Error != "" {
		told = Refused("%s was not retried: %s.", named, result.Error)
	}
	return Reply{Notice: told}, nil
}
