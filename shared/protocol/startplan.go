package protocol

// StartKind is what `autodev run` comes to.
type StartKind string

// The kinds of start.
const (
	// StartJoin: the run is alive, so there is only watching to do.
	StartJoin StartKind = "join"
	// StartFinished: the run has met this goal.
	StartFinished StartKind = "finished"
	// StartReady: all is confirmed, so the run can start unasked.
	StartReady StartKind = "start"
	// StartConfirm: the user must agree to the Proposal, and to archiving Earlier.
	StartConfirm StartKind = "confirm"
)

// StartPlan is what it takes to have a run pursue a goal.
type StartPlan struct {
	// LeadNote tells of a lead that was not asked for. Only the RPC server fills it in.
	LeadNote string `json:"leadNote,omitzero"`
	Shown
	Kind StartKind `json:"kind"`
	// Digest names this very plan, so that no other is carried out in its place.
	Digest string `json:"digest"`
	// Goal is the goal that will be pursued.
	Goal string `json:"goal"`
	// ReplacedGoal is where the goal now in goal.md will be kept, if Goal replaces one that no run has pursued.
	ReplacedGoal string `json:"replacedGoal,omitzero"`
	// Proposal is absent if there is nothing to start.
	Proposal *Proposal `json:"proposal,omitzero"`
	// Earlier is the run that would be archived, with the fate of its worktree.
	Earlier *RunView `json:"earlier,omitzero"`
	// Written holds the files that were written to set the project up.
	Written []string `json:"written,omitzero"`
}

// RunResult is what carrying out a StartPlan did.
type RunResult struct {
	Shown
	StartResult
	// Archived is absent unless the plan had an earlier run.
	Archived *ArchiveResult `json:"archived,omitzero"`
}

// GoalView is goal.md, confirmed or not.
type GoalView struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Confirmed is the whole of the goal that the run pursues.
	Confirmed string `json:"confirmed,omitzero"`
}

// NewRunPreview is what archiving a run would do beyond its records.
type NewRunPreview struct {
	Shown
	// Worktree is absent if the run has none.
	Worktree *WorktreeView `json:"worktree,omitzero"`
}
