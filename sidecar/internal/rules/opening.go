package rules

import (
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

// IsMendingAsked is the question about checks that fail at the start.
const IsMendingAsked = "Is mending the checks that already fail part of the goal?"

var aboutChecks = text.Pattern(`(?i)\b(fix|mend|repair|failing|broken)\b[^.\n]*\b(tests?|checks?|lint|build|CI)\b|\b(tests?|checks?|lint|build|CI)\b[^.\n]*\b(pass(es|ing)?|green)\b`)

// MendsChecks reports whether a goal says in so many words that the checks are to pass.
func MendsChecks(goal string) bool { return aboutChecks().MatchString(goal) }

// QuestionOfChecks is what to ask the user about opening checks that fail, if anything.
// Those that the sandbox failed have a pause of their own.
func (s *State) QuestionOfChecks(run protocol.ChecksRun, goal string) string {
	if run.Claim != 0 || run.Passed() || run.Refusal != "" || s.OpeningChecks != nil || MendsChecks(goal) {
		return ""
	}
	names, evidence := Failures(run.Results)
	return fmt.Sprintf("%s failed before any work (%s). %s\n\n"+
		"The run completes only once every check passes, so unless you answer, the team will mend it. "+
		"To leave a check out, change .autodev/config.json and confirm.\n\n%s", words.Count(len(names), "check"), strings.Join(names, ", "), IsMendingAsked, evidence)
}
