package protocol

// RunView is where a run stands, with the requests in its inbox counted as carried out.
type RunView struct {
	Status Status `json:"status"`
	// AddedID is set for a run that was added to the queue. A command for it needs this as --run.
	AddedID string `json:"addedId,omitzero"`
	// Merged means that such a run's work is merged and its worktree removed, so it can only be read.
	Merged bool `json:"merged,omitzero"`
	// Archived means that another run has taken this one's place, so it can only be read.
	Archived bool `json:"archived,omitzero"`
	// Alive is whether a daemon runs. An active status without one is a run that died.
	Alive bool `json:"alive"`
	// PID is the daemon's; zero if none is alive.
	PID int `json:"pid"`
	// Reason is one sentence on why the run is not working; Next is the command that goes on.
	Reason string `json:"reason"`
	Next   string `json:"next,omitzero"`
	Cause  Cause  `json:"cause,omitzero"`
	// Until is when a wait ends.
	Until Time `json:"until,omitzero"`
	// Deadline is when the run will pause, as `run --until` asked.
	Deadline Time `json:"deadline,omitzero"`
	// Halting is the status that the user has asked a live daemon to stop in.
	Halting Status `json:"halting,omitzero"`

	// Root is the project's folder, and Dir the run's folder on this machine.
	Root string `json:"root"`
	Dir  string `json:"dir"`
	// Worktree is absent for a run that works in Root.
	Worktree *WorktreeView `json:"worktree,omitzero"`
	// Run is the run's id; empty until it first starts.
	Run   string `json:"run,omitzero"`
	Began Time   `json:"began,omitzero"`
	// Goal is the start of the confirmed goal, on one line.
	Goal string `json:"goal,omitzero"`
	// Draft is the digest of .autodev/ until the run first starts. When it changes, so has the proposal.
	Draft string `json:"draft,omitzero"`
	// Seq is the last post.
	Seq int64 `json:"seq"`
	// Participants is the confirmed team; absent until there is one.
	Participants []Member `json:"participants,omitzero"`

	Speaking *Speaking `json:"speaking,omitzero"`
	NeedsYou []Need    `json:"needsYou"`
	// Queued holds the messages and answers that are not on the thread yet.
	Queued []QueuedMessage `json:"queued"`
	// Unread holds the seq of each that is on the thread, and that no agent has been given yet.
	Unread []int64 `json:"unread,omitzero"`
	// Checks is the latest pass over the user's checks.
	Checks []CheckResult `json:"checks"`
	// ChecksOpening is set if that pass was the one before any work.
	ChecksOpening bool `json:"checksOpening,omitzero"`
	// Criteria is empty until the examiner has written them.
	Criteria []Criterion `json:"criteria"`
	// Examining is set while it writes or revises them.
	Examining bool `json:"examining,omitzero"`
	// Spend totals the turns that have ended, and SpendBy splits it by speaker.
	Spend   Spend            `json:"spend"`
	SpendBy map[string]Spend `json:"spendBy,omitzero"`
	// Capacity is that of the account in use, and Pool that of each that the run may use.
	// Both are as last read: a view asks no provider.
	Capacity *Capacity  `json:"capacity,omitzero"`
	Pool     []Capacity `json:"pool,omitzero"`
	// Swarm is absent unless the run has a lead.
	Swarm *SwarmView `json:"swarm,omitzero"`
	// Pull is absent unless the run was added with `--pr`.
	Pull *PullView `json:"pull,omitzero"`
	// LeftBehind is absent unless it was asked for.
	LeftBehind []LeftBehind `json:"leftBehind,omitzero"`
	// SuspendAt is when the machine will be suspended, unless the user cancels.
	SuspendAt Time `json:"suspendAt,omitzero"`
	// Demo marks the demo's run.
	Demo bool `json:"demo,omitzero"`
	// Unconfined says why, if the user has turned the sandbox off.
	Unconfined string `json:"unconfined,omitzero"`
}

// Member is a participant as a view names it.
type Member struct {
	Name     string   `json:"name"`
	Provider Provider `json:"provider"`
	Model    string   `json:"model,omitzero"`
	// Lead marks the one who leads first.
	Lead bool `json:"lead,omitzero"`
}

// Speaking is the turn under way.
type Speaking struct {
	Launch
	Since Time `json:"since"`
}

// NeedKind is what a run needs the user for.
type NeedKind string

// The kinds of need. Readers must show kinds that they do not know as plain text.
const (
	NeedGate     NeedKind = "gate"
	NeedQuestion NeedKind = "question"
	NeedNotice   NeedKind = "notice"
	NeedConfirm  NeedKind = "confirm"
)

