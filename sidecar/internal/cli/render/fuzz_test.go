package render

import (
	"strings"
	"testing"
	"unicode"

	"autodev/sidecar/internal/words"
)

func FuzzNoTextSteersTheTerminal(f *testing.F) {
	f.Add("\x1b[2J\u009b1m\u202eab\r\n\xff\t世界 wide", uint8(4))
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		for _, shown := range []string{wrap(Safe(text), int(width)), Line(text), words.Exact(text)} {
			if strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
				t.Errorf("shown as %q", shown)
			}
		}
	})
}
