package report

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/price"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

const (
	shownChanges = 30
	shownMoments = 10
	needChars    = 2000
	memoryChars  = 10_000
)

type page struct {
	protocol.Report
	zone *time.Location
	text strings.Builder
}

// Markdown is the report for a person: first the outcome and the risks, then the work, and last the record.
func Markdown(report protocol.Report, zone *time.Location) string {
	p := &page{Report: report, zone: zone}
	p.heading()
	if report.AddedID != "" && report.Began.IsZero() {
		p.goal()
	} else if report.Run != "" {
		p.body()
	}
	return strings.TrimSpace(p.text.String()) + "\n"
}

func (p *page) body() {
	// Two sections come early if they qualify the outcome, or explain it.
	testsEarly, testsLate := placed(view.ChangedTests(p.Report), len(p.FailWithOldTests) > 0)
	failuresEarly, failuresLate := placed(view.FailedTurns(p.FailedTurns, shownMoments), p.Status != protocol.Completed)
	p.totals()
	p.section(testsEarly)
	p.needs()
	p.section(protocol.Section{Title: "Risks", Lines: view.Risks(p.Report)})
	p.losses()
	p.section(failuresEarly)
	for _, s := range view.Statements(p.Report) {
		p.block("## %s", s.Title)
		p.block("%s", quote(s.Text)) // It is never cut, as an audit's warnings tend to come last.
	}

	p.goal()
	p.section(view.Criteria(p.Report))
	p.tasks()
	p.changes()
	p.section(view.Checks(p.Report))
	p.section(testsLate)
	p.cost()

	p.work()
	p.decisions()
	p.section(failuresLate)
	p.handoffs()
	if p.Swarm != nil && len(p.Swarm.Epochs) > 1 {
		p.section(protocol.Section{Title: "Who led", Lines: view.Epochs(p.Swarm.Epochs)})
	}
	p.section(view.Evidence(p.Criteria))
	p.section(view.Screenshots(p.Screenshots))
}

func placed(section protocol.Section, isEarly bool) (early, late protocol.Section) {
	if isEarly {
		return section, late
	}
	return early, section
}

func (p *page) line(format string, args ...any) {
	// The format is AutoDev's own words, and the arguments may be anyone's.
	fmt.Fprintf(&p.text, words.OnRun(format, p.AddedID)+"\n", args...)
}

// block begins a paragraph or a heading, after a blank line.
func (p *page) block(format string, args ...any) { p.line("\n"+format, args...) }

func (p *page) when(t protocol.Time) string { return t.In(p.zone).Format("Mon 2 Jan 15:04") }

func (p *page) heading() {
	status := strings.ReplaceAll(strings.ToLower(view.Headline(p.RunView).Label), ":", ",")
	p.line("# AutoDev in %s: %s", plain(filepath.Base(p.Root)), plain(status))
	if reason := view.Reason(p.RunView); reason != "" {
		p.block("%s", plain(reason))
	}
	if p.Next != "" {
		p.block("Next: %s", code(p.Next))
	}
	if p.Worktree != nil && p.Worktree.Merge != "" {
		p.block("The work is on the branch %s; %s brings it in.", code(p.Worktree.Branch), code(p.Worktree.Merge))
	}
}

func (p *page) totals() {
	p.block("%s, in %s since %s.", view.ChangeTotals(p.Report), words.Count(p.Spend.Turns, "turn"), p.when(p.Began))
	if p.Status == protocol.Completed && len(p.Changes) > 0 {
		p.line("`autodev diff` shows the change, and `autodev branch` makes a branch of it.")
	}
}

func (p *page) needs() {
	if len(p.NeedsYou) > 0 {
		p.block("## Needs you")
	}
	for _, need := range p.NeedsYou {
		card := view.Card(need)
		p.block("**%s** from %s", plain(card.Sign.Label), plain(view.Dotted(need.From, card.Escalation)))
		p.block("%s", quote(words.Cut(need.Text, needChars)))
		if need.Action != "" {
			p.block("%s", fence(need.Action))
		}
		p.list(view.CardNotes(card))
		commands := view.Commands(card)
		for i, command := range commands {
			commands[i] = code(command)
		}
		p.block("%s", strings.Join(commands, " or "))
	}
}

func (p *page) goal() {
	p.block("## Goal")
	p.block("%s", quote(p.FullGoal))
}

