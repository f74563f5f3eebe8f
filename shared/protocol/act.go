package protocol

// Lead is the address of whoever leads a swarm now. A lane's address is its task's id.
const Lead = "lead"

// Act is one record of a swarm's log on the board. Exactly one of the fields
// from Team on is set.
type Act struct {
	// Seq counts from 1, with no gaps.
	Seq int64 `json:"seq"`
	TS  Time  `json:"ts"`
	// From is "user", "system" for a host itself, "lead", or a task's id.
	From string `json:"from"`
	// Host is the machine that appended it; the user's acts need none.
	Host string `json:"host,omitzero"`
	// Epoch fences an act of the lead, and Attempt one of a lane.
	Epoch   int `json:"epoch,omitzero"`
	Attempt int `json:"attempt,omitzero"`
	// Key, if set, makes the act safe to repeat: the log holds each key once.
	Key string `json:"key,omitzero"`
	// Summary and Queue go with Done: what the lane said of its work, and that it joins the merge queue at once.
	Summary string `json:"summary,omitzero"`
	Queue   bool   `json:"queue,omitzero"`

	// Team is what the user confirmed. It is the first act, and comes again with each change.
	Team *Team `json:"team,omitzero"`
	// Resume says that the user started the run again.
	Resume bool `json:"resume,omitzero"`
	// Correction is one that the user gave on a run's thread.
	Correction *Correction `json:"correction,omitzero"`
	// Offer joins the host to the swarm, or replaces what it offered.
	Offer *Offer `json:"offer,omitzero"`
	// Lost names a host whose lease has lapsed.
	Lost  string       `json:"lost,omitzero"`
	Spent *ThreadSpend `json:"spent,omitzero"`

	// Criteria are the goal's, with their states and no proofs.
	Criteria []Criterion `json:"criteria,omitzero"`

	Plan     *Plan        `json:"plan,omitzero"`
	Dispatch *Dispatch    `json:"dispatch,omitzero"`
	Handoff  *LaneHandoff `json:"handoff,omitzero"`
	// Done is the commit of a lane that posted done and passed its checks.
	Done string    `json:"done,omitzero"`
	Exit *LaneExit `json:"exit,omitzero"`

	// Report is a lane's, in the fixed vocabulary.
	Report string  `json:"report,omitzero"`
	Notify *Letter `json:"notify,omitzero"`
	Ask    *Letter `json:"ask,omitzero"`
	Reply  *Reply  `json:"reply,omitzero"`
	// Expire is the id of an ask whose time is up.
	Expire string `json:"expire,omitzero"`
	// Read is the last message that a finished turn was shown.
	Read int64 `json:"read,omitzero"`

	Decide   *Decision   `json:"decide,omitzero"`
	Escalate *Escalation `json:"escalate,omitzero"`
	// Answer is the user's, to an escalation that is not a gate.
	Answer *Reply  `json:"answer,omitzero"`
	Ruling *Ruling `json:"ruling,omitzero"`

	// Merge is the task that the lead puts in the merge queue.
	Merge     string     `json:"merge,omitzero"`
	MergeStep *MergeStep `json:"mergeStep,omitzero"`
	PullEnd   *PullEnd   `json:"pullEnd,omitzero"`

	// Successor names who is to lead next. From the user, it asks for a handover now.
	Successor  *Seat       `json:"successor,omitzero"`
	LeadDown   *LeadDown   `json:"leadDown,omitzero"`
	Succession *Succession `json:"succession,omitzero"`
	Acceptance *Acceptance `json:"acceptance,omitzero"`
	// Release gives up the lead record.
	Release bool `json:"release,omitzero"`
}

// Offer is what one host has for a swarm.
type Offer struct {
	// Lanes is how many it will run at once; zero leaves that to maxLanes.
	Lanes int `json:"lanes,omitzero"`
	// Repos are those of the config's repos that it can work in.
	Repos    []string         `json:"repos,omitzero"`
	Accounts []OfferedAccount `json:"accounts"`
}

// OfferedAccount is an account that the run may use.
type OfferedAccount struct {
	Capacity
	// Slots is the account's slots, less those that other runs hold.
	Slots int `json:"slots"`
	// Models is where it stands for the team's other models than the lanes'.
	Models []Capacity `json:"models,omitzero"`
}

