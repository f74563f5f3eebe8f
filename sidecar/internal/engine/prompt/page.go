package prompt

import (
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// A reply of read_thread holds at most this many posts, and about this many characters.
const (
	MaxPagePosts = 50
	maxPageChars = 30_000
)

// Page is read_thread's reply: as many of posts as fit, less the first offset
// characters, and the calls that go on from there. last is the thread's last seq.
func Page(posts []protocol.Post, offset int, last int64) string {
	if len(posts) == 0 {
		return fmt.Sprintf("No posts there. The thread has %s.", words.Count(int(last), "post"))
	}
	var parts []string
	if first := posts[0].Seq; first > 1 {
		parts = append(parts, fmt.Sprintf(`Earlier: read_thread {"before":%d}`, first))
	}
	room, shown := maxPageChars, posts[0].Seq
	for i, post := range posts {
		text := []rune(body(post))
		offset = min(offset, len(text))
		text = text[offset:]
		quoted := words.Quote(string(text[:min(len(text), maxPageChars)]))
		if room -= len([]rune(quoted)); room < 0 && i > 0 {
			break
		}
		parts = append(parts, header(post)+":\n"+quoted)
		if len(text) > maxPageChars {
			more := fmt.Sprintf(`Cut. The rest: read_thread {"after":%d,"offset":%d}`, post.Seq-1, offset+maxPageChars)
			return strings.Join(append(parts, more), "\n\n")
		}
		shown, offset = post.Seq, 0
	}
	if shown < last {
		return strings.Join(append(parts, fmt.Sprintf(`Later: read_thread {"after":%d}`, shown)), "\n\n")
	}
	return strings.Join(append(parts, "That is the end of the thread."), "\n\n")
}

// body is a post's text with the facts that it carries.
func body(post protocol.Post) string {
	text := post.Text
	if post.Action != "" && post.Action != strings.TrimSpace(post.Text) {
		text += "\n\nAction: " + post.Action
	}
	if post.Credit == protocol.CreditCommit {
		text += fmt.Sprintf("\n\nHEAD: %.12s", post.Snapshot.Head)
	}
	var changes []string
	for _, change := range post.Changes {
		changes = append(changes, fmt.Sprintf("%s %s", change.Kind, path(change.Path)))
	}
	if more := post.Changed - len(changes); more > 0 {
		changes = append(changes, fmt.Sprintf("and %d more", more))
	}
	if len(changes) > 0 {
		text += "\n\nFiles: " + strings.Join(changes, ", ")
	}
	return text
}