// Need is one item under Needs you.
type Need struct {
	ID   string   `json:"id"`
	Kind NeedKind `json:"kind"`
	From string   `json:"from"`
	Text string   `json:"text"`
	// AddedID is as in its run's RunView.
	AddedID string `json:"addedId,omitzero"`
	// Digest names this very item of this very run.
	Digest string `json:"digest,omitzero"`
	// Seq is the post that raised it.
	Seq int64 `json:"seq,omitzero"`
	// Options are the answers that a question or a notice offers: at most three short lines. Any other answer will do too.
	Options []string `json:"options,omitzero"`
	// Action is the exact command or deed that a gate asks for.
	Action string `json:"action,omitzero"`
	// Edited lists the scripts and hooks that the action would run, and that the run has changed.
	Edited []string `json:"edited,omitzero"`
	// Pushes say what the action would send.
	Pushes []Push `json:"pushes,omitzero"`
	// Confined means that the action, once approved, runs outside a sandbox that the agent is in.
	Confined bool `json:"confined,omitzero"`
	// Unproved marks the gate that asks to accept the work with criteria unproved.
	Unproved bool `json:"unproved,omitzero"`
	// Holds is set while a notice holds the browser tools. Pinned means that
	// only Release ends the hold, and Answered that nothing else is left to do.
	Holds    bool `json:"holds,omitzero"`
	Pinned   bool `json:"pinned,omitzero"`
	Answered bool `json:"answered,omitzero"`
	// Class marks a swarm's escalation, which has no post on the run's thread. Lane is
	// the task that it parks, and LaneSeq the post on that lane's thread that raised it.
	Class   Class  `json:"class,omitzero"`
	Lane    string `json:"lane,omitzero"`
	LaneSeq int64  `json:"laneSeq,omitzero"`
	// Worktree is that lane's, in which the paths of Text are.
	Worktree *WorktreeView `json:"worktree,omitzero"`
}

// LeftBehind is a process that outlived the turn or check that started it.
type LeftBehind struct {
	PID     int    `json:"pid"`
	Command string `json:"command"`
}

// Proposal is what the user is shown before they confirm a team.
type Proposal struct {
	Shown
	// Digest names these very files, so that a later edit is not confirmed with them.
	Digest string `json:"digest"`
	Team   Team   `json:"team"`
	// First means that nothing has been confirmed on this machine.
	First bool `json:"first"`
	// Edits is empty when there is nothing to confirm.
	Edits []Edit `json:"edits"`
	// Earlier is the run that confirming archives, with the fate of its worktree.
	Earlier *RunView `json:"earlier,omitzero"`
	// Payers are the accounts that the run may spend.
	Payers []Payer `json:"payers,omitzero"`
	// HookNotice says which commit hooks will judge the work, if any.
	HookNotice string `json:"hookNotice,omitzero"`
	// Baseline is absent when a start would leave the repository alone.
	Baseline *BaselineView `json:"baseline,omitzero"`
	// Worktree means that the run works in one of its own. Seed is what that would
	// be given of the user's uncommitted changes, if it has yet to be made.
	Worktree bool          `json:"worktree,omitzero"`
	Seed     *BaselineView `json:"seed,omitzero"`
	// Uncopied names the ignored and left-out files that are past the limits for private copies.
	Uncopied []LeftOut `json:"uncopied,omitzero"`
	// Confinement is how a start would confine agents.
	Confinement Confinement `json:"confinement,omitzero"`
}

// Edit is one file of .autodev/, as it was confirmed and as it is.
type Edit struct {
	Change
	Before string `json:"before"`
	After  string `json:"after"`
}

// BaselineView is what a start would commit.
type BaselineView struct {
	Branch  string    `json:"branch"`
	Changes []Change  `json:"changes"`
	LeftOut []LeftOut `json:"leftOut,omitzero"`
}

// StartResult is the daemon that has the run.
type StartResult struct {
	PID int `json:"pid"`
	// Launched is false if it was already running.
	Launched bool `json:"launched"`
}

// Receipt says that a request is stored, and whether a daemon will read it.
type Receipt struct {
	Request Request `json:"request"`
	// StartResult is zero if the request waits in the inbox; Next then starts the run.
	StartResult
	Next string `json:"next,omitzero"`
	// InQueue means that the queue will start it, with no such command.
	InQueue bool `json:"inQueue,omitzero"`
	// Reach is set for a message or an answer.
	Reach
}

