package prompt

import (
	"maps"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// maxAuditChanges bounds the list of changed files; the auditor reads the diff itself.
const maxAuditChanges = 100

// AuditBrief tells the auditor its job.
func (t Templates) AuditBrief(team protocol.Team, goal Goal) string {
	return t.judgeBrief("audit-brief.md", team, goal)
}

// ExamBrief tells the examiner its job.
func (t Templates) ExamBrief(team protocol.Team, goal Goal) string {
	return t.judgeBrief("exam-brief.md", team, goal)
}

func (t Templates) judgeBrief(name string, team protocol.Team, goal Goal) string {
	goal.Criteria = nil // Its prompt has them, with their proofs.
	return t.Render(name, struct {
		Goal       Goal
		Checks     []protocol.Check
		TimeoutMin int
	}{goal, team.Config.Checks, protocol.ProofTimeoutMin})
}

// Evidence is what an audit is given beside the goal.
type Evidence struct {
	// Base is the commit at which the run began, if there was one.
	Base     string
	Changes  []protocol.Change
	Checks   []protocol.CheckResult
	Criteria []protocol.Criterion
	// NoExam leaves it to the audit to write the criteria.
	NoExam    bool
	Doubts    []Doubt
	Yardstick []protocol.YardstickFile
	// YardstickFailures tells of the checks that fail with the base's versions of those files.
	YardstickFailures string
	// News holds the latest posts with which the run's pull request has reopened it.
	News []protocol.Post
}

// Doubt is a proof that may be at fault itself, with its source.
type Doubt struct {
	ID string
	protocol.ProofRecord
	Files map[string]string
}

// Audit lays out the evidence.
func (t Templates) Audit(evidence Evidence) string {
	more := max(len(evidence.Changes)-maxAuditChanges, 0)
	evidence.Changes = evidence.Changes[:len(evidence.Changes)-more]
	return t.Render("audit.md", struct {
		Evidence
		MoreChanges int
	}{evidence, more})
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
