package agent

import "time"

// FailureKind is why a provider could not take a turn.
type FailureKind string

// The kinds of failure. They come from a program's own events, never from text
// that the model echoed. LoginNeeded covers a payment too, and ContextOverflow
// whatever else only a fresh session mends.
const (
	NotInstalled    FailureKind = "not_installed"
	LoginNeeded     FailureKind = "login_needed"
	UsageLimit      FailureKind = "usage_limit"
	Outage          FailureKind = "outage"
	ContextOverflow FailureKind = "context_overflow"
	Crashed         FailureKind = "crashed"
)

// Failure is a turn lost to the provider rather than to the agent's choices.
type Failure struct {
	Kind FailureKind
	// Message is in the provider's own words where it gave any.
	Message string
	// Fix is the command that mends it, if there is one.
	Fix string
	// ResetsAt is when a usage limit lifts; zero if the provider did not say.
	ResetsAt time.Time
}

func (f *Failure) Error() string {
	if f.Fix == "" {
		return f.Message
	}
	return f.Message + " (run `" + f.Fix + "`)"
}
