package protocol

// Report is what a run has done, checked, decided and spent.
type Report struct {
	// RunView's criteria have their proofs here.
	RunView
	// FullGoal is the confirmed goal, cut only if it is very long.
	FullGoal string `json:"fullGoal"`
	// Base is the commit that the run began from.
	Base string `json:"base,omitzero"`
	// Changes, Added, Deleted and LeftOut are those of the TeamDiff. ChangesProblem says why they could not be listed.
	Changes        []FileDiff `json:"changes"`
	Added          int        `json:"added"`
	Deleted        int        `json:"deleted"`
	LeftOut        []LeftOut  `json:"leftOut,omitzero"`
	ChangesProblem string     `json:"changesProblem,omitzero"`
	// Risks are the reasons to doubt the work, the gravest first.
	Risks []Line `json:"risks,omitzero"`
	// ChangedTests are the yardstick's files as of the last done. FailWithOldTests names the checks that fail without those changes.
	ChangedTests     []ChangedTest `json:"changedTests,omitzero"`
	FailWithOldTests []string      `json:"failWithOldTests,omitzero"`
	// Summary is the team's last done, and Audit the last verdict on one. Both are whole.
	Summary string        `json:"summary,omitzero"`
	Audit   *AuditVerdict `json:"audit,omitzero"`
	// Screenshots are the paths of those that the accepting audit took.
	Screenshots []string `json:"screenshots,omitzero"`
	// FailedTurns are the latest that came to nothing, oldest first.
	FailedTurns []FailedTurn `json:"failedTurns,omitzero"`
	// Losses are the user's ignored files that the run deleted or overwrote. LossesProblem says why they could not be listed.
	Losses        []Loss `json:"losses,omitzero"`
	LossesProblem string `json:"lossesProblem,omitzero"`
	// Work holds credited work, merged tasks and claims of done, and Decisions what was settled along the way.
	Work      Moments `json:"work"`
	Decisions Moments `json:"decisions"`
	// Handoffs holds every handoff, each with its packet.
	Handoffs []HandoffMoment `json:"handoffs,omitzero"`
	// Plan is set for a swarm.
	Plan   *PlanReport `json:"plan,omitzero"`
	Memory string      `json:"memory"`
	// Markdown is all of the above for a person, with agents' text made plain.
	Markdown string `json:"markdown,omitzero"`
	// Review is what the Review view draws. Only the RPC server fills it in.
	Review *ReviewView `json:"review,omitzero"`
}

// ChangedTest is a file of the yardstick that the run changed.
type ChangedTest struct {
	YardstickFile
	// Why is the accepting audit's reason, if it gave one.
	Why string `json:"why,omitzero"`
}

// AuditVerdict is what an audit made of a done.
type AuditVerdict struct {
	Seq      int64  `json:"seq"`
	Accepted bool   `json:"accepted"`
	Text     string `json:"text"`
}

// FailedTurn is a turn that failed, ended with no post, or was lost in a crash.
type FailedTurn struct {
	// TS is that of the last of the Times that it went just so.
	TS    Time   `json:"ts"`
	Times int    `json:"times"`
	From  string `json:"from"`
	// Lane is the task, if the turn was a lane's.
	Lane    string  `json:"lane,omitzero"`
	Outcome Outcome `json:"outcome"`
	// Problem is the cause, as far as it is known, with a program's exit code and last output.
	Problem string `json:"problem,omitzero"`
}

// Loss is an ignored or left-out file, or with a final slash a folder, that has a private copy.
type Loss struct {
	Change
	// Seq is the checkpoint that has it as the user left it.
	Seq int64 `json:"seq"`
}

// Moments are the latest of Total, oldest first.
type Moments struct {
	Latest []Moment `json:"latest"`
	Total  int      `json:"total"`
}

// Moment is a post that is worth reporting.
type Moment struct {
	Seq  int64  `json:"seq"`
	TS   Time   `json:"ts"`
	From string `json:"from"`
	// Kind is work, done, gate, review, answer, message or restore. More may be added.
	// A merge is no post, so its Seq is zero; it is From its task.
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// HandoffMoment is a handoff, and the post that completed it.
type HandoffMoment struct {
	Seq int64 `json:"seq"`
	TS  Time  `json:"ts"`
	AccountHandoff
}

// PlanReport is what a swarm's report has beyond its view, which holds the tasks and the epochs.
type PlanReport struct {
	// Handoffs are the lanes', each with its packet. Their Participant is the task, and their Seq the act's.
	Handoffs  []HandoffMoment `json:"handoffs,omitzero"`
	Decisions []MadeDecision  `json:"decisions,omitzero"`
}
