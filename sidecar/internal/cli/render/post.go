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
	style := p.authorStyle(post.From)
	gutter, corner := style.Render("│")+" ", style.Render("╰")+" "
	lines := []string{
		p.Hang("", "  ", p.header(post)),
		p.Hang(gutter, gutter, strings.Trim(strings.TrimRight(Safe(post.Text), " \t\n"), "\n")),
	}
	lines = append(lines, p.options(post.Options, corner)...)
	switch {
	case post.Kind == protocol.Gate:
		lines = append(lines, p.Hang(corner, "  ", Urgent("action: ")+Strong(Exact(post.Action))))
		gate := protocol.Need{Action: post.Action, Edited: post.Edited, Pushes: post.Pushes, Confined: post.Seal != protocol.Seal{}}
		lines = append(lines, p.Facts(view.GateFacts(gate), corner)...)
	case post.Kind == protocol.WorkDone:
		lines = append(lines, p.Hang(corner, "  ", credit(post)))
		for _, change := range Changes(post.Changes, post.Changed) {
			lines = append(lines, p.Hang("  ", "    ", change))
		}
	case post.AccountHandoff != nil:
		for _, line := range handoffLines(*post.AccountHandoff) {
			lines = append(lines, p.Hang(corner, "  ", line))
			corner = "  "
		}
	case post.Notice != nil:
		lines = append(lines, p.Hang(corner, "  ", Faint("to reply: "+p.OnRun("autodev answer "+protocol.NoticeID(post.Seq)+" TEXT"))))
	}
	return strings.Join(lines, "\n")
}

// options draws the answers that a question offers.
func (p *Printer) options(options []string, prefix string) (lines []string) {
	for i, option := range options {
		lines = append(lines, p.Hang(prefix, "  ", Faint(fmt.Sprintf("option %d: ", i+1))+Line(option)))
	}
	return lines
}

// Facts draws what approving a gate would do, each behind a prefix.
func (p *Printer) Facts(facts []protocol.Line, prefix string) (lines []string) {
	for _, fact := range facts {
		text := Line(fact.Text)
		if fact.Tone == protocol.ToneUrgent {
			text = Urgent(text)
		}
		lines = append(lines, p.Hang(prefix, "  ", text))
	}
	return lines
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
