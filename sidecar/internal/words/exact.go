package words

import (
	"strconv"
	"strings"
	"unicode"
)

// Exact spells out the characters that are invisible, or that steer what is shown.
// It is for text that the user approves, of which nothing may be hidden.
func Exact(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if Steers(r) || unicode.Is(unicode.Cf, r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// OnOneLine is Exact text with its newlines and tabs spelled out too.
func OnOneLine(text string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(Exact(text))
}

// Steers reports whether a character would control a terminal, or reorder the text around it.
func Steers(r rune) bool {
	if ' ' <= r && r <= '~' {
		return false // Most text, and the tables are slow.
	}
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
