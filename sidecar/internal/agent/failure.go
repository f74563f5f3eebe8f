package agent

import (
	"errors"
	"fmt"
	"time"

	"autodev/sidecar/internal/text"
)

// FailureKind is why a provider could not take a turn.
type FailureKind string

// The kinds of failure. They come from a program's own events, never from text
// that the model echoed. LoginNeeded covers a payment too, and ContextOverflow
// whatever else only a fresh session mends. Unusable is a program, a setting or a
// request that no retry will mend. Crashed is all that could not be classified.
const (
	NotInstalled    FailureKind = "not_installed"
	LoginNeeded     FailureKind = "login_needed"
	UsageLimit      FailureKind = "usage_limit"
	Outage          FailureKind = "outage"
	ContextOverflow FailureKind = "context_overflow"
	Unusable        FailureKind = "unusable"
	Crashed         FailureKind = "crashed"
)

var missingModel = text.Pattern(`(?i)model.?not.?found|(^|: )model: \S|\bmodels?[/ ]\S+ (is not found|does not exist)|' model is not supported`)

// NamesMissingModel reports whether a provider's error is about a model that it does not have.
func NamesMissingModel(message string) bool { return missingModel().MatchString(message) }

// Failure is a turn lost to the provider rather than to the agent's choices.
type Failure struct {
	Kind FailureKind
	// Message is in the provider's own words where it gave any.
	Message string
	// Fix is the command that mends it, if there is one.
	Fix string
	// ResetsAt is when a usage limit lifts; zero if the provider did not say.
	ResetsAt time.Time
	// OfModel means that the limit holds for the turn's model, and not for the account's others.
	OfModel bool
}

// Failf makes a failure of a kind.
func Failf(kind FailureKind, format string, args ...any) *Failure {
	return &Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// WithFix sets the failure's Fix, and returns it.
func (f *Failure) WithFix(command string) *Failure {
	f.Fix = command
	return f
}

// AsFailure is the failure in err, or else a crash. err is not nil.
func AsFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return Failf(Crashed, "%v", err)
}

func (f *Failure) Error() string {
	if f.Fix == "" {
		return f.Message
	}
	return f.Message + " (run `" + f.Fix + "`)"
}
