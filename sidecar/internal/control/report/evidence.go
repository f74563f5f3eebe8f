package report

import (
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
)

// section writes the lines of one that the Review view has too.
func (p *page) section(s protocol.Section) {
	if len(s.Lines) == 0 {
		return
	}
	p.block("## %s\n", plain(s.Title))
	for _, line := range s.Lines {
		p.line("- %s", plain(line.Text))
	}
	for _, note := range s.Notes {
		p.block("%s", plain(note.Text))
	}
}

func (p *page) risks() { p.section(protocol.Section{Title: "Risks", Lines: view.Risks(p.Report)}) }

func (p *page) changedTests() { p.section(view.ChangedTests(p.Report)) }

// statements are never cut, as an audit's warnings tend to come last.
func (p *page) statements() {
	for _, s := range view.Statements(p.Report) {
		p.block("## %s", s.Title)
		p.block("%s", quote(s.Text))
	}
}

func (p *page) criteria() {
	if len(p.Criteria) > 0 {
		p.block("## Criteria\n")
	}
	for _, row := range view.CriterionRows(p.Criteria) {
		p.line("- %s **%s** %s: %s", row.Sign.Glyph, row.Sign.Label, plain(row.ID), plain(row.Text))
		if row.Why != "" {
			p.line("  - The audit says: %s", plain(row.Why))
		}
	}
}

func (p *page) checks() {
	p.block("## What was checked")
	switch {
	case len(p.Checks) == 0:
		p.block("No check has run.")
	case p.ChecksOpening:
		p.block("Before any work:\n")
	case p.Status == protocol.Completed:
		p.block("On the finished work:\n")
	default:
		p.block("When the checks last ran, which may be before the latest changes:\n")
	}
	for _, check := range p.Checks {
		switch {
		case !check.Passed:
			p.line("- %s **failed**: %s; see %s", plain(check.Name), plain(check.Problem), code(check.Log))
			p.output(check.Tail)
		case check.Flaky:
			p.line("- %s passed in %s, and is **flaky**", plain(check.Name), span(check.Seconds))
		default:
			p.line("- %s passed in %s", plain(check.Name), span(check.Seconds))
		}
	}
}

func (p *page) failedTurns() {
	if len(p.FailedTurns) > 0 {
		p.block("## Turns that failed\n")
	}
	earlier := max(len(p.FailedTurns)-shownMoments, 0)
	if earlier > 0 {
		p.line("- %d earlier, which `autodev report --json` has", earlier)
	}
	for _, turn := range p.FailedTurns[earlier:] {
		p.line("- %s: %s", p.when(turn.TS), plain(view.FailedTurn(turn)))
		p.output(turn.Problem)
	}
}

// output goes under the item of a list.
func (p *page) output(text string) {
	if text = strings.Trim(text, "\n"); strings.TrimSpace(text) != "" {
		p.line("%s", inItem(fence(text)))
	}
}

func (p *page) proofs() {
	heading := "## Proofs"
	for _, c := range p.Criteria {
		if len(c.Proofs) == 0 {
			continue
		}
		if heading != "" {
			p.block("%s", heading)
			heading = ""
		}
		p.block("### %s: %s", plain(c.ID), plain(c.Text))
		for _, line := range view.ProofLines(c) {
			if line.Code {
				p.line("%s", fence(line.Text))
			} else {
				p.block("%s", plain(line.Text))
			}
		}
	}
}

func (p *page) screenshots() {
	if len(p.Screenshots) > 0 {
		p.block("## The audit's screenshots")
		p.block("The Review tab shows them, in the editor and in `autodev serve`.\n")
	}
	for _, path := range p.Screenshots {
		p.line("- %s", code(path))
	}
}
