package engine

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/ledger"
)

// goal is the goal as it now stands, for the end of any role's brief.
func (e *engine) goal() (prompt.Goal, error) {
	goal, err := e.correctedGoal()
	goal.Criteria = e.state.Criteria
	if inPart := e.job.Examiner == nil; e.job.Criteria != nil && (inPart || len(goal.Criteria) == 0) {
		goal.Criteria, goal.InPart = e.job.Criteria(), inPart
	}
	return goal, err
}

func (e *engine) correctedGoal() (prompt.Goal, error) {
	if e.job.Corrections != nil {
		all := e.job.Corrections()
		return prompt.NewGoal(e.team.Goal, all, len(all)), nil
	}
	if kept := &e.corrections; kept.total != e.state.CorrectionTotal {
		newest, err := ledger.Corrections(e.Run, e.state.Corrections...)
		if err != nil {
			return prompt.Goal{}, err
		}
		*kept = keptCorrections{newest, e.state.CorrectionTotal}
	}
	return prompt.NewGoal(e.team.Goal, e.corrections.newest, e.corrections.total), nil
}

// keptCorrections last from turn to turn, as each costs a search of the thread.
type keptCorrections struct {
	newest []protocol.Correction
	total  int
}
