// Package render turns posts and events into text for a terminal or a pipe. It
// trusts none of the text that it is given, and reads no file.
package render

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Safe strips from untrusted text whatever would steer a terminal or reorder
// what it shows. Newlines and tabs stay.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		if steers(r) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, "\uFFFD")))
}

// Line is Safe text on one line.
func Line(text string) string { return strings.Join(strings.Fields(Safe(text)), " ") }

// Exact spells out what Safe would strip. It is for text that the user
// approves, of which nothing may be hidden.
func Exact(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if steers(r) || unicode.Is(unicode.Cf, r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func steers(r rune) bool {
	if ' ' <= r && r <= '~' {
		return false // Most text, and the tables are slow.
	}
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
