package check

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
	encoding "golang.org/x/text/encoding/unicode"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/secret"
)

const (
	tailBytes = 2 << 10
	// maskedBytes is how much is masked before the tail is cut from it, which is more than a private key is long.
	maskedBytes = 16 << 10
)

// output is what matters of all that a check printed.
type output struct {
	tail    string
	blank   bool
	matched bool
}

// readOutput reads r to its end in bounded memory, even on one endless line.
func readOutput(r io.Reader, expect *regexp.Regexp, known *secret.Known) (output, error) {
	end, tail := proc.NewTail(maskedBytes), proc.NewTail(tailBytes)
	text := &plainText{
		raw:      bufio.NewReader(encoding.UTF8BOM.NewDecoder().Reader(r)),
		terminal: ansi.NewParser(),
		copy:     bufio.NewWriter(end),
	}
	matched := expect.MatchReader(text)
	for text.err == nil {
		_, _, _ = text.ReadRune()
	}
	err := text.copy.Flush()
	if !errors.Is(text.err, io.EOF) {
		err = text.err
	}
	_, _ = io.WriteString(tail, known.Mask(end.String())) // A Tail never fails.
	return output{tail: tail.String(), blank: !text.inked, matched: matched}, err
}

// plainText reads terminal output as a person sees it: with no colour or
// control codes, and with every line ending in LF.
type plainText struct {
	raw      *bufio.Reader
	terminal *ansi.Parser
	copy     *bufio.Writer
	afterCR  bool
	// inked is set by the first character that is not white space.
	inked bool
	err   error
}

// ReadRune implements io.RuneReader.
func (t *plainText) ReadRune() (rune, int, error) {
	for t.err == nil {
		var r rune
		if r, _, t.err = t.raw.ReadRune(); t.err != nil || !t.shows(r) {
			continue
		}
		sameBreak := t.afterCR && (r == '\r' || r == '\n')
		if t.afterCR = r == '\r'; t.afterCR {
			r = '\n'
		}
		if !sameBreak {
			t.inked = t.inked || !unicode.IsSpace(r)
			_, _ = t.copy.WriteRune(r) // Flush reports any error.
			return r, utf8.RuneLen(r), nil
		}
	}
	return 0, 0, t.err
}

func (t *plainText) shows(r rune) bool {
	switch {
	case r == '\n' || r == '\r':
		// An escape sequence left open must not swallow the rest of the output.
		t.terminal.Reset()
		return true
	case r == '\t' || r >= utf8.RuneSelf:
		return t.terminal.State() == parser.GroundState && (r == '\t' || !unicode.IsControl(r))
	}
	return t.terminal.Advance(byte(r)) == parser.PrintAction && !unicode.IsControl(r)
}
