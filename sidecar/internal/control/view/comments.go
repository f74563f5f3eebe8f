package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// quotedCodeChars is enough to find a line by, where its number has moved.
const quotedCodeChars = 300

// Message is the text that the team gets of a message, with the user's comments on lines in the order of the diff.
// The code is quoted, as it is the team's and must not pass for the user's words.
func Message(text string, comments []protocol.Comment) string {
	comments = slices.DeleteFunc(slices.Clone(comments), func(c protocol.Comment) bool { return strings.TrimSpace(c.Text) == "" })
	if len(comments) == 0 {
		return text
	}
	slices.SortStableFunc(comments, func(a, b protocol.Comment) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	parts := nonZero(strings.TrimSpace(text),
		fmt.Sprintf("I have read your change, and have %s on its lines. Act on each, or tell me why not.", words.Count(len(comments), "comment")))
	for _, c := range comments {
		place := fmt.Sprintf("%s:%d", words.OnOneLine(c.Path), c.Line)
		if c.Deleted {
			place = fmt.Sprintf("%s, line %d as it was, which you deleted or replaced", words.OnOneLine(c.Path), c.Line)
		}
		code := words.Exact(words.Cut(strings.TrimSpace(c.Code), quotedCodeChars))
		parts = append(parts, place+"\n"+words.Quote(words.Indent(cmp.Or(code, "(a blank line)"))), strings.TrimSpace(c.Text))
	}
	return strings.Join(parts, "\n\n")
}
