package prompt

import "autodev/shared/protocol"

// maxAuditChanges bounds the list of changed files; the auditor reads the diff itself.
const maxAuditChanges = 100

// AuditBrief tells the auditor its job.
func (t Templates) AuditBrief(team protocol.Team, goal Goal) string {
	goal.Criteria = nil // its prompt has them, with what their proofs did
	return t.Render("audit-brief.md", struct {
		Goal   Goal
		Checks []protocol.Check
	}{goal, team.Config.Checks})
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
