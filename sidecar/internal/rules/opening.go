package rules

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

var aboutChecks = text.Pattern(`(?i)\b(fix|mend|repair|failing|broken)\b[^.\n]*\b(tests?|checks?|lint|build|CI)\b|\b(tests?|checks?|lint|build|CI)\b[^.\n]*\b(pass(es|ing)?|green)\b`)

// MendsChecks reports whether a goal says in so many words that the checks are to pass.
func MendsChecks(goal string) bool { return aboutChecks().MatchString(goal) }

// askOfChecks is the notice about checks that fail before any work, if it is due.
// Those that the sandbox failed have had a pause of their own.
func (s *State) askOfChecks(goal string) (post protocol.Post, due bool) {
	if s.Checks == nil || s.Checks.Passed() || s.ToldOfRefusal || len(s.Tail) > 0 || s.AskedOfChecks || MendsChecks(goal) {
		return post, false
	}
	names, evidence := Failures(s.Checks.Results)
	question := fmt.Sprintf("%s failed before any work (%s). Is mending that part of the goal?\n\n"+
		"The run completes only once every check passes, so unless you answer, the team will mend it. "+
		"To leave a check out, change .autodev/config.json and confirm.\n\n%s", words.Count(len(names), "check"), strings.Join(names, ", "), evidence)
	post = systemPost(fmt.Sprintf("Notice %s: %s", protocol.NoticeID(s.Seq+1), question))
	post.Notice = &protocol.Notice{From: protocol.System, Text: question}
	return post, true
}

// dropNoticeOfChecks follows a pass of the checks, which leaves nothing to ask.
func (s *State) dropNoticeOfChecks() {
	s.Notices = slices.DeleteFunc(s.Notices, func(n Notice) bool { return n.From == protocol.System && !n.Pinned })
}
