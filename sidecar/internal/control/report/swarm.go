package report

import (
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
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
		p.line("| %s | %s | %s |", plain(lane.Task), plain(view.Dotted(lane.Summary, lane.Facts)), plain(lane.Brief))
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
