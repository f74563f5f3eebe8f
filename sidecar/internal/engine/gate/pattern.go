package gate

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// approval is one pattern of gateAutoApprove.
type approval struct {
	text string
	// redirected is the pattern read as shell, if it is one command with redirections.
	redirected command
}

func newApproval(pattern string) approval {
	a := approval{text: fold(pattern)}
	if !strings.ContainsAny(pattern, "<>") {
		return a
	}
	if commands := commandsIn(pattern); len(commands) == 1 {
		a.redirected = commands[0]
	}
	return a
}

// covers never lets a star stand for a redirection: the pattern must have each of its own.
func (a approval) covers(c command) bool {
	if len(c.redirections) == 0 && c.matches(a.text) {
		return true
	}
	return slices.EqualFunc(a.redirected.redirections, c.redirections, matches) &&
		slices.ContainsFunc(a.redirected.spellings, c.matches)
}

func (c command) matches(pattern string) bool {
	return slices.ContainsFunc(c.spellings, func(spelling string) bool { return matches(pattern, spelling) })
}

// fold removes the differences that patterns ignore: case, spacing and how accents are encoded.
func fold(text string) string {
	return strings.Join(strings.Fields(norm.NFC.String(strings.ToLower(text))), " ")
}

// matches reports whether pattern, in which * stands for anything, matches all of text.
func matches(pattern, text string) bool {
	first, pattern, starred := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, first)
	if !ok || !starred {
		return ok && text == ""
	}
	for {
		piece, rest, starred := strings.Cut(pattern, "*")
		if !starred {
			return strings.HasSuffix(text, piece)
		}
		if _, text, ok = strings.Cut(text, piece); !ok {
			return false
		}
		pattern = rest
	}
}
