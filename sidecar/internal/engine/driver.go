package engine

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/handoff"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/workspace"
)

// Driver makes an engine's choices that the rules leave open. There are three:
// that of a run on its own (solo.go), and in a swarm the lead's and a lane's.
// Its methods are called one at a time, and may read the ledger's state.
type Driver interface {
	// Prepare comes before each step, and may store records.
	Prepare(context.Context) error
	// Job is read as the engine starts, and after each Prepare.
	Job() (Job, error)
	// Choose returns the step to take, given the one that the rules propose. limit
	// turns a step into what the accounts, the budget and the user allow.
	Choose(proposed rules.Step, limit func(rules.Step) rules.Step) rules.Step
	// Role returns the role to launch, given a plain participant's or the audit's.
	Role(turn Turn, plain Role) Role
	// Successor chooses and leases the account that a participant hands off to. ranked is best first.
	Successor(ranked []protocol.Capacity) (_ protocol.Capacity, found bool)
	// Describe adds to a handoff's packet, before the checkout is read for it.
	Describe(*handoff.Packet)
}

// Job is who works, where, and under what terms.
type Job struct {
	Team protocol.Team
	// Speakers is the part of the team that takes turns, on the accounts that it has now.
	Speakers  protocol.Team
	Workspace Workspace
	// Examiner has the settings of whoever writes the criteria. With none, the thread has no criteria of its own.
	Examiner *protocol.Participant
	// Criteria, if set, gives the goal's as other threads have them. A thread with no Examiner does only a part of the goal.
	Criteria func() []protocol.Criterion
	// ExaminesAsleep launches an examiner that is due even while the thread sleeps, as others work on meanwhile.
	ExaminesAsleep bool
	// Policy answers a gate without the user, where it can.
	Policy rules.Policy
	// Granted is what the user has opened the sandbox to, at the gates of other threads.
	Granted protocol.Sandbox
	// Allowed holds the IDs of the credentials that the user has let through on other threads.
	Allowed []string
	// Corrections, if set, gives those that the user has made on every thread, in place of this one's.
	Corrections func() []protocol.Correction
	// HearsCorrections gives the speaker each new one in mid-turn, at a Wake. It is for a thread that the user does not write to.
	HearsCorrections bool
	// MessageRead, if set, is called when a message has reached the thread in mid-turn.
	MessageRead func() error
	Meter       Meter
	// Wake ends a sleep, and Interrupt the step in progress. The inbox does both too.
	Wake, Interrupt <-chan struct{}
	// SentNow ends the speaker's turn for a message that the user has sent now, on another thread.
	SentNow <-chan struct{}
}

// Workspace is where a job's agents and checks run.
type Workspace struct {
	Dir string
	// Env adds to the user's environment.
	Env  map[string]string
	Head HeadRule
	// Origin is the commit at which the run began, if that is not where this workspace did.
	Origin string
	// Checked means that the files it begins with have been through the opening checks already.
	Checked bool
	// NewWork, if set, is all that a merge would take from it.
	NewWork func(context.Context) (workspace.Commits, error)
	// Inherited, if set, gives the agents' work in it that this thread did not do.
	Inherited func(context.Context) Inherited
	// ForChecks gives the folder for one pass of the checks, which is Dir if it is nil.
	ForChecks func(ctx context.Context, shell workspace.Shell) (dir string, discard func(), err error)
}

// HeadRule is what an engine may do with its workspace's HEAD.
type HeadRule int

const (
	// LeaveHead makes no baseline, and does not look at the branch.
	LeaveHead HeadRule = iota
	// StayOnBranch makes a baseline, and pauses if another branch is checked out.
	StayOnBranch
	// FollowBranch also goes along to a branch that a turn has made from the run's.
	FollowBranch
)
