package prompt

import (
	"fmt"
	"strconv"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// header introduces a post: "#7 builder work_done (credit: commit) -> reviewer".
func header(post protocol.Post) string {
	text := fmt.Sprintf("#%d %s", post.Seq, post.From)
	if post.ByParticipant() {
		text += " " + string(post.Kind)
	}
	switch {
	case post.Credit != "":
		text += fmt.Sprintf(" (credit: %s)", post.Credit)
	case post.From == protocol.Audit && post.Review != nil && post.Review.Accepted:
		text += " (accepted)"
	case post.From == protocol.Audit:
		text += " (rejected)"
	}
	if to := post.To + string(post.Handoff); to != "" {
		text += " -> " + to
	}
	return text
}

// flat puts text on one line.
func flat(text string) string { return words.Cut(words.Flat(text), 300) }

// path quotes a file's name if it holds anything unusual.
func path(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}
