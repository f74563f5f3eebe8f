package protocol

// StatusParams asks for a RunView.
type StatusParams struct {
	Target
	// LeftBehind adds the processes that agents left running, which is slow.
	LeftBehind bool `json:"leftBehind,omitzero"`
}

// GoalParams is a new text for goal.md.
type GoalParams struct {
	Target
	Text string `json:"text"`
}

// PrepareParams is what the user asks of `autodev run`.
type PrepareParams struct {
	Target
	// Goal is absent to go on with the one in goal.md.
	Goal string `json:"goal,omitzero"`
	// Worktree gives the run a worktree and a branch of its own.
	Worktree bool `json:"worktree,omitzero"`
	// Swarm makes this run a swarm, and gives the team a lead if it has none.
	Swarm bool `json:"swarm,omitzero"`
}

// RunParams repeats PrepareParams, with the Digest of the StartPlan that the user agreed to.
type RunParams struct {
	PrepareParams
	Digest string `json:"digest"`
	// Until is a time as in PauseAtParams; absent for a run that goes on until it is done.
	Until string `json:"until,omitzero"`
	// NoSandbox is the user's choice to run this project's agents unconfined, and is remembered.
	NoSandbox bool `json:"noSandbox,omitzero"`
}

// Never is the time to pause at that withdraws the one that was given.
const Never = "never"

// PauseAtParams says when a run is to pause.
type PauseAtParams struct {
	Target
	// Until is a time as `run --until` takes it, such as 7am or 2h30m, on the server's clock; or "never".
	Until string `json:"until"`
}

// ConfirmParams has the Digest of the Proposal that the user was shown.
type ConfirmParams struct {
	Target
	Digest string `json:"digest"`
	// NoSandbox is the user's choice to run this project's agents unconfined, and is remembered.
	NoSandbox bool `json:"noSandbox,omitzero"`
}

// SendParams is a message from the user.
type SendParams struct {
	Target
	Text string `json:"text"`
	// To gives a participant the next turn.
	To string `json:"to,omitzero"`
	// Now ends the turn under way, keeps its files, and starts the next with the message.
	Now bool `json:"now,omitzero"`
	// Comments on the team's diff follow Text, which may then be empty, in the same message.
	Comments []Comment `json:"comments,omitzero"`
}

// ItemParams names a Need.
type ItemParams struct {
	Target
	// ID is never empty, so that a late click cannot answer a later gate.
	ID string `json:"id"`
	// Digest is that of the Need that the user was shown, so that no other is answered in its place.
	Digest string `json:"digest,omitzero"`
}

// ApproveParams approves a gate.
type ApproveParams struct {
	ItemParams
	Reason string `json:"reason,omitzero"`
	// ForRun approves this exact action for the rest of the run.
	ForRun bool `json:"forRun,omitzero"`
	// Keep also writes a grant to the config's sandbox, and confirms that edit alone.
	Keep bool `json:"keep,omitzero"`
}

// DenyParams denies a gate.
type DenyParams struct {
	ItemParams
	Reason string `json:"reason,omitzero"`
}

// AnswerParams answers a notice or a question.
type AnswerParams struct {
	ItemParams
	Text string `json:"text"`
}

// MergeParams names what to merge.
type MergeParams struct {
	Target
	// Branch names an archived run's; absent for this run's.
	Branch string `json:"branch,omitzero"`
	// Allow holds the id of each credential of the preview that the user lets through.
	Allow []string `json:"allow,omitzero"`
}

// DiffParams names a turn by its post.
type DiffParams struct {
	Target
	// Lane names a task, to read its lane in place of the run.
	Lane string `json:"lane,omitzero"`
	Seq  int64  `json:"seq"`
	// From compares with the files as they were at that post, in place of the last checkpoint.
	From *int64 `json:"from,omitzero"`
	// Credited compares with the last credited post, as a post's changes do, in place of the last checkpoint.
	Credited bool `json:"credited,omitzero"`
	// Patch adds a unified diff to each file.
	Patch bool `json:"patch,omitzero"`
}

// FileParams names one side of a FileDiff.
type FileParams struct {
	Target
	// Lane is that of the DiffParams.
	Lane string `json:"lane,omitzero"`
	FileVersion
}

// RestorePreviewParams names what to bring back.
type RestorePreviewParams struct {
	Target
	RestoreTarget
}

// RestoreParams adds the Digest of the RestorePreview that the user was shown.
type RestoreParams struct {
	RestorePreviewParams
	Digest string `json:"digest"`
}

// Task is the lane's, or empty for the run.
func (p DiffParams) Task() string { return p.Lane }

// Task is the lane's, or empty for the run.
func (p FileParams) Task() string { return p.Lane }

// Item lets a server read any params that name a need.
func (p ItemParams) Item() ItemParams { return p }
