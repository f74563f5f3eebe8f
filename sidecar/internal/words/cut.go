package words

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lineChars is the length of a one-line quotation.
const lineChars = 90

// Cut shortens text to at most limit characters, the last being an ellipsis.
func Cut(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return fmt.Sprintf("%.*s…", max(limit-1, 0), text)
}

// Flat is text with one space for each run of blank space, and none at its ends.
func Flat(text string) string { return strings.Join(strings.Fields(text), " ") }

// Tame is Flat text in which each character that Steers counts as blank.
func Tame(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || Steers(r) }), " ")
}

// Line is the start of Tame text.
func Line(text string) string { return Cut(Tame(text), lineChars) }
