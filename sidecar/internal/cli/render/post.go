package render

import (
	"fmt"
	"strings"
	"time"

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
	switch {
	case post.Kind == protocol.Gate:
		notes = gateNotes(protocol.Need{Action: post.Action, Edited: post.Edited, Pushes: post.Pushes, Confined: post.Seal != protocol.Seal{}})
	case post.Kind == protocol.WorkDone:
		notes = []string{credit(post)}
		for _, change := range Changes(post.Changes, post.Changed) {
			details = append(details, p.Hang("  ", "    ", change))
		}
	case post.AccountHandoff != nil:
		notes = []string{handoffNote(*post.AccountHandoff)}
	case post.Notice != nil:
		notes = []string{p.replyNote(protocol.NoticeID(post.Seq))}
	}
	text := strings.Trim(strings.TrimRight(Safe(post.Text), " \t\n"), "\n")
	return strings.Join(append(p.frame(post.From, p.header(post), text, post.Options, notes), details...), "\n")
}

// FormatEscalation draws an escalation as if it were a post, since the run's thread has none for it.
func (p *Printer) FormatEscalation(need protocol.Need) string {
	label, notes := "? asks you", []string{p.replyNote(need.ID)}
	if need.Kind == protocol.NeedGate {
		label, notes = "▲ gate", gateNotes(need)
	}
	header := p.Author(need.From) + " " + Urgent(label+" "+need.ID) + "  " + Faint(Line(view.Card(need).Escalation))
	return strings.Join(p.frame(need.From, header, strings.TrimSpace(Safe(need.Text)), need.Options, notes), "\n")
}

// frame draws a header, a text behind its author's gutter, and each option and note behind a corner.
func (p *Printer) frame(author, header, text string, options, notes []string) []string {
	style := p.authorStyle(author)
	gutter, corner := style.Render("│")+" ", style.Render("╰")+" "
	lines := []string{p.Hang("", "  ", header), p.Hang(gutter, gutter, text)}
	for i, option := range options {
		lines = append(lines, p.Hang(corner, "  ", Faint(fmt.Sprintf("option %d: ", i+1))+Line(option)))
	}
	for _, note := range notes {
		lines = append(lines, p.Hang(corner, "  ", note))
	}
	return lines
}

func (p *Printer) replyNote(id string) string {
	return Faint("to reply: " + p.OnRun("autodev answer "+id+" TEXT"))
}

func gateNotes(gate protocol.Need) []string {
	notes := []string{Urgent("action: ") + Strong(words.Exact(gate.Action))}
	for _, fact := range view.GateFacts(gate) {
		notes = append(notes, Fact(fact))
	}
	return notes
}

// Fact is one thing that approving a gate would do.
func Fact(fact protocol.Line) string {
	if fact.Tone == protocol.ToneUrgent {
		return Urgent(Line(fact.Text))
	}
	return Line(fact.Text)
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
	files := words.Count(max(post.Changed, len(post.Changes)), "file")
	switch post.Credit {
	case protocol.CreditCommit:
		return Good("credited") + Faint(fmt.Sprintf(": commit %.7s, %s", Line(post.Snapshot.Head), files))
	case protocol.CreditFiles:
		return Good("credited") + Faint(": "+files+", not committed")
	default:
		return Urgent("not credited") + Faint(": the repository shows no new change")
	}
}

// handoffNote is the two ends of a handoff, and what became of its packet.
func handoffNote(h protocol.AccountHandoff) string {
	route := handoffSide(h.From) + " → " + handoffSide(h.To)
	if h.From.Account == h.To.Account {
		route = "a fresh session on " + handoffSide(h.To)
	}
	outcome := Good("✓ packet accepted")
	if !h.Accepted {
		outcome = Bad("✗ packet not accepted")
	}
	if h.IntentMissing {
		outcome += ", " + Urgent("intent missing")
	}
	return route + "\n" + outcome + "\n" + Faint(words.Exact(h.Packet))
}

// handoffSide reads "@work1 (claude, critical 8%)".
func handoffSide(side protocol.HandoffSide) string {
	about, _, _ := strings.Cut(strings.TrimPrefix(side.Capacity, "capacity="), " @")
	if about == string(protocol.LevelUnknown) {
		about = "capacity unknown"
	}
	if side.Account != string(side.Provider) {
		about = string(side.Provider) + ", " + about
	}
	return Strong("@"+Line(side.Account)) + Faint(" ("+Line(about)+")")
}

// Changes names the first of total changed files, one a line, and counts the rest.
func Changes(changes []protocol.Change, total int) []string {
	var lines []string
	for _, change := range changes[:min(len(changes), shownChanges)] {
		lines = append(lines, Change(change))
	}
	if more := max(total, len(changes)) - len(lines); more > 0 {
		lines = append(lines, Faint(fmt.Sprintf("and %d more", more)))
	}
	return lines
}

// clock is a time to the second, with its day unless that is today.
func clock(ts protocol.Time) string {
	if ts.Local().Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return ts.Local().Format("Jan 2 15:04:05")
	}
	return ts.Local().Format(time.TimeOnly)
}