func (p *page) changes() {
	p.block("## What changed")
	p.block("%s.", view.ChangeTotals(p.Report))
	// Where there are too many to read, the largest say the most.
	size := func(file protocol.FileDiff) int { return file.Added + file.Deleted }
	largest := slices.SortedStableFunc(slices.Values(p.Changes), func(a, b protocol.FileDiff) int { return size(b) - size(a) })
	largest = largest[:min(len(largest), shownChanges)]
	slices.SortFunc(largest, func(a, b protocol.FileDiff) int { return strings.Compare(a.Path, b.Path) })
	if len(largest) > 0 {
		p.line("")
	}
	for _, file := range largest {
		p.line("- %s %s, %s", code(file.Path), file.Kind, view.Dotted(fmt.Sprintf("+%d −%d", file.Added, file.Deleted), plain(file.Note)))
	}
	if more := len(p.Changes) - len(largest); more > 0 {
		p.line("- and %d more, none of them larger, which `autodev diff --stat` lists", more)
	}
	p.changesElsewhere()
}

func (p *page) work() {
	if p.Work.Total > 0 {
		p.block("## How it went")
		p.block("In the team's words. `autodev diff SEQ` shows a turn's changes.")
		p.moments(p.Work)
	}
}

func (p *page) moments(moments protocol.Moments) {
	p.line("")
	shown := moments.Latest[max(len(moments.Latest)-shownMoments, 0):]
	if earlier := moments.Total - len(shown); earlier > 0 {
		p.line("- %d earlier, which `autodev thread` shows", earlier)
	}
	for i, m := range shown {
		head, text := fmt.Sprintf("#%d, %s, **%s** (%s)", m.Seq, p.when(m.TS), plain(m.From), m.Kind), strings.TrimSpace(m.Text)
		switch {
		case m.Seq == 0:
			head = fmt.Sprintf("%s, the task **%s** merged", p.when(m.TS), plain(m.From))
		case p.Audit != nil && m.Seq == p.Audit.Seq:
			verdict, _, _ := strings.Cut(text, ".")
			text = verdict + ". Its words are above."
		case m.Kind == "done" && i == len(shown)-1:
			text = "Its summary is above."
		}
		if strings.Contains(text, "\n") {
			p.line("- %s:\n%s", head, indented("  ", quote(text)))
		} else {
			p.line("- %s: %s", head, plain(text))
		}
	}
}

func (p *page) decisions() {
	p.block("## What was decided")
	if p.Decisions.Total == 0 {
		p.block("No gate or audit has been decided.")
	} else {
		p.moments(p.Decisions)
	}
	if len(p.plan().Decisions) > 0 {
		p.block("The agents settled these themselves:")
		p.list(view.Decisions(p.plan().Decisions))
	}
	if memory := strings.TrimSpace(memoryStamp().ReplaceAllString(p.Memory, "")); memory != "" {
		p.block("The team's memory:")
		p.block("%s", quote(words.Cut(memory, memoryChars)))
	}
}

func (p *page) handoffs() {
	list := protocol.Section{Title: "Handoffs"}
	for i, h := range slices.Concat(p.Handoffs, p.plan().Handoffs) {
		line := view.Handoff(h.AccountHandoff)
		line.Text, line.Detail, line.At = fmt.Sprintf("%s: %s, because %s.", h.Participant, line.Text, h.Why), "a lane, {at}", h.TS
		if i < len(p.Handoffs) {
			line.Detail = fmt.Sprintf("post %d, {at}", h.Seq)
		}
		list.Lines = append(list.Lines, line)
		for _, mismatch := range h.Mismatches {
			list.Lines = append(list.Lines, protocol.Line{Text: mismatch})
		}
	}
	p.section(list)
}

func (p *page) cost() {
	p.block("## What it cost")
	p.block("| who | turns | time | tokens | est. cost |\n|---|--:|--:|--:|--:|")
	row := func(who string, spend protocol.Spend) {
		cost := "not reported"
		if spend.CostUSD > 0 {
			cost = plain(view.Dollars(spend.CostUSD))
		}
		p.line("| %s | %d | %s | %d | %s |", who, spend.Turns, view.Seconds(spend.Seconds), spend.Tokens(), cost)
	}
	for _, name := range slices.Sorted(maps.Keys(p.SpendBy)) {
		row(plain(name), p.SpendBy[name])
	}
	row("**total**", p.Spend)
	if p.Spend.CostUSD > 0 {
		p.block("Costs are %s. AutoDev's prices date from %s.", view.CostBasis, price.Date)
	}
}
