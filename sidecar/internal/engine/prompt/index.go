package prompt

import (
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

const (
	// messageChars is how much of a user's message a prompt carries.
	messageChars = 4000
	// wholeChars is what the posts that a turn is for may take together, before the older ones are cut like messages.
	wholeChars = 2 * maxPageChars
)

// Older lists the posts that a turn is shown although they are not among the latest.
func Older(state *rules.State, speak rules.Speak, unread rules.Unread) []int64 {
	seqs := slices.Concat(unread.Messages, state.Deliveries, []int64{speak.Read})
	for _, move := range state.Tail {
		if move.Handoff == speak.Participant.Name && move.Seq > unread.Cursor {
			seqs = append(seqs, move.Seq)
		}
	}
	slices.Sort(seqs)
	return slices.DeleteFunc(slices.Compact(seqs), func(seq int64) bool { return seq == 0 || seq > unread.After })
}

// isFor reports whether a post is one that the turn exists for, so that the agent would only have to look it up.
func (t Turn) isFor(post protocol.Post) bool {
	return post.Seq == t.Read || post.Seq == t.request() || sendsBack(post) || post.Verdict != nil || post.Delivery != nil
}

// request is the last post with which a teammate handed the participant the turn; zero if the index has none.
func (t Turn) request() int64 {
	for _, post := range slices.Backward(t.Index) {
		if post.From != t.Participant.Name && string(post.Handoff) == t.Participant.Name {
			return post.Seq
		}
	}
	return 0
}

func sendsBack(post protocol.Post) bool { return post.Review != nil && !post.Review.Accepted }

// quoted holds, by seq, the posts of the index that get more than a line. cut lists those that did not fit.
func (t Turn) quoted() (quoted map[int64]string, cut []int64) {
	quoted, room := map[int64]string{}, wholeChars
	for _, post := range slices.Backward(t.Index) {
		text, limit := body(post), min(max(room, messageChars), maxPageChars)
		switch {
		case post.From == protocol.User:
			limit = messageChars
		case !t.isFor(post) || text == words.Line(text):
			continue
		case post.Seq == t.Read:
			limit = maxPageChars
		}
		if quoted[post.Seq] = quoteUpTo(limit, text, post.Seq); len([]rune(text)) > limit {
			cut = append(cut, post.Seq)
		}
		room -= len([]rune(quoted[post.Seq]))
	}
	return quoted, cut
}

func quoteUpTo(limit int, text string, seq int64) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return words.Quote(text)
	}
	return fmt.Sprintf("%s\n(Cut at %d of %d characters; post #%d has it all.)", words.Quote(string(runes[:limit])+"…"), limit, len(runes), seq)
}
