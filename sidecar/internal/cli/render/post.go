package render

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

// shownChanges is how many of a list of changed files are named.
const shownChanges = 8

// FormatPost is a post as a header at the left edge, its text behind a gutter,
// and then what AutoDev itself knows of it, behind a corner. The text can pass
// for neither.
func (p *Printer) FormatPost(post protocol.Post) string {
	var notes, details []string
	for _, option := range view.Options(post.Options) {
		notes = append(notes, Line(option.Text))
	}
	switch {
	case post.Kind == protocol.Gate:
		gate := protocol.Need{Kind: protocol.NeedGate, Action: post.Action, Edited: post.Edited, Pushes: post.Pushes, Confined: post.Seal != protocol.Seal{}}
		notes = append(notes, cardNotes(view.Card(gate))...)
	case post.Kind == protocol.WorkDone:
		notes = append(notes, credit(post))
		details = folded(post.Changes, shownChanges, post.Changed, func(change protocol.Change) string { return p.Hang("  ", "    ", Change(change)) })
	case post.AccountHandoff != nil:
		notes = append(notes, Statement(view.Handoff(*post.AccountHandoff)))
	case post.Notice != nil:
		notes = append(notes, Faint("to reply: "+p.OnRun("autodev answer "+protocol.NoticeID(post.Seq)+" TEXT")))
	}
	return strings.Join(append(p.frame(post.From, p.header(post), post.Text, notes), details...), "\n")
}

// FormatNeed draws a need as a post is drawn, and below it the commands that settle it.
func (p *Printer) FormatNeed(need protocol.Need) string {
	card := view.Card(need)
	header := strings.TrimSpace(p.Author(need.From) + " " + Sign(card.Sign) + "  " + Faint(Line(card.Escalation)))
	commands := "→ " + strings.Join(view.Commands(card), "  or  ") // Not wrapped, so that they can be copied.
	return strings.Join(append(p.frame(need.From, header, need.Text, cardNotes(card)), commands), "\n")
}

// Needs draws each of a run's needs, after a blank line.
func (p *Printer) Needs(needs []protocol.Need) (rows []string) {
	for _, need := range needs {
		rows = append(rows, "", p.FormatNeed(need))
	}
	if slices.ContainsFunc(needs, view.IsCut) {
		rows = append(rows, "", Strong(p.OnRun("autodev notice"))+" shows notices in full.")
	}
	return rows
}

// frame draws a header, an untrusted text behind its author's gutter, and each note behind a corner.
func (p *Printer) frame(author, header, text string, notes []string) []string {
	style := p.authorStyle(author)
	gutter, corner := style.Render("│")+" ", style.Render("╰")+" "
	lines := []string{p.Hang("", "  ", header), p.Hang(gutter, gutter, strings.Trim(strings.TrimRight(Safe(text), " \t\n"), "\n"))}
	for _, note := range notes {
		lines = append(lines, p.Hang(corner, "  ", note))
	}
	return lines
}

func cardNotes(card protocol.Card) (notes []string) {
	if card.Kind == protocol.NeedGate {
		notes = append(notes, Urgent("Action: ")+Strong(words.Exact(card.Action)))
	}
	for _, note := range view.CardNotes(card) {
		notes = append(notes, Toned(note.Tone, Line(note.Text)))
	}
	return notes
}

func (p *Printer) header(post protocol.Post) string {
	parts := []string{p.Author(post.From)}
	if move := view.Move(post); move != nil {
		parts = append(parts, Sign(*move))
	}
	if post.ReadBy != "" {
		parts = append(parts, Sign(view.Read)+Faint(" by "+Line(post.ReadBy)))
	}
	switch next := string(post.Handoff); {
	case post.To != "":
		parts = append(parts, Faint("→ "+Line(post.To)))
	case next == post.From && post.Credit.Earned():
		parts = append(parts, Faint("→ goes on"))
	case next != "" && !post.AsksUser():
		parts = append(parts, Faint("→ "+Line(next)))
	}
	return strings.Join(parts, " ") + "  " + Faint(fmt.Sprintf("#%d %s", post.Seq, post.TS.Local().Format("Jan 2 15:04")))
}

func credit(post protocol.Post) string {
	line, paint := view.Credit(post), Good
	if !post.Credit.Earned() {
		paint = Urgent
	}
	return paint(line.Sign.Label) + Faint(": "+Line(line.Text))
}
