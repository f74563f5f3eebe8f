package engine

import (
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
	newest, err := ledger.Corrections(e.Run, e.state.Corrections...)
	return prompt.NewGoal(e.team.Goal, newest, e.state.CorrectionTotal), err
}
