// Package rules decides a run. Its state is a fold of the thread and the
// journal, and Next says what to do about it. It has no disk, clock, process
// or model: the caller stores a record first, then applies it here.
package rules

import (
	"slices"

	"autodev/shared/protocol"
)

// State is all that the rules remember. Its size does not grow with the thread.
type State struct {
	// Begin is zero until the run has first started.
	Begin protocol.Begin `json:"begin,omitzero"`
	Began protocol.Time  `json:"began,omitzero"`
	// Branch is nil outside a repository, and for a lane.
	Branch *protocol.Branch `json:"branch,omitzero"`
	// Goal is the digest of the goal that participants were last told of.
	Goal string `json:"goal,omitzero"`
	// Seq is the last post.
	Seq int64 `json:"seq"`
	// Topic is the last post that calls for a reply: not a notice or its answer.
	Topic int64 `json:"topic,omitzero"`
	protocol.StatusChange
	Daemon protocol.Process `json:"daemon,omitzero"`
	// Turn is the turn that has been launched and has not ended.
	Turn *Turn `json:"turn,omitzero"`

	Members map[string]Member `json:"members,omitzero"`
	// Tail holds the last four posts by participants.
	Tail []Move `json:"tail,omitzero"`
	// Owed lists who must speak before anyone else, in order.
	Owed []Summons `json:"owed,omitzero"`
	// UserPosts holds the newest of the user's UserTotal messages.
	UserPosts []int64 `json:"userPosts,omitzero"`
	UserTotal int     `json:"userTotal,omitzero"`
	// NotRead holds the messages and answers that no model has been given yet.
	NotRead []int64 `json:"notRead,omitzero"`
	// Corrections holds the newest of CorrectionTotal.
	Corrections     []Correction `json:"corrections,omitzero"`
	CorrectionTotal int          `json:"correctionTotal,omitzero"`

	// Talk counts turns since credited work or a user message.
	Talk int `json:"talk,omitzero"`
	// Unasked counts the gates since then that a setting answered.
	Unasked int `json:"unasked,omitzero"`
	// Waits counts the consecutive waits that end the tail.
	Waits int `json:"waits,omitzero"`
	// Rejections counts the dones turned down since a user message.
	Rejections int `json:"rejections,omitzero"`
	// Rejection is the last of them.
	Rejection protocol.Review `json:"rejection,omitzero"`
	// Launches counts toward maxTurns.
	Launches int `json:"launches,omitzero"`
	// Deadline is when the run is to pause; zero for never.
	Deadline protocol.Time `json:"deadline,omitzero"`

	Gate      *Gate      `json:"gate,omitzero"`
	Approvals []Approval `json:"approvals,omitzero"`
	Withheld  []Withheld `json:"withheld,omitzero"`
	// Allowed holds the IDs of the credentials that the user has let through.
	Allowed []string `json:"allowed,omitzero"`
	// Granted is what the user has opened the sandbox to, at this thread's gates.
	Granted protocol.Sandbox `json:"granted,omitzero"`
	// Question is a say to the user that they have not answered.
	Question *protocol.Post `json:"question,omitzero"`
	Notices  []Notice       `json:"notices,omitzero"`
	Claim    *Claim         `json:"claim,omitzero"`

	Criteria []protocol.Criterion `json:"criteria,omitzero"`
	Exam     Exam                 `json:"exam,omitzero"`

	// Seats holds each participant's account and session, and LosingStreaks the accounts that have lost turns.
	Seats         map[string]Seat         `json:"seats,omitzero"`
	LosingStreaks map[string]LosingStreak `json:"troubles,omitzero"`
	// StuckSince is when the first of the turns that have been lost in a row ended.
	StuckSince protocol.Time `json:"stuckSince,omitzero"`
	// News is the last post that gives everyone something new to answer.
	News int64 `json:"news,omitzero"`
	// Handoff has its packet, and awaits acceptance. Handoffs counts those that are complete.
	Handoff  *protocol.AccountHandoff `json:"handoff,omitzero"`
	Handoffs int                      `json:"handoffs,omitzero"`

	// Delivered is the highest number of a delivery, and Deliveries the posts of those since the last move.
	Delivered  int64   `json:"delivered,omitzero"`
	Deliveries []int64 `json:"deliveries,omitzero"`
	Pull       Pull    `json:"pull,omitzero"`
	// Copied counts the entries that were copied from another log.
	Copied int `json:"copied,omitzero"`

	Work Work `json:"work,omitzero"`
	// LeftOut holds the paths of the left-out files that the user has been told of.
	LeftOut []string `json:"leftOut,omitzero"`
	// Restoring is a restore that has begun to change files and has not ended.
	Restoring *protocol.RestoreTarget `json:"restoring,omitzero"`
	// Checks is the latest pass over the user's checks.
	Checks *protocol.ChecksRun `json:"checks,omitzero"`
	// OpeningChecks ran before any work, so theirs are the figures of the base.
	OpeningChecks *protocol.ChecksRun `json:"openingChecks,omitzero"`
	Edits         Edits               `json:"edits,omitzero"`
	// ToldOfRefusal is set once the run has paused for the opening checks' Refusal, which it does only once.
	ToldOfRefusal bool `json:"toldOfRefusal,omitzero"`
	// Spent holds the run's totals by participant, and for the audit.
	Spent map[string]protocol.Spend `json:"spent,omitzero"`
	// Request is the last inbox request carried out. Its file is removed before
	// the next is read, so it is the only one that a crash can show twice.
	Request string `json:"request,omitzero"`
}

