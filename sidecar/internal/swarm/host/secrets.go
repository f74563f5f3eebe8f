package host

import (
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/secret"
)

// maskAct returns an act with no secret in its prose. Commands are run, or approved,
// word for word, so one that holds a secret is refused before it comes this far.
func maskAct(known *secret.Known, act protocol.Act) protocol.Act {
	known.MaskAll(&act.Report, &act.Summary)
	letter := func(l *protocol.Letter) {
		known.MaskAll(&l.Text, &l.Assumption)
		l.Options = known.MaskEach(l.Options)
	}
	secret.Edit(&act.Notify, letter)
	secret.Edit(&act.Ask, letter)
	secret.Edit(&act.Reply, func(r *protocol.Reply) { known.MaskAll(&r.Text) })
	secret.Edit(&act.Escalate, func(e *protocol.Escalation) {
		known.MaskAll(&e.Text)
		e.Options = known.MaskEach(e.Options)
	})
	secret.Edit(&act.Exit, func(e *protocol.LaneExit) { known.MaskAll(&e.Blocked) })
	secret.Edit(&act.MergeStep, func(s *protocol.MergeStep) { known.MaskAll(&s.Text) })
	secret.Edit(&act.LeadDown, func(d *protocol.LeadDown) { known.MaskAll(&d.Why) })
	secret.Edit(&act.Decide, func(d *protocol.Decision) {
		known.MaskAll(&d.Choice, &d.Why, &d.Reverse)
		d.Options = known.MaskEach(d.Options)
	})
	secret.Edit(&act.Plan, func(p *protocol.Plan) {
		p.Tasks = slices.Clone(p.Tasks)
		for i := range p.Tasks {
			known.MaskAll(&p.Tasks[i].Brief)
			p.Tasks[i].Criteria = known.MaskEach(p.Tasks[i].Criteria)
		}
	})
	return act
}
