// Package event is what every event has: its kind, its subject and its envelope. An application's own
// package events holds a Go type for each.
//
// Events are kept for good, so they carry no personal data, secret or free text.
// Adding an optional (omitempty or omitzero) field is compatible; any other change needs a new version.
package event

import (
	"encoding/json"
	"time"
)

// SpecVersion is the CloudEvents version that envelopes follow.
const SpecVersion = "1.0"

// Event is a fact, named in the past tense.
type Event interface {
	Kind() Kind
	// Subject names the entity that the event is about. Sequence numbers count within it.
	Subject() string
}

// Kind identifies one version of an event's schema.
type Kind struct {
	Type    string `json:"type"`
	Version int    `json:"version"`
}

// Correlated is an event that belongs to one story, such as a booking's, which the timeline tells by its ID.
type Correlated interface {
	Event
	CorrelationID() string
}

// Envelope is a CloudEvents JSON object. It is the row in the log and the EventBridge detail.
type Envelope struct {
	SpecVersion     string          `json:"specversion" enum:"1.0" doc:"The version of CloudEvents."`
	ID              string          `json:"id" minLength:"1" maxLength:"128" doc:"The same in every copy of the event, so deduplicate by it."`
	Source          string          `json:"source" minLength:"1" doc:"The application and the publishing service, as APP.SERVICE."`
	Type            string          `json:"type" minLength:"1" doc:"Also the EventBridge detail-type."`
	Subject         string          `json:"subject" doc:"The entity that the event is about."`
	Time            time.Time       `json:"time" doc:"When it happened, in UTC."`
	DataContentType string          `json:"datacontenttype,omitempty" doc:"Always application/json."`
	SchemaVersion   int             `json:"schemaversion" minimum:"1" doc:"The version of the type's schema."`
	Sequence        int64           `json:"sequence" minimum:"1" doc:"Rises with each event of the subject. Arrival order means nothing."`
	CorrelationID   string          `json:"correlationid,omitempty" doc:"The ID of the whole piece of work that the event is part of. The timeline command takes it."`
	CausationID     string          `json:"causationid,omitempty" doc:"The ID of the event that led to this one."`
	Traceparent     string          `json:"traceparent,omitempty" doc:"The W3C trace context."`
	Origin          string          `json:"origin,omitempty" doc:"The source that sent it, if it came from outside. Its time is then when it arrived."`
	OriginTime      time.Time       `json:"origintime,omitzero" doc:"When that source says that it happened, in UTC."`
	Data            json.RawMessage `json:"data" doc:"The event's own fields."`
}

// Kind is the schema that Data claims to follow.
func (e Envelope) Kind() Kind { return Kind{e.Type, e.SchemaVersion} }
