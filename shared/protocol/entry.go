package protocol

// Entry is one line of journal.jsonl: a durable fact that is not a post.
// At most one of the fields from Begin on is set.
type Entry struct {
	TS Time `json:"ts"`
	// After is the last post at the time, which orders the two logs.
	After int64 `json:"after"`
	// Request is the inbox request that this entry carries out.
	Request string `json:"request,omitzero"`
	// Format is the FormatVersion of both logs from here on. Each writer sets
	// it in its first entry.
	Format int `json:"format,omitzero"`

	Begin   *Begin        `json:"begin,omitzero"`
	Daemon  *Process      `json:"daemon,omitzero"`
	Status  *StatusChange `json:"status,omitzero"`
	Launch  *Launch       `json:"launch,omitzero"`
	Agent   *Process      `json:"agent,omitzero"`
	TurnEnd *TurnEnd      `json:"turnEnd,omitzero"`
	Checks  *ChecksRun    `json:"checks,omitzero"`
	Rebase  *Rebase       `json:"rebase,omitzero"`
	Hold    *Hold         `json:"hold,omitzero"`
	Taken   *Taken        `json:"taken,omitzero"`
	Edits   *Span         `json:"edits,omitzero"`
	Exam    *Exam         `json:"exam,omitzero"`
	// Criteria are as the audit, or a run of their proofs, has left them.
	Criteria *Criteria `json:"criteria,omitzero"`
	// Found is the checkout between two turns, where the user may have changed it.
	Found *Snapshot `json:"found,omitzero"`
	// Branch is where the run belongs from here on.
	Branch *Branch `json:"branch,omitzero"`
	// Worked means that the open turn has done work which the checkout does not show.
	Worked bool `json:"worked,omitzero"`
	// Read means that the open turn's model has been given the thread up to this post.
	Read int64 `json:"read,omitzero"`
	// Deadline is when the run is to pause.
	Deadline Time `json:"deadline,omitzero"`
	// NoDeadline withdraws that time.
	NoDeadline bool `json:"noDeadline,omitzero"`
	// Dismissed is the id of a notice that the user has closed with no answer.
	Dismissed string `json:"dismissed,omitzero"`
	// Spending is what the open turn has used so far, so that a crash does not forget it.
	Spending *Usage `json:"spending,omitzero"`
	// LeftOut lists files that the user has been told are in no checkpoint.
	LeftOut []LeftOut `json:"leftOut,omitzero"`

	Restoring *Restoring `json:"restoring,omitzero"`
	// Packet is a handoff whose packet is written. It completes with a post, come what may.
	Packet *AccountHandoff `json:"packet,omitzero"`

	// Copied numbers an entry that copies a mark of a swarm's timeline, as one of these three.
	Copied       int   `json:"copied,omitzero"`
	Delegation   *Mark `json:"delegation,omitzero"`
	Observation  *Mark `json:"observation,omitzero"`
	Intervention *Mark `json:"intervention,omitzero"`
}

// Begin records where a run started.
type Begin struct {
	Run string `json:"run"`
	// Goal is the digest of the goal.
	Goal string   `json:"goal"`
	Base Snapshot `json:"base"`
}

// Branch is the branch that a run is built and judged on.
type Branch struct {
	// Name is empty for a detached HEAD.
	Name string `json:"name"`
}

// Process identifies a process even after its pid has been reused.
type Process struct {
	PID int `json:"pid"`
	// Birth is opaque, and differs between any two processes with one pid.
	Birth string `json:"birth"`
}

// Status is where a run stands.
type Status string

// The statuses.
const (
	Planning     Status = "planning"
	Running      Status = "running"
	Waiting      Status = "waiting"
	RateLimited  Status = "rate_limited"
	AwaitingUser Status = "awaiting_user"
	Gated        Status = "gated"
	Paused       Status = "paused"
	Idle         Status = "idle"
	Errored      Status = "error"
	Completed    Status = "completed"
)

// Active reports whether a run in this status should have a daemon.
func (s Status) Active() bool {
	return s == Planning || s == Running || s == Waiting || s == RateLimited
}

// Cause is what paused a run, and so which count a restart resets.
type Cause string

// The causes of a pause.
const (
	CauseUser     Cause = "user"
	CauseSilence  Cause = "silence"
	CauseTalk     Cause = "talk"
	CauseAudit    Cause = "audit"
	CauseWait     Cause = "wait"
	CauseTurns    Cause = "turns"
	CauseCost     Cause = "cost"
	CauseDeadline Cause = "deadline"
	CauseProvider Cause = "provider"
	CauseRestore  Cause = "restore"
	CauseCapacity Cause = "capacity"
	CauseContext  Cause = "context"
	CauseBranch   Cause = "branch"
	CauseSandbox  Cause = "sandbox"
	CauseRounds   Cause = "rounds"
)

// StatusChange records a new status.
type StatusChange struct {
	Status Status `json:"status"`
	Cause  Cause  `json:"cause,omitzero"`
	// Reason is one sentence on why; Next is the command that goes on.
	Reason string `json:"reason,omitzero"`
	Next   string `json:"next,omitzero"`
	// Until is when a wait ends, or the earliest reset of a run that paused for capacity.
	Until Time `json:"until,omitzero"`
	// Told means that the user was alerted to what the run has stopped for while it still went on.
	Told bool `json:"told,omitzero"`
	// Snapshot is the checkout as a stopping run left it.
	Snapshot Snapshot `json:"snapshot,omitzero"`
}

// Role is what an agent is launched as.
type Role string

