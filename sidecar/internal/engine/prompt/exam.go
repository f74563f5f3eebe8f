package prompt

import (
	"autodev/shared/protocol"
)

// ExamBrief tells the examiner its job.
func (t Templates) ExamBrief(team protocol.Team, goal Goal) string {
	goal.Criteria = nil // its prompt has them, with their proofs
	return t.Render("exam-brief.md", struct {
		Goal       Goal
		Checks     []protocol.Check
		TimeoutMin int
	}{goal, team.Config.Checks, protocol.ProofTimeoutMin})
}

// Exam asks for the criteria, or if there are some, for their revision.
func (t Templates) Exam(criteria []protocol.Criterion) string { return t.Render("exam.md", criteria) }

// Trial is what a new proof has done, and why it is refused, if it is.
type Trial struct {
	ID string
	protocol.ProofRecord
	Refusal error
}

// Trials shows whoever wrote some proofs what came of them.
func (t Templates) Trials(trials []Trial) string { return t.Render("trials.md", trials) }

// Criteria shows the audit what the proofs made of the result.
func (t Templates) Criteria(criteria []protocol.Criterion) string {
	return t.Render("criteria", criteria)
}
