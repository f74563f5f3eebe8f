package protocol

import (
	"encoding/json"
	"strconv"
)

// Authors that are not participants.
const (
	User   = "user"
	System = "system"
	Audit  = "audit"
	// Examiner writes no post of its own, but its notices and its spend go by this name.
	Examiner = "examiner"
)

// Kind is the move that a post makes.
type Kind string

// The six moves. Posts by the user, the system and the audit are all Say.
const (
	Say      Kind = "say"
	WorkDone Kind = "work_done"
	Handoff  Kind = "handoff"
	Wait     Kind = "wait"
	Gate     Kind = "gate"
	Done     Kind = "done"
)

// Credit is what the repository showed for a work_done.
type Credit string

// The grades of credit.
const (
	CreditCommit Credit = "commit"
	CreditFiles  Credit = "files"
	CreditNone   Credit = "none"
)

// Earned reports whether the work counts.
func (c Credit) Earned() bool { return c == CreditCommit || c == CreditFiles }

// Nominee is the next speaker that a post proposes. Nobody is stored as null.
type Nominee string

// MarshalJSON implements json.Marshaler.
func (n Nominee) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(n))
}

// Post is one line of thread.jsonl. It carries all that follows from it, so a
// move is one append.
type Post struct {
	Seq     int64   `json:"seq"`
	From    string  `json:"from"`
	Kind    Kind    `json:"kind"`
	Text    string  `json:"text"`
	Handoff Nominee `json:"handoff"`
	TS      Time    `json:"ts"`

	// Options are the answers that a question or a notice offers.
	Options []string `json:"options,omitzero"`
	// Action is the exact command or deed that a gate asks for.
	Action string `json:"action,omitzero"`
	// Edited lists the scripts and hooks that the action would run, and that the run has changed.
	Edited []string `json:"edited,omitzero"`
	// Pushes say what the action would send.
	Pushes []Push `json:"pushes,omitzero"`
	// Seal is set on a gate in a confined run.
	Seal Seal `json:"seal,omitzero"`
	// Credentials are those that the user allows by approving a gate.
	Credentials []Credential `json:"credentials,omitzero"`
	// Credit is set on every work_done.
	Credit Credit `json:"credit,omitzero"`
	// Changes lists the first files that a work_done changed; Changed counts them all.
	Changes []Change `json:"changes,omitzero"`
	Changed int      `json:"changed,omitzero"`
	// Snapshot is the checkout as the turn left it.
	Snapshot Snapshot `json:"snapshot,omitzero"`
	// Checkpoint marks a post whose Snapshot is kept, and can be restored by its Seq.
	Checkpoint bool `json:"checkpoint,omitzero"`
	// UserEdits marks a checkpoint of ignored files that changed while no agent or check ran.
	UserEdits bool `json:"userEdits,omitzero"`
	// Seen is the author's new cursor: the last post that its turn was shown.
	Seen int64 `json:"seen,omitzero"`
	// LastChance marks a turn that had to end in work or a question.
	LastChance bool `json:"lastChance,omitzero"`

	// To is the participant that a user's message is addressed to.
	To string `json:"to,omitzero"`
	// LeavesQuestion marks a message that does not answer the open question: it is for someone else, or was not typed in reply.
	LeavesQuestion bool `json:"leavesQuestion,omitzero"`
	// Now marks a message for which the step under way was ended.
	Now bool `json:"now,omitzero"`
	// ReadBy is the speaker that read a message or an answer in mid-turn.
	ReadBy string `json:"readBy,omitzero"`
	// Request is the inbox request that this post carries out.
	Request string `json:"request,omitzero"`

	// A post by the system or the audit has at most one of these.
	Verdict *Verdict `json:"verdict,omitzero"`
	Notice  *Notice  `json:"notice,omitzero"`
	Answer  *Answer  `json:"answer,omitzero"`
	Review  *Review  `json:"review,omitzero"`
	// AccountHandoff marks the post that completes a handoff.
	AccountHandoff *AccountHandoff `json:"accountHandoff,omitzero"`
	Delivery       *Delivery       `json:"delivery,omitzero"`
	// Restored marks the post that tells of a restore, whose Snapshot is the result.
	Restored *RestoreTarget `json:"restored,omitzero"`
	// Sign says what the post does, unless it only says something. Only the RPC server fills it in, and the next three.
	Sign *Sign `json:"sign,omitzero"`
	// Addressee is whom the post is for or hands over to, if that is someone else.
	Addressee string `json:"addressee,omitzero"`
	// Note words Credit or AccountHandoff.
	Note *Line `json:"note,omitzero"`
	// Ends are the accounts of AccountHandoff.
	Ends []HandoffEnd `json:"ends,omitzero"`
	// Goal is the digest of a goal that the user confirmed in mid-run.
	Goal string `json:"goal,omitzero"`
	// Criteria marks the post that tells the team of them.
	Criteria bool `json:"criteria,omitzero"`
	// Unproved marks a gate by the system: approving it accepts the work with these criteria unproved.
	Unproved []string `json:"unproved,omitzero"`
	// News marks a post by the system that comes from the run's pull request.
	News PullNews `json:"news,omitzero"`
}