// For is where the account stands for a model.
func (a *OfferedAccount) For(model string) *Capacity {
	for i := range a.Models {
		if a.Models[i].Model == model {
			return &a.Models[i]
		}
	}
	return &a.Capacity
}

// ThreadSpend is all that one thread on the act's host has spent so far.
type ThreadSpend struct {
	// Thread is "lead", a task's id, or any other name for reviews.
	Thread string `json:"thread"`
	Spend  Spend  `json:"spend"`
}

// Plan is the whole of what the lead wants done.
type Plan struct {
	Tasks []Task `json:"tasks"`
}

// Task is one lane's goal.
type Task struct {
	ID        string   `json:"id"`
	Brief     string   `json:"brief"`
	Criteria  []string `json:"criteria,omitzero"`
	DependsOn []string `json:"dependsOn,omitzero"`
	// Repo is one of the config's repos; empty for the project's own.
	Repo   string      `json:"repo,omitzero"`
	Checks []TaskCheck `json:"checks,omitzero"`
	// Long keeps it to accounts with a reading, where there are any.
	Long bool `json:"long,omitzero"`
	// Hold keeps it out of the merge queue until the lead calls merge.
	Hold bool `json:"hold,omitzero"`
}

// TaskCheck is a check that an agent wrote. It counts once it has been seen to fail.
type TaskCheck struct {
	Check
	// Plant is a patch that should make it fail.
	Plant string `json:"plant,omitzero"`
}

// Dispatch gives a task its executor, on the act's host.
type Dispatch struct {
	Task    string `json:"task"`
	Account string `json:"account"`
}

// LaneHandoff is a lane's move to a fresh session, with the packet's contents.
type LaneHandoff struct {
	AccountHandoff
	Contents string `json:"contents,omitzero"`
}

// LaneExit says that a lane's engine has ended and its account is released.
// With neither field set, the task is launched again if it is still to do.
type LaneExit struct {
	// Blocked is what it needs, if it stopped of itself, and Class of which sort; C3 by default.
	Blocked string `json:"blocked,omitzero"`
	Class   Class  `json:"class,omitzero"`
	// RefusedUntil is the reset, if its provider refused a turn.
	RefusedUntil Time `json:"refusedUntil,omitzero"`
}

// Letter is a notify or an ask, as its sender wrote it.
type Letter struct {
	To   string `json:"to"`
	Text string `json:"text"`
	// ForUser marks a lane's notice, which the lead's thread shows the user.
	ForUser bool `json:"forUser,omitzero"`
	// Options are the answers that such a notice offers.
	Options []string `json:"options,omitzero"`
	// Assumption is what an asker goes on with.
	Assumption string `json:"assumption,omitzero"`
}

// Reply answers an ask or an escalation.
type Reply struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Decision is something that an agent settled by itself.
type Decision struct {
	Options []string `json:"options"`
	Choice  string   `json:"choice"`
	Why     string   `json:"why"`
	Reverse string   `json:"reverse"`
}

// Class is why something is the user's to decide.
type Class string

// The classes.
const (
	ClassAuthority Class = "C1"
	ClassConsent   Class = "C2"
	ClassAmbiguity Class = "C3"
	ClassQuality   Class = "C4"
	ClassDamage    Class = "C5"
	ClassTerms     Class = "C6"
	ClassCapacity  Class = "C7"
)

// Escalation is a question for the user.
type Escalation struct {
	Class Class  `json:"class"`
	Text  string `json:"text"`
	// Options are the answers that it offers.
	Options []string `json:"options,omitzero"`
	// Task is the task that it parks: a lane's own, or any that the lead names.
	Task string `json:"task,omitzero"`
	// Action makes it a gate, which a Ruling closes. Gate is its id on the lane's thread.
	Action string `json:"action,omitzero"`
	Gate   string `json:"gate,omitzero"`
	// Edited, Pushes and Confined are as in a Need.
	Pushes   []Push   `json:"pushes,omitzero"`
	Edited   []string `json:"edited,omitzero"`
	Confined bool     `json:"confined,omitzero"`
	// Unproved names the task's criteria that the user lets go unproved by approving the gate.
	Unproved []string `json:"unproved,omitzero"`
	// Credentials are those that the user allows by approving the gate.
	Credentials []Credential `json:"credentials,omitzero"`
}

