package report

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

func (p *page) losses() {
	if p.LossesProblem != "" {
		p.block("The ignored files could not be compared with their copies: %s", plain(p.LossesProblem))
	}
	if len(p.Losses) == 0 {
		return
	}
	p.block("## Ignored files that were deleted or overwritten")
	p.block("Git does not hold these, but AutoDev has copies. Each command leaves the team's work alone, and asks first.\n")
	for _, loss := range p.Losses[:min(len(p.Losses), shownChanges)] {
		restore := words.OnRun(protocol.RestoreTarget{Seq: loss.Seq, Ignored: true}.Command(), p.AddedID)
		p.line("- %s %s; %s brings it back", code(loss.Path), loss.Kind, code(restore))
	}
	if more := len(p.Losses) - shownChanges; more > 0 {
		p.line("- and %d more", more)
	}
}
