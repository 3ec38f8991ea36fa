// Package message is the format of what queues and DLQs hold, for the functions that write it and the tools that read it.
package message

import (
	"crypto/sha256"
	"errors"
	"fmt"

	json "github.com/go-json-experiment/json/v1"

	"orderflow/flow/event"
	"orderflow/flow/fault"
	"orderflow/internal/runtime/contract"
)

// Body wraps an envelope as EventBridge delivers it, for sending straight to a subscriber's queue.
func Body(envelope []byte) string { return `{"detail":` + string(envelope) + `}` }

// Open reads a message's envelope. Even with an error the envelope has an ID: that of the event if it
// can be read, and else one derived from the body, so that any message can be marked, edited and discarded.
func Open(body string) (event.Envelope, error) {
	var wrapped struct {
		Detail *event.Envelope `json:"detail"`
	}
	err := json.Unmarshal([]byte(body), &wrapped)
	var envelope event.Envelope
	if wrapped.Detail != nil {
		envelope = *wrapped.Detail
	} else if err == nil {
		err = errors.New("it has no detail")
	}
	if err != nil {
		err = fault.Permanent("unreadable message: %w", contract.Plainly(err))
	} else {
		err = contract.CheckEnvelope(envelope)
	}
	if envelope.ID == "" || len(envelope.ID) > contract.MaxIDLength {
		sum := sha256.Sum256([]byte(body))
		envelope.ID = fmt.Sprintf("unreadable-%x", sum[:12])
	}
	return envelope, err
}