// Ruling is a verdict on a gated action, kept for every later lead and lane.
type Ruling struct {
	// Escalation is the open gate that it closes, if there is one; that supplies the Action.
	Escalation string `json:"escalation,omitzero"`
	Action     string `json:"action"`
	// Credentials are the gate's.
	Credentials []Credential `json:"credentials,omitzero"`
	Verdict
}

// MergeStage is how far a merge has come.
type MergeStage string

// The stages, in order.
const (
	StageBuild        MergeStage = "build"
	StageProve        MergeStage = "prove"
	StageReview       MergeStage = "review"
	StageSecondReview MergeStage = "second_review"
	StageStack        MergeStage = "stack"
	StageChecks       MergeStage = "checks"
	StageLand         MergeStage = "land"
)

// StageOutcome is how a stage of a merge ended.
type StageOutcome string

// The outcomes of a stage.
const (
	StagePassed StageOutcome = "passed"
	// StageFailed is a conflict, a failed check or a rejection: the lane's to mend.
	StageFailed StageOutcome = "failed"
	// StageStale means that the target has moved, or the merged result is gone.
	StageStale StageOutcome = "stale"
	// StageStuck is the user's to mend, such as having no second provider.
	StageStuck StageOutcome = "stuck"
	// StageLanded means that the task's commit is an ancestor of the target already.
	StageLanded StageOutcome = "landed"
)

// MergeStep is the result of one stage of a merge.
type MergeStep struct {
	// Try is the merge's own, so that a late result is not taken for a later try's.
	Try     int          `json:"try"`
	Stage   MergeStage   `json:"stage"`
	Outcome StageOutcome `json:"outcome"`
	// Tasks went through the stage together.
	Tasks []string `json:"tasks,omitzero"`
	// Text is the evidence, and Class the class of a merge that is stuck; C5 by default.
	Text  string `json:"text,omitzero"`
	Class Class  `json:"class,omitzero"`
	// Base, Result and Paths come from a build or a stacking: what the task was merged with, the merged commit, and what differs.
	Base   string   `json:"base,omitzero"`
	Result string   `json:"result,omitzero"`
	Paths  []string `json:"paths,omitzero"`
	// Proven names the checks that were seen to fail.
	Proven   []string `json:"proven,omitzero"`
	Reviewer Provider `json:"reviewer,omitzero"`
	// Criteria are the task's as a review leaves them, less their proofs.
	Criteria []Criterion `json:"criteria,omitzero"`
	// URL is the pull request that landing opened.
	URL string `json:"url,omitzero"`
}

// PullEnd says that a task's pull request was merged or closed.
type PullEnd struct {
	Task   string `json:"task"`
	Merged bool   `json:"merged"`
}

// Seat is someone who leads, or could.
type Seat struct {
	// Name is a participant's, a task's id, or "@" and the name of a spare account.
	Name     string   `json:"name"`
	Host     string   `json:"host"`
	Account  string   `json:"account"`
	Provider Provider `json:"provider"`
}

// LeadDown says that the lead cannot go on.
type LeadDown struct {
	// Why completes "because ...".
	Why string `json:"why"`
	// RefusedUntil is the reset, if its provider refused a turn.
	RefusedUntil Time `json:"refusedUntil,omitzero"`
}

// SuccessionKind is how an epoch began.
type SuccessionKind string

// The kinds of succession.
const (
	FirstClaim SuccessionKind = "claim"
	Handover   SuccessionKind = "handover"
	Takeover   SuccessionKind = "takeover"
)

// Succession begins the next epoch.
type Succession struct {
	Kind SuccessionKind `json:"kind"`
	To   Seat           `json:"to"`
	// Why completes "because ...".
	Why string `json:"why,omitzero"`
	// Packet is the path of the lead packet, and Contents what it holds.
	Packet   string `json:"packet,omitzero"`
	Contents string `json:"contents,omitzero"`
}

// Acceptance is a new lead's check of its packet. With mismatches, it is not accepted.
type Acceptance struct {
	Mismatches []string `json:"mismatches,omitzero"`
}
