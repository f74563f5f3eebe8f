package words

import (
	"strings"
	"unicode"
)

// lineChars is the length of a one-line quotation.
const lineChars = 90

// Cut shortens text to at most limit characters, the last being an ellipsis.
func Cut(text string, limit int) string {
	count, end := 0, 0
	for i := range text {
		count++
		if count == limit {
			end = i
		}
		if count > limit {
			return text[:end] + "…"
		}
	}
	return text
}

// Line is the start of text, on one short line with no control characters.
func Line(text string) string {
	var line strings.Builder
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(Cut(word, lineChars+1))
		if line.Len() > 4*lineChars { // no character takes more than four bytes
			break
		}
	}
	return Cut(line.String(), lineChars)
}
