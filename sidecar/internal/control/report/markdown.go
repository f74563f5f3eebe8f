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
	shownChanges = 50
	needChars    = 2000
	memoryChars  = 10_000
)

type page struct {
	protocol.Report
	zone *time.Location
	text strings.Builder
}

// Markdown is the report for a person, most urgent first.
func Markdown(report protocol.Report, zone *time.Location) string {
	p := &page{Report: report, zone: zone}
	p.heading()
	if report.Run != "" {
		for _, section := range []func(){p.needs, p.losses, p.goal, p.tasks, p.changes, p.checks, p.decisions, p.handoffs, p.epochs, p.cost} {
			section()
		}
	}
	return strings.TrimSpace(p.text.String()) + "\n"
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(&p.text, format+"\n", args...) }

// block begins a paragraph or a heading, after a blank line.
func (p *page) block(format string, args ...any) { p.line("\n"+format, args...) }

func (p *page) when(t protocol.Time) string { return t.In(p.zone).Format("Mon 2 Jan 15:04") }

func (p *page) heading() {
	status := strings.ToLower(view.Headline(p.RunView).Label)
	p.line("# AutoDev in %s: %s", plain(filepath.Base(p.Root)), plain(status))
	if p.Reason != "" {
		p.block("%s", plain(p.Reason))
	}
	if p.Next != "" {
		p.block("Next: %s", code(p.Next))
	}
	if p.Worktree != nil && p.Worktree.Merge != "" {
		p.block("The work is on the branch %s; %s brings it in.", code(p.Worktree.Branch), code(p.Worktree.Merge))
	}
}

func (p *page) needs() {
	if len(p.NeedsYou) > 0 {
		p.block("## Needs you")
	}
	for _, need := range p.NeedsYou {
		p.block("**%s from %s**", plain(string(need.Kind)), plain(need.From))
		p.block("%s", quote(words.Cut(need.Text, needChars)))
		if need.Action != "" {
			p.block("%s", fence(need.Action))
		}
		commands := view.Commands(need)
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
	switch {
	case p.ChangesProblem != "":
		p.block("The files could not be listed: %s", plain(p.ChangesProblem))
	case len(p.Changes) == 0:
		p.block("No file has changed since %s.", p.when(p.Began))
	default:
		p.block("Since %s:\n", p.when(p.Began))
	}
	for _, change := range p.Changes[:min(len(p.Changes), shownChanges)] {
		p.line("- %s %s", code(change.Path), change.Kind)
	}
	if more := len(p.Changes) - shownChanges; more > 0 {
		p.line("- and %d more", more)
	}
	p.changesElsewhere()
	if p.Work.Total > 0 {
		p.block("In the team's words (`autodev diff SEQ` shows a turn's changes):")
		p.moments(p.Work)
	}
}

func (p *page) moments(moments protocol.Moments) {
	p.line("")
	if earlier := moments.Total - len(moments.Latest); earlier > 0 {
		p.line("- %d earlier, which `autodev thread` shows", earlier)
	}
	for _, m := range moments.Latest {
		p.line("- #%d, %s, **%s** (%s): %s", m.Seq, p.when(m.TS), plain(m.From), m.Kind, plain(m.Text))
	}
}

func (p *page) checks() {
	p.block("## What was checked")
	switch {
	case len(p.Checks) == 0:
		p.block("No check has run.")
	case p.Status == protocol.Completed:
		p.block("On the finished work:\n")
	default:
		p.block("When the checks last ran, which may be before the latest changes:\n")
	}
	for _, check := range p.Checks {
		if check.Passed {
			p.line("- %s passed in %s", plain(check.Name), span(check.Seconds))
		} else {
			p.line("- %s **failed**: %s; see %s", plain(check.Name), plain(check.Problem), code(check.Log))
		}
		if check.Flaky {
			p.line("- %s is **flaky**: it failed, and then passed with the files unchanged", plain(check.Name))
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
	p.choices()
	if memory := strings.TrimSpace(memoryStamp.ReplaceAllString(p.Memory, "")); memory != "" {
		p.block("The team's memory:")
		p.block("%s", quote(words.Cut(memory, memoryChars)))
	}
}

func (p *page) handoffs() {
	if len(p.Handoffs)+len(p.plan().Handoffs) > 0 {
		p.block("## Handoffs\n")
	}
	for i, h := range slices.Concat(p.Handoffs, p.plan().Handoffs) {
		post := "a lane"
		if i < len(p.Handoffs) {
			post = fmt.Sprint("#", h.Seq)
		}
		where, outcome := "in a fresh session", "accepted"
		if h.To.Account != h.From.Account {
			where = "with " + code("@"+h.To.Account)
		}
		if !h.Accepted {
			outcome = "**not accepted** (" + plain(strings.Join(h.Mismatches, "; ")) + ")"
		}
		if h.IntentMissing {
			outcome += ", with its intent missing"
		}
		p.line("- %s, %s, **%s** went on %s, because %s. Its packet %s was %s.",
			post, p.when(h.TS), plain(h.Participant), where, plain(h.Why), code(h.Packet), outcome)
	}
}

func (p *page) cost() {
	p.block("## What it cost")
	p.block("| who | turns | time | tokens | est. cost |\n|---|--:|--:|--:|--:|")
	row := func(who string, spend protocol.Spend) {
		cost := "not reported"
		if spend.CostUSD > 0 {
			cost = fmt.Sprintf(`\$%.2f`, spend.CostUSD)
		}
		p.line("| %s | %d | %s | %d | %s |", who, spend.Turns, span(spend.Seconds), spend.Tokens(), cost)
	}
	for _, name := range slices.Sorted(maps.Keys(p.SpendBy)) {
		row(plain(name), p.SpendBy[name])
	}
	row("**total**", p.Spend)
	if p.Spend.CostUSD > 0 {
		p.block("Costs are %s. AutoDev's prices date from %s.", view.CostBasis, price.Date)
	}
}

func span(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second)
}