// The roles.
const (
	RoleParticipant Role = "participant"
	RoleAudit       Role = "audit"
	RoleExaminer    Role = "examiner"
	// In a swarm, agents are told one of these in place of the role that they are launched as.
	RoleLead   Role = "lead"
	RoleLane   Role = "lane"
	RoleReview Role = "review"
)

// Launch records that a turn is about to start.
type Launch struct {
	Name     string   `json:"name"`
	Role     Role     `json:"role"`
	Provider Provider `json:"provider"`
	Model    string   `json:"model,omitzero"`
	Account  string   `json:"account,omitzero"`
	// ForPacket marks a turn that is only for writing a packet.
	ForPacket bool `json:"forPacket,omitzero"`
	// Listens marks a turn that can be given the user's messages while it goes on.
	Listens bool `json:"listens,omitzero"`
}

// Outcome is how a turn ended.
type Outcome string

// The outcomes. Only OutcomeSilent counts against a participant.
const (
	OutcomePosted  Outcome = "posted"
	OutcomeSilent  Outcome = "silent"
	OutcomeStopped Outcome = "stopped"
	OutcomeFailed  Outcome = "failed"
	OutcomeLost    Outcome = "lost"
	// OutcomeHandedOff is a turn that ended with a packet.
	OutcomeHandedOff Outcome = "handed_off"
	// OutcomeInterrupted is a turn that was ended for a message that the user sent now.
	OutcomeInterrupted Outcome = "interrupted"
)

// TurnEnd records how the open turn ended and what it spent.
type TurnEnd struct {
	Outcome Outcome `json:"outcome"`
	Usage   Usage   `json:"usage"`
	Seconds float64 `json:"seconds"`
	// ContextPercent is how full the session was left; zero if that is not known.
	ContextPercent float64   `json:"contextPercent,omitzero"`
	LostTurn       *LostTurn `json:"setback,omitzero"`
	// Problem is why a turn failed, or how a program that posted nothing exited.
	Problem string `json:"problem,omitzero"`
}

// Usage counts what a provider was paid for.
type Usage struct {
	// InputTokens leaves out CachedTokens, which were read from the provider's cache.
	InputTokens  int64 `json:"inputTokens"`
	CachedTokens int64 `json:"cachedTokens"`
	OutputTokens int64 `json:"outputTokens"`
	// CostUSD is an estimate at list prices, the program's own or AutoDev's. A subscription is not charged it.
	CostUSD float64 `json:"costUsd,omitzero"`
}

// Plus returns the sum of u and more.
func (u Usage) Plus(more Usage) Usage {
	return Usage{
		InputTokens:  u.InputTokens + more.InputTokens,
		CachedTokens: u.CachedTokens + more.CachedTokens,
		OutputTokens: u.OutputTokens + more.OutputTokens,
		CostUSD:      u.CostUSD + more.CostUSD,
	}
}

// Tokens counts tokens of every sort.
func (u Usage) Tokens() int64 { return u.InputTokens + u.CachedTokens + u.OutputTokens }

// ChecksRun records one pass over the user's checks.
type ChecksRun struct {
	// Claim is the seq of the done that they judged; zero when a run begins.
	Claim int64 `json:"claim,omitzero"`
	// Digest identifies the checks that ran.
	Digest string `json:"digest,omitzero"`
	// Tree is the files that they judged, with whatever they wrote themselves.
	Tree    string        `json:"tree,omitzero"`
	Results []CheckResult `json:"results"`
	// Refusal tells of an opening check, or its set-up, that failed for something that the sandbox refused.
	Refusal string `json:"refusal,omitzero"`
	// Question is put to the user, of opening checks that fail.
	Question string `json:"question,omitzero"`
	// Yardstick is set for a done that passed, if the run has changed any of it.
	Yardstick *Yardstick `json:"yardstick,omitzero"`
}

// Passed reports whether every check passed.
func (c ChecksRun) Passed() bool {
	for _, r := range c.Results {
		if !r.Passed {
			return false
		}
	}
	return true
}

// Rebase moves the state that credit is measured from past the user's own changes.
type Rebase struct {
	Snapshot Snapshot `json:"snapshot"`
	// Carry is what agents had earned, and not yet claimed, before those changes.
	Carry Credit `json:"carry,omitzero"`
	// SetUp means that a new worktree has got its ignored files, so checkpoint 0 takes the snapshot's copies.
	SetUp bool `json:"setUp,omitzero"`
}

// Taken records that a gated action is about to start, and who or what approved it.
type Taken struct {
	Action string `json:"action"`
	By     string `json:"by"`
}

// Hold records that the user pressed Hold or Release on a notice.
type Hold struct {
	Notice string `json:"notice"`
	Held   bool   `json:"held"`
}

// Spend totals a number of turns.
type Spend struct {
	Turns   int     `json:"turns"`
	Seconds float64 `json:"seconds"`
	Usage
}

// Minus returns what has been spent since an earlier total.
func (s Spend) Minus(earlier Spend) Spend {
	s.Turns, s.Seconds, s.CostUSD = s.Turns-earlier.Turns, s.Seconds-earlier.Seconds, s.CostUSD-earlier.CostUSD
	s.InputTokens, s.CachedTokens, s.OutputTokens = s.InputTokens-earlier.InputTokens, s.CachedTokens-earlier.CachedTokens, s.OutputTokens-earlier.OutputTokens
	return s
}

// Plus returns the sum of s and more.
func (s Spend) Plus(more Spend) Spend {
	return Spend{Turns: s.Turns + more.Turns, Seconds: s.Seconds + more.Seconds, Usage: s.Usage.Plus(more.Usage)}
}
