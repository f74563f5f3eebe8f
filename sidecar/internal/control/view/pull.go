package view

import (
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Fetched goes under a goal that was made from an issue.
func Fetched(address string, isOpen bool, commentsLeftOut int) []protocol.Line {
	return nonZero(
		plain("The goal is this copy of %s, whatever is written there later.", address),
		when(!isOpen, urgent("The issue is closed.")),
		when(commentsLeftOut > 0, faint("It leaves out %s. Only the latest count, from people known to have write access or named in reviewers.",
			words.Count(commentsLeftOut, "comment"))),
	)
}

// PullTerms says what `--pr` approves.
func PullTerms(order protocol.PullOrder, config protocol.Config) []protocol.Line {
	return nonZero(
		urgent("On your login at %s, AutoDev will push the run's own branch to %s, open one pull request for %s in %s, and answer on it.",
			order.Into.Site, order.From.Name, order.Base, order.Into.Name),
		urgent("CI will run what agents wrote, before you have read it. A change to its workflows waits for your approval."),
		plain("The branch starts from the remote's, with none of your unfinished work. AutoDev never merges it, and never forces a push."),
		plain("For %g hours, a failed check, a conflict, or a comment from someone with write access reopens the run.", config.TendHours),
		when(len(config.Reviewers) > 0, plain("So does a comment from %s.", strings.Join(config.Reviewers, ", "))),
	)
}
