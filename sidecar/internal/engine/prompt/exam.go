package prompt

import (
	"maps"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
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

// Exam asks for the criteria, or if the thread has its own, for their revision. Those that
// the team was told of, and that are not its own, have their proofs on another machine.
func (t Templates) Exam(own, told []protocol.Criterion, proofs []Doubt) string {
	var files []proofFile
	for _, proof := range proofs {
		for _, name := range slices.Sorted(maps.Keys(proof.Files)) {
			files = append(files, proofFile{proof.ID, name, proof.Files[name]})
		}
	}
	for i := range files {
		files[i].Text = words.Cut(files[i].Text, max(proofFilesChars/len(files), 1))
	}
	return t.Render("exam.md", struct {
		Own, Told []protocol.Criterion
		Files     []proofFile
	}{own, told, files})
}

// proofFilesChars bounds all the proofs' files in one prompt.
const proofFilesChars = 60_000

type proofFile struct{ ID, Path, Text string }

// ReviewCriteria ends a review's prompt.
func (t Templates) ReviewCriteria(criteria []protocol.Criterion, doubts []Doubt) string {
	return t.Render("review-criteria.md", Evidence{Criteria: criteria, Doubts: doubts})
}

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
