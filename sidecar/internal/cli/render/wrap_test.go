package render

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestWrapKeepsFlagsWholeAndListsAligned(t *testing.T) {
	got := wrap("git push origin --delete x\n- one two three four five", 20)
	if want := "git push origin\n--delete x\n- one two three four\n  five"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A line that overflowed would be wrapped by the terminal, outside the gutter.
func TestWrapNeverOverflowsOrLosesText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab-* 1.\t\n日é")), 0, 200, -1).Draw(t, "text")
		width := rapid.IntRange(8, 40).Draw(t, "width")
		got := wrap(text, width)
		for line := range strings.SplitSeq(got, "\n") {
			if ansi.StringWidth(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		if strings.Join(strings.Fields(got), "") != strings.Join(strings.Fields(text), "") {
			t.Fatalf("%q became %q", text, got)
		}
	})
}