// StopResult is what a stop ended.
type StopResult struct {
	Shown
	// Stopped is false if the run was not active.
	Stopped bool         `json:"stopped"`
	Ended   []LeftBehind `json:"ended"`
	// SuspendCancelled is set if the machine was about to be suspended.
	SuspendCancelled bool `json:"suspendCancelled,omitzero"`
	// Withdrawals are as in an ArchiveResult. Only a drop has any.
	Withdrawals []Withdrawal `json:"withdrawals,omitzero"`
}

// ArchiveResult is what new-run put away.
type ArchiveResult struct {
	Shown
	// Dir is empty if there was nothing to archive.
	Dir string `json:"dir"`
	// Unread counts the queued messages that went with it.
	Unread int `json:"unread"`
	// Worktree is what became of the run's, if it had one.
	Worktree *WorktreeView `json:"worktree,omitzero"`
	// Lanes are the worktrees, left where they are, of a swarm's tasks that never merged.
	Lanes []WorktreeView `json:"lanes,omitzero"`
	// Withdrawals are those of the project's ended runs that had been on several machines.
	Withdrawals []Withdrawal `json:"withdrawals,omitzero"`
}

// WorktreeView is a run's own git worktree.
type WorktreeView struct {
	Path   string `json:"path"`
	Branch string `json:"branch"`
	// Prefix is the project's folder within Path, where agents work; absent if that is Path itself.
	Prefix string `json:"prefix,omitzero"`
	// Missing means that it has been deleted, or is not made yet.
	Missing bool `json:"missing,omitzero"`
	// Elsewhere marks a lane's whose files have no copy on this machine.
	Elsewhere bool `json:"elsewhere,omitzero"`
	// Merge is the command that merges its work, when that is due.
	Merge string `json:"merge,omitzero"`
	// Kept completes "it outlives its archived run because it ...".
	Kept string `json:"kept,omitzero"`
}

// MergeResult is what merge did.
type MergeResult struct {
	Shown
	Branch string `json:"branch"`
	// Into is the user's branch; absent on a detached HEAD, or if there was nothing to merge.
	Into string `json:"into,omitzero"`
	// Commit is the user's new HEAD; empty if there was nothing to merge.
	Commit string `json:"commit"`
	// Worktree is that of an added run that has completed. It is removed, unless its Kept says why not.
	Worktree *WorktreeView `json:"worktree,omitzero"`
	// LeftOut are the worktree's files that no commit takes.
	LeftOut []LeftOut `json:"leftOut,omitzero"`
}

// InitResult is what init wrote.
type InitResult struct {
	// Written holds paths from the project's folder.
	Written []string `json:"written"`
}

// Diagnosis is what doctor found.
type Diagnosis struct {
	Shown
	// AgentRows has one for each of Agents. Only the RPC server fills it in.
	AgentRows []AgentRow `json:"agentRows,omitzero"`
	// OK means that no fault would stop a run.
	OK     bool          `json:"ok"`
	Agents []AgentHealth `json:"agents"`
	// Problems are faults in the project's files and the run's records.
	Problems []string `json:"problems"`
	// Sandbox is how a start would confine agents.
	Sandbox Confinement `json:"sandbox,omitzero"`
	// Phone is absent unless one is paired.
	Phone *Phone `json:"phone,omitzero"`
	// Live is what `doctor --live` adds. A failed step in it clears OK.
	Live []LiveTest `json:"live,omitzero"`
	// Withdrawals are those that it has finished. One that it could not is among the Problems.
	Withdrawals []Withdrawal `json:"withdrawals,omitzero"`
}

// AgentHealth is whether one agent program could take a turn.
type AgentHealth struct {
	Provider Provider `json:"provider"`
	// Command replaces the program on PATH.
	Command []string `json:"command,omitzero"`
	// Account is empty for the provider's default login.
	Account string `json:"account,omitzero"`
	// UsedBy names the participants that need it.
	UsedBy    []string `json:"usedBy,omitzero"`
	Installed bool     `json:"installed"`
	Path      string   `json:"path,omitzero"`
	Version   string   `json:"version,omitzero"`
	LoggedIn  bool     `json:"loggedIn"`
	// Problem is empty if it is ready; Fix is the command that mends it.
	Problem string `json:"problem,omitzero"`
	Fix     string `json:"fix,omitzero"`
	// NeedsLogin is set if that is the problem. Standby then names an account of the pool that can do its work.
	NeedsLogin bool   `json:"needsLogin,omitzero"`
	Standby    string `json:"standby,omitzero"`
	// Warning would not stop a run.
	Warning string `json:"warning,omitzero"`
}

// MemoryView is the file that the user and the participants share.
type MemoryView struct {
	Path string `json:"path"`
	// Text ends with the lasting entries, if there are any. LastingPath is then the file that holds them.
	Text        string `json:"text"`
	LastingPath string `json:"lastingPath,omitzero"`
}