// ByParticipant reports whether a participant wrote the post.
func (p Post) ByParticipant() bool { return p.From != User && p.From != System && p.From != Audit }

// AsksUser reports whether the post is a question that stops the run.
func (p Post) AsksUser() bool { return p.Kind == Say && p.Handoff == User }

// GateID names the gate that the post at seq declared.
func GateID(seq int64) string { return "g" + strconv.FormatInt(seq, 10) }

// NoticeID names the notice that the post at seq recorded.
func NoticeID(seq int64) string { return "n" + strconv.FormatInt(seq, 10) }

// QuestionID names the question that the post at seq asked.
func QuestionID(seq int64) string { return "q" + strconv.FormatInt(seq, 10) }

// Seal identifies the files that a gate's action depends on, so that its approval lapses if they change.
type Seal struct {
	// Files is a digest of the checkout and of each file that the action names. Scripts is one of only those that it runs.
	Files   string `json:"files"`
	Scripts string `json:"scripts"`
}

// Verdict answers a gate.
type Verdict struct {
	Gate     string `json:"gate"`
	Approved bool   `json:"approved"`
	// By is "user", or the setting that decided.
	By     string `json:"by"`
	Reason string `json:"reason,omitzero"`
	// ForRun extends an approval to the same action for the rest of the run.
	ForRun bool `json:"forRun,omitzero"`
}

// Notice is something a participant told the user without stopping.
type Notice struct {
	From string `json:"from"`
	Text string `json:"text"`
	// Hold lists the tools that nobody may use until it is answered.
	Hold []string `json:"hold,omitzero"`
	// Assumed is set on the examiner's question, and is the answer that the criteria take for granted.
	Assumed string `json:"assumed,omitzero"`
}

// Answer is the user's reply to a notice.
type Answer struct {
	Notice string `json:"notice"`
	Text   string `json:"text"`
}

// Review is the outcome of a done: of its checks, or of the audit after them.
type Review struct {
	// Claim is the seq of the done.
	Claim    int64 `json:"claim"`
	Accepted bool  `json:"accepted"`
	// Tree is the files that the audit was given, in a run whose pull request is to have those and no others.
	Tree string `json:"tree,omitzero"`
	// Failed names the checks that turned it down, and Unmet the criteria whose proofs did.
	Failed []string `json:"failed,omitzero"`
	Unmet  []string `json:"unmet,omitzero"`
	// Unjustified names the changes to the yardstick that turned it down.
	Unjustified []string `json:"unjustified,omitzero"`
	// Silent names the auditor, if the audit ended without a verdict.
	Silent string `json:"silent,omitzero"`
	// Criteria and Justified are from the audit's verdict.
	Criteria  []Judgement     `json:"criteria,omitzero"`
	Justified []Justification `json:"justified,omitzero"`
	// Screenshots are those that the audit took, as paths with slashes from the run's folder, or its archive's.
	Screenshots []string `json:"screenshots,omitzero"`
}
