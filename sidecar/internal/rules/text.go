package rules

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"autodev/shared/protocol"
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

// CheckText refuses what cannot be the text of a post.
func CheckText(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the text is empty")
	}
	return checkSize("text", text)
}

func checkSize(field, text string) error {
	if len(text) > protocol.MaxPostBytes {
		return fmt.Errorf("the %s is %d bytes, over the limit of %d KB; put long material in a file and name the file",
			field, len(text), protocol.MaxPostBytes>>10)
	}
	return nil
}

func systemPost(text string) protocol.Post {
	return protocol.Post{From: protocol.System, Kind: protocol.Say, Text: text}
}
