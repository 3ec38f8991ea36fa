package layout

import "time"

// PauseKind is the one row in which a subscriber says that it wants no events for now.
const PauseKind = "_pause"

// PauseKey addresses that row. A subscriber that has none has never paused.
var PauseKey = Own(PauseKind, "all")

// AttrPaused is the attribute of Pause.Paused, which the relay reads without the store.
const AttrPaused = "paused"

// Pause is the row of PauseKind.
type Pause struct {
	Paused bool      `json:"paused"`
	Since  time.Time `json:"since,omitempty"` // unless it is paused: the time of the first event that it is owed
}