// New returns the state of a run that has never started.
func New() *State {
	return &State{StatusChange: protocol.StatusChange{Status: protocol.Idle}}
}

// Turn is a turn under way.
type Turn struct {
	protocol.Launch
	Since protocol.Time    `json:"since"`
	Agent protocol.Process `json:"agent,omitzero"`
	// Spending is what it was last known to have used.
	Spending protocol.Usage `json:"spending,omitzero"`
	// Posted and Noticed are set by the turn's one post and its one notice.
	Posted  bool `json:"posted,omitzero"`
	Noticed bool `json:"noticed,omitzero"`
	// Taken lists the gated actions that the turn has started.
	Taken []string `json:"taken,omitzero"`
}

// Member is what the run remembers of one participant.
type Member struct {
	// Cursor is the last post it was shown, and UserSeen the user's messages up to there.
	Cursor   int64 `json:"cursor,omitzero"`
	UserSeen int   `json:"userSeen,omitzero"`
	// Spoke is its last post; zero if it has never spoken.
	Spoke int64 `json:"spoke,omitzero"`
	// Silent counts its consecutive turns with no post.
	Silent int `json:"silent,omitzero"`
	// Interrupted is set if its last turn was ended for a message.
	Interrupted bool `json:"interrupted,omitzero"`
	// Replies are the answers to its notices that it has not been shown.
	Replies []Reply `json:"replies,omitzero"`
}

// Move is a participant's post, less its text.
type Move struct {
	Seq        int64           `json:"seq"`
	From       string          `json:"from"`
	Kind       protocol.Kind   `json:"kind"`
	Handoff    string          `json:"handoff,omitzero"`
	Credit     protocol.Credit `json:"credit,omitzero"`
	LastChance bool            `json:"lastChance,omitzero"`
	TS         protocol.Time   `json:"ts"`
}

// Summons is a participant's duty to answer the post at Seq.
type Summons struct {
	Name string `json:"name"`
	Seq  int64  `json:"seq"`
	Rule Rule   `json:"rule"`
}

// Started reports whether the run has ever started.
func (s *State) Started() bool { return s.Begin.Run != "" }

// Working is the status of a run that is taking turns.
func (s *State) Working() protocol.Status {
	if len(s.Tail) == 0 {
		return protocol.Planning
	}
	return protocol.Running
}

// lastMove is the last post by a participant; zero if there is none.
func (s *State) lastMove() Move {
	if len(s.Tail) == 0 {
		return Move{}
	}
	return s.Tail[len(s.Tail)-1]
}

// update changes one value of a map, which it makes if there is none yet.
func update[V any](values *map[string]V, key string, change func(*V)) {
	if *values == nil {
		*values = map[string]V{}
	}
	value := (*values)[key]
	change(&value)
	(*values)[key] = value
}

// placeOf is where a participant is among those who are owed a turn, or -1.
func (s *State) placeOf(name string) int {
	return slices.IndexFunc(s.Owed, func(o Summons) bool { return o.Name == name })
}

// summon owes name a turn. One turn answers all that it is owed.
func (s *State) summon(name string, seq int64, rule Rule) {
	summons := Summons{Name: name, Seq: seq, Rule: rule}
	switch i := s.placeOf(name); {
	case i < 0:
		s.Owed = append(s.Owed, summons)
	case rule == RuleVerdict:
		// Messages and answers arrive in the prompt, but a verdict has to be looked up.
		s.Owed[i] = summons
	}
}

// appendKeeping appends item and keeps the last n.
func appendKeeping[T any](list []T, item T, n int) []T {
	list = append(list, item)
	return list[max(len(list)-n, 0):]
}

// progressed follows credited work, or anything else that gives the team cause to go on.
func (s *State) progressed() { s.Talk, s.Unasked = 0, 0 }
