package prompt

import (
	"slices"
	"strings"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// correctionsChars bounds all the corrections in a brief together.
const correctionsChars = 24_000

// Goal is what the user asked for, with all that they have said since. The template "goal" words it.
type Goal struct {
	Text string
	// Corrections are the newest, in order. Older counts the others.
	Corrections []protocol.Correction
	Older       int
	// Criteria are what the work is judged by. Only their texts are shown.
	Criteria []protocol.Criterion
	// InPart means that the reader has one task of the goal's.
	InPart bool
}

// NewGoal takes the newest of total corrections, and bounds their size. It cuts
// the long ones before it leaves any out, as a short one may matter most.
func NewGoal(text string, corrections []protocol.Correction, total int) Goal {
	corrections = slices.Clone(corrections[max(len(corrections)-protocol.MaxCorrections, 0):])
	for limit := messageChars; ; limit = limit * 3 / 4 {
		size := 0
		for i := range corrections {
			c := &corrections[i]
			c.About, c.Text = words.Cut(c.About, limit/2), words.Cut(c.Text, limit)
			size += utf8.RuneCountInString(words.Quote(c.About) + words.Quote(c.Text))
		}
		if size <= correctionsChars {
			return Goal{Text: strings.TrimSpace(text), Corrections: corrections, Older: total - len(corrections)}
		}
	}
}

// Goal ends a brief.
func (t Templates) Goal(goal Goal) string { return "\n" + t.Render("goal", goal) }

// Amendments is what has been added to the goal's text, if anything. It is for
// the prompt of a resumed session, which has kept the brief that it began with.
func (t Templates) Amendments(goal Goal) string {
	if text := t.Render("amendments", goal); text != "\n" {
		return "\n" + text
	}
	return ""
}

// Corrected tells a lane, in mid-turn, what the user has just said to others.
func (t Templates) Corrected(corrections []protocol.Correction) string {
	return t.Render("corrected.md", NewGoal("", corrections, len(corrections)))
}
