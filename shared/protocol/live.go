package protocol

// LiveTest is what a real turn showed of one account.
type LiveTest struct {
	Account  string   `json:"account"`
	Provider Provider `json:"provider"`
	// Model is empty for the program's default.
	Model string     `json:"model,omitzero"`
	Steps []LiveStep `json:"steps"`
	// Fix is the command that mends a failed step, if one is known.
	Fix   string `json:"fix,omitzero"`
	Usage Usage  `json:"usage"`
}

// LiveStep is one thing that a LiveTest tried.
type LiveStep struct {
	// Name is "turn", "tool", "command", "refusal", "resume" or "capacity".
	Name   string     `json:"name"`
	Result LiveResult `json:"result"`
	Text   string     `json:"text"`
}

// LiveResult is how a LiveStep went.
type LiveResult string

// The results. Only a failed step is a fault.
const (
	LivePassed  LiveResult = "passed"
	LiveFailed  LiveResult = "failed"
	LiveSkipped LiveResult = "skipped"
)
