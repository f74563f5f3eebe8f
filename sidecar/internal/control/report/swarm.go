package report

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// AddAct takes the next act of a swarm's log.
func (s *Summary) AddAct(act protocol.Act) {
	if s.Plan == nil {
		s.Plan = &protocol.PlanReport{}
	}
	switch {
	case act.Handoff != nil:
		moment := protocol.HandoffMoment{Seq: act.Seq, TS: act.TS, AccountHandoff: act.Handoff.AccountHandoff}
		moment.Participant = act.From
		s.Plan.Handoffs = append(s.Plan.Handoffs, moment)
	case act.Decide != nil:
		s.Plan.Decisions = append(s.Plan.Decisions, protocol.MadeDecision{From: act.From, TS: act.TS, Decision: *act.Decide})
	}
}

func (p *page) plan() protocol.PlanReport {
	if p.Plan == nil {
		return protocol.PlanReport{}
	}
	return *p.Plan
}

func (p *page) tasks() {
	if p.Swarm == nil || len(p.Swarm.Lanes) == 0 {
		return
	}
	p.block("## The plan")
	p.block("| task | state | brief |\n|---|---|---|")
	for _, lane := range view.LaneRows(p.Swarm.Lanes, p.Swarm.Host, p.Alive) {
		state := view.Dotted(lane.Summary, rules.Tally(lane.Criteria))
		if lane.SentBack > 0 {
			state += fmt.Sprintf(" (sent back: %d)", lane.SentBack)
		}
		p.line("| %s | %s | %s |", plain(lane.Task), plain(state), plain(lane.Brief))
	}
}

// changesElsewhere names the tasks that merged in the config's other repos, whose files are not listed.
func (p *page) changesElsewhere() {
	if p.Swarm == nil {
		return
	}
	landed := slices.DeleteFunc(slices.Clone(p.Swarm.Lanes), func(lane protocol.LaneView) bool {
		return lane.Repo == "" || lane.State != protocol.TaskMerged
	})
	if len(landed) > 0 {
		p.block("Merged in other repositories:\n")
	}
	for _, lane := range landed {
		p.line("- %s in %s, up to commit %.12s", plain(lane.Task), code(lane.Repo), lane.Commit)
	}
}

func (p *page) choices() {
	if len(p.plan().Decisions) > 0 {
		p.block("The agents settled these themselves:\n")
	}
	short := func(text string) string { return plain(strings.TrimRight(words.Cut(text, momentChars), ". ")) }
	for _, d := range p.plan().Decisions {
		p.line("- %s, **%s**: %s. Options: %s. Why: %s. To reverse it: %s.",
			p.when(d.TS), plain(d.From), short(d.Choice), short(strings.Join(d.Options, "; ")), short(d.Why), short(d.Reverse))
	}
}

func (p *page) epochs() {
	if p.Swarm == nil || len(p.Swarm.Epochs) < 2 {
		return
	}
	p.block("## Who led\n")
	for _, e := range p.Swarm.Epochs {
		how := "."
		if e.Kind != protocol.FirstClaim {
			how = fmt.Sprintf(", after a %s, because %s. %s", plain(string(e.Kind)), plain(e.Why), packetOf(e))
		}
		p.line("- Epoch %d, %s: **%s** on %s%s", e.Epoch, p.when(e.Since), plain(e.To.Name), code("@"+e.To.Account), how)
	}
}

func packetOf(e protocol.Epoch) string {
	outcome := "was accepted"
	switch {
	case e.Packet == "":
		return "It had no packet, so the last lead's intent is missing."
	case e.Acceptance == nil:
		outcome = "has not been verified"
	case len(e.Acceptance.Mismatches) > 0:
		outcome = "was **not accepted** (" + plain(strings.Join(e.Acceptance.Mismatches, "; ")) + ")"
	}
	return fmt.Sprintf("Its packet %s %s.", code(e.Packet), outcome)
}
