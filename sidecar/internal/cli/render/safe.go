// Package render turns posts and events into text for a terminal or a pipe. It
// trusts none of the text that it is given, and reads no file.
package render

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autodev/sidecar/internal/words"
)

// Safe strips from untrusted text whatever would steer a terminal or reorder
// what it shows. Newlines and tabs stay.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		if words.Steers(r) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, "\uFFFD")))
}

// Line is Safe text on one line.
func Line(text string) string { return words.Flat(Safe(text)) }
