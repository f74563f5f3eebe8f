package secret

import (
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

var (
	// meansSecret ends in a name that leaves little doubt. A bare "key" or "auth" is as often a hash or an id.
	meansSecret = text.Pattern(`(?i)(passw(or)?d|secret|token|credentials?|bearer|[a-z]_KEY_BASE|` +
		`(api|access|secret|private|auth|signing|encryption|master|license)[_-]?key|(?-i:[A-Z]_KEY))[\s"'\x60\\\]:=>]*$`)
	// wordy matches a name or a path in code, such as this.oauth2Token.
	wordy    = text.Pattern(`^(?:(?:[A-Za-z][a-z]+|[A-Z]{2,})\d{0,3}|[_./:-]|\bv?\d+\b)+$`)
	digitRun = text.Pattern(`\d+`)
	longWord = text.Pattern(`[A-Za-z0-9+]{12,}`)
)

// nameBytes is how far before a value its name is looked for.
const nameBytes = 48

// sure drops the guesses that may well be code, hashes or ids.
func sure(text string, spans []Span) []Span {
	return slices.DeleteFunc(spans, func(s Span) bool {
		before, value := text[max(s.Start-nameBytes, 0):s.Start], text[s.Start:s.End]
		switch s.Rule {
		case genericRule:
			isAssignment := strings.HasSuffix(before, "=") && !strings.ContainsAny(value, "./")
			isCode := strings.HasPrefix(text[s.End:], "(") || !isAssignment && wordy().MatchString(value) && !looksRandom(value)
			return isCode || !meansSecret().MatchString(before)
		case "sourcegraph-access-token": // It takes in any commit's hash near that name.
			return !strings.HasPrefix(value, "sgp_")
		}
		return false
	})
}

// looksRandom reports whether a value has a long stretch in which letters and digits alternate.
func looksRandom(value string) bool {
	return slices.ContainsFunc(longWord().FindAllString(value, -1), func(word string) bool { return len(digitRun().FindAllString(word, 3)) > 2 })
}

// hasCandidate reports whether a line has a long word with a digit in it. Most have
// none, and are spared the generic rules, which are slow and have common keywords.
func hasCandidate(line string) bool {
	length, hasDigit := 0, false
	for _, b := range []byte(line) {
		if length++; b <= ' ' || strings.IndexByte(`"':;,()[]{}<>`, b) >= 0 {
			length, hasDigit = 0, false
		}
		if hasDigit = hasDigit || '0' <= b && b <= '9'; hasDigit && length > minValueBytes {
			return true
		}
	}
	return false
}
