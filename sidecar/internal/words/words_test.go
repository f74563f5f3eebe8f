package words_test

import (
	"strings"
	"testing"

	"autodev/sidecar/internal/words"
)

func TestPhrasesReadAsWritten(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{words.Count(0, "file"), "0 files"},
		{words.Count(1, "file"), "1 file"},
		{words.Size(256 << 10), "256 KB"},
		{words.Size(1 << 20), "1 MB"},
		{words.Few([]string{"a", "b"}, 2), "a, b"},
		{words.Few([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
		{words.Quote("a\r\nb\rc\u2028d\u2029e\n"), "> a\n> b\n> c\n> d\n> e"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestCutsCountCharacters(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{words.Cut("héllo", 5), "héllo"},
		{words.Cut("héllo!", 5), "héll…"},
		{words.Line(strings.Repeat("😀", 90)), strings.Repeat("😀", 90)},
		{words.Line(strings.Repeat("😀", 90) + " x"), strings.Repeat("😀", 89) + "…"},
		{words.Line(" one\r\n\ttwo\u2028three\x1b[2J"), "one two three [2J"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
