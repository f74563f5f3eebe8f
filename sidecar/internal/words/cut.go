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

// Line is the start of text, on one short line with no control characters.
func Line(text string) string {
	fields := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return Cut(strings.Join(fields, " "), lineChars)
}
