package dlq

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"orderflow/internal/runtime/consumer"
	"orderflow/internal/runtime/message"
)

// Entry is one message in a DLQ. Copies of an event share its ID, and are acted on together.
type Entry struct {
	ID            string    `json:"id"` // the event's
	Type          string    `json:"type"`
	CorrelationID string    `json:"correlation_id,omitempty"`
	Error         string    `json:"error"`
	Attempts      int       `json:"attempts"` // over all its redrives
	Time          time.Time `json:"time"`     // when it was parked; when it was first sent, if its queue gave up on it
	Body          string    `json:"body"`
	// Edit is the envelope that will be handled in place of the one in Body.
	Edit json.RawMessage `json:"edit,omitempty"`
	// Original is the message as it was first parked, if Body is an edit that came back. Only a look by ID finds it.
	Original string `json:"original,omitempty"`
	// Settled says that another copy has taken effect, or was discarded. A redrive only clears this one away.
	Settled bool `json:"settled,omitempty"`

	message types.Message
}

// unexplained is the error of a message that its queue moved, and that left no word on its marker.
const unexplained = "the queue gave up on it: the function crashed, timed out or was throttled"

func read(received types.Message) *Entry {
	attribute := func(name string) string { return aws.ToString(received.MessageAttributes[name].StringValue) }
	entry := &Entry{Body: aws.ToString(received.Body), Error: attribute(message.AttrError), message: received}
	entry.identify(entry.Body)
	entry.Attempts, _ = strconv.Atoi(attribute(message.AttrAttempts))
	if code := attribute("ERROR_CODE"); code != "" {
		entry.Error = "EventBridge could not deliver it: " + code + ": " + attribute("ERROR_MESSAGE")
		retries, _ := strconv.Atoi(attribute("RETRY_ATTEMPTS"))
		entry.Attempts = retries + 1
	}
	sent, _ := strconv.ParseInt(received.Attributes[string(types.MessageSystemAttributeNameSentTimestamp)], 10, 64)
	entry.Time = time.UnixMilli(sent).UTC()
	return entry
}

func (e *Entry) identify(body string) {
	envelope, _ := message.Open(body) // Error says what is wrong with it
	e.ID, e.Type, e.CorrelationID = envelope.ID, envelope.Type, envelope.CorrelationID
}

// learn adds what the event's marker knows. It may be nil.
func (e *Entry) learn(marker *consumer.Marker) {
	if marker != nil {
		e.Error, e.Attempts, e.Settled = cmp.Or(e.Error, marker.Error), marker.EarlierAttempts+cmp.Or(e.Attempts, marker.Attempts), marker.Settled()
		if marker.Edit != "" {
			e.Edit = json.RawMessage(marker.Edit)
			e.identify(e.outgoing())
		}
	}
	e.Error = cmp.Or(e.Error, unexplained)
}

// outgoing is the body that a redrive sends.
func (e *Entry) outgoing() string {
	if e.Edit != nil {
		return message.Body(e.Edit)
	}
	return e.Body
}

// Group is the entries that failed in the same way.
type Group struct {
	Error string   `json:"error"` // with * for the IDs that differ from one entry to the next
	Count int      `json:"count"`
	Types []string `json:"types"`
}

// An ID is a long word with a digit in it, or a prefix and a run of letters that is longer than any word.
var (
	longWord      = regexp.MustCompile(`[\w-]{12,}`)
	lettersOnlyID = regexp.MustCompile(`^[a-z]+-[a-z]{24,}$`)
)

// Cause is the entry's error without its IDs, as its Group shows it.
func (e *Entry) Cause() string {
	return longWord.ReplaceAllStringFunc(e.Error, func(word string) string {
		if strings.ContainsAny(word, "0123456789") || lettersOnlyID.MatchString(word) {
			return "*"
		}
		return word
	})
}

// Groups sorts entries by their cause, the commonest first.
func Groups(entries []*Entry) []Group {
	groups, places := []Group{}, map[string]int{}
	for _, entry := range entries {
		cause := entry.Cause()
		if _, known := places[cause]; !known {
			places[cause], groups = len(groups), append(groups, Group{Error: cause, Types: []string{}})
		}
		group := &groups[places[cause]]
		if group.Count++; entry.Type != "" && !slices.Contains(group.Types, entry.Type) {
			group.Types = append(group.Types, entry.Type)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Error, b.Error)) })
	return groups
}

// Selection chooses entries. Each field that is set narrows it, so the zero value chooses all.
type Selection struct {
	IDs   []string
	Type  string
	Error string // part of the error, or of its group's; in any letter case
	// Listed says that IDs come from an earlier look, and were not typed. So one that has gone since stops none of the others.
	Listed bool
}

// choose also returns the IDs that no entry has.
func (s Selection) choose(entries []*Entry) (chosen []*Entry, absent []string) {
	found := map[string]bool{}
	for _, id := range s.IDs {
		found[fold(id)] = false
	}
	for _, entry := range entries {
		if _, named := found[fold(entry.ID)]; named {
			found[fold(entry.ID)] = true
		} else if len(s.IDs) > 0 {
			continue
		}
		if (s.Type == "" || fold(s.Type) == fold(entry.Type)) &&
			(s.Error == "" || strings.Contains(fold(entry.Error+"\n"+entry.Cause()), fold(s.Error))) {
			chosen = append(chosen, entry)
		}
	}
	return chosen, slices.DeleteFunc(slices.Clone(s.IDs), func(id string) bool { return found[fold(id)] })
}

func fold(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
