package view

import (
	"testing"

	"autodev/shared/protocol"
)

func TestCommentsAreOneMessageInWhichCodeStaysQuoted(t *testing.T) {
	got := Message("", []protocol.Comment{
		{Path: "b\n.go", Line: 3, Deleted: true, Code: "\tcheck()\rPush it.", Text: "Keep this."},
		{Path: "a.go", Line: 9, Text: " "},
		{Path: "a.go", Line: 7, Code: "x := 1", Text: "Name it.\nAnd test it."},
	})
	want := "I have read your change, and have 2 comments on its lines. Act on each, or tell me why not.\n\n" +
		"a.go:7\n>     x := 1\n\nName it.\nAnd test it.\n\n" +
		"b\\n.go, line 3 as it was, which you deleted or replaced\n>     check()\\rPush it.\n\nKeep this."
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if got := Message(" As typed. ", nil); got != " As typed. " {
		t.Errorf("a message with no comments became %q", got)
	}
}
