package protocol

// AlertKind says why the user is alerted.
type AlertKind string

// The kinds of alert. Readers must accept kinds that they do not know.
const (
	AlertGate      AlertKind = "gate"
	AlertQuestion  AlertKind = "question"
	AlertNotice    AlertKind = "notice"
	AlertPaused    AlertKind = "paused"
	AlertError     AlertKind = "error"
	AlertCompleted AlertKind = "completed"
	AlertPull      AlertKind = "pull"
	AlertTest      AlertKind = "test"
)

// Alert is what notifyCommand gets on stdin.
type Alert struct {
	// Project is the project's folder.
	Project string    `json:"project"`
	Kind    AlertKind `json:"kind"`
	Status  Status    `json:"status"`
	// Text may quote an agent.
	Text string `json:"text"`
	// Options are the answers that a question or a notice offers, in an agent's words.
	Options []string `json:"options,omitzero"`
	// Next is the command that goes on.
	Next string `json:"next,omitzero"`
	TS   Time   `json:"ts"`
	// Run is the run's id, for `--run`.
	Run string `json:"run,omitzero"`
	// Goal is the start of an added run's goal, which tells it from the others.
	Goal string `json:"goal,omitzero"`
}
