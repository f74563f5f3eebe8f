package protocol

// MergeVia is how a lane's work reaches the target branch.
type MergeVia string

// The ways to merge.
const (
	MergeLocal MergeVia = "local"
	MergePR    MergeVia = "pr"
)

// Leader is the participant that makes the run a swarm.
func (t Team) Leader() (Participant, bool) {
	for _, p := range t.Participants {
		if p.Lead {
			return p, true
		}
	}
	return Participant{}, false
}

// MessageKind is a sort of message.
type MessageKind string

// The kinds of message.
const (
	MessageReport MessageKind = "report"
	MessageNotify MessageKind = "notify"
	MessageAsk    MessageKind = "ask"
	MessageReply  MessageKind = "reply"
	// MessageAnswer holds the user's own words, as does a notify from the user.
	MessageAnswer MessageKind = "answer"
)

// Message is one item in the mailbox of the lead or of a lane.
type Message struct {
	// N orders all of a swarm's messages, from 1.
	N    int64       `json:"n"`
	TS   Time        `json:"ts"`
	Kind MessageKind `json:"kind"`
	From string      `json:"from"`
	Letter
	// Ref is the id of the ask or the escalation.
	Ref string `json:"ref,omitzero"`
	// Wakes is false for news that can wait for the receiver's next turn.
	Wakes bool `json:"wakes,omitzero"`
	// Ruling is the verdict that an answer carries.
	Ruling *Ruling `json:"ruling,omitzero"`
}

// OpenAsk is an ask that has no reply yet.
type OpenAsk struct {
	ID   string `json:"id"`
	From string `json:"from"`
	Letter
	Expires Time `json:"expires"`
}

// OpenEscalation is an escalation that has no answer yet.
type OpenEscalation struct {
	ID   string `json:"id"`
	From string `json:"from"`
	TS   Time   `json:"ts"`
	Escalation
}

// MadeDecision is a decision, with who made it.
type MadeDecision struct {
	From string `json:"from"`
	TS   Time   `json:"ts"`
	Decision
}

// Epoch is one lead's term.
type Epoch struct {
	Epoch int  `json:"epoch"`
	Since Time `json:"since"`
	Succession
	// Acceptance is absent until the lead has checked its packet.
	Acceptance *Acceptance `json:"acceptance,omitzero"`
}

// TaskState is where a task stands.
type TaskState string

// The states of a task.
const (
	// TaskWaiting waits for a dependency, and TaskReady for an account.
	TaskWaiting TaskState = "waiting"
	TaskReady   TaskState = "ready"
	TaskRunning TaskState = "running"
	// TaskBlocked waits for the lead, and TaskParked for the user.
	TaskBlocked TaskState = "blocked"
	TaskParked  TaskState = "parked"
	TaskDone    TaskState = "done"
	TaskMerging TaskState = "merging"
	TaskPROpen  TaskState = "pr_open"
	TaskMerged  TaskState = "merged"
	TaskDropped TaskState = "dropped"
)

// LaneView is one task and its lane.
type LaneView struct {
	Task      string    `json:"task"`
	Brief     string    `json:"brief"`
	DependsOn []string  `json:"dependsOn,omitzero"`
	Repo      string    `json:"repo,omitzero"`
	State     TaskState `json:"state"`
	// Detail is one line on what the state means for this task.
	Detail string `json:"detail,omitzero"`
	// Host, Account and Provider are where it runs, or last ran.
	Host     string   `json:"host,omitzero"`
	Account  string   `json:"account,omitzero"`
	Provider Provider `json:"provider,omitzero"`
	// Capacity is the account's capacity line, while the lane holds it.
	Capacity string `json:"capacity,omitzero"`
	Level    Level  `json:"level,omitzero"`
	Commit   string `json:"commit,omitzero"`
	URL      string `json:"url,omitzero"`
	SentBack int    `json:"sentBack,omitzero"`
	Spend    Spend  `json:"spend"`
	// Criteria are the task's, as the review of its last done left them, or else open.
	Criteria []Criterion `json:"criteria,omitzero"`
}

// LeadView is the lead record.
type LeadView struct {
	// Lead is empty before the record is claimed and once it is released.
	Lead     string `json:"lead"`
	Epoch    int    `json:"epoch"`
	Host     string `json:"host,omitzero"`
	Account  string `json:"account,omitzero"`
	Capacity string `json:"capacity,omitzero"`
	// Down is why the lead cannot go on.
	Down string `json:"down,omitzero"`
	// Succession is in order; the first is the deputy.
	Succession []Seat `json:"succession"`
	// Short names those of them whose account is critical, or cannot be used.
	Short  []string `json:"short,omitzero"`
	Epochs []Epoch  `json:"epochs"`
	// Revision counts the versions of the plan.
	Revision int        `json:"revision"`
	Lanes    []LaneView `json:"lanes"`
	// Merges are the tasks in the merge queue, in order.
	Merges      []string         `json:"merges,omitzero"`
	Asks        []OpenAsk        `json:"asks,omitzero"`
	Escalations []OpenEscalation `json:"escalations,omitzero"`
	Decisions   []MadeDecision   `json:"decisions,omitzero"`
	Spend       Spend            `json:"spend"`
}

// MarkKind is a sort of mark on a swarm's timeline.
type MarkKind string

// The kinds of mark.
const (
	MarkPlan       MarkKind = "plan"
	MarkLaunch     MarkKind = "launch"
	MarkExit       MarkKind = "exit"
	MarkDone       MarkKind = "done"
	MarkBlocked    MarkKind = "blocked"
	MarkSentBack   MarkKind = "sent_back"
	MarkMerged     MarkKind = "merged"
	MarkCapacity   MarkKind = "capacity"
	MarkHandoff    MarkKind = "handoff"
	MarkEpoch      MarkKind = "epoch"
	MarkEscalation MarkKind = "escalation"
	MarkAnswer     MarkKind = "answer"
)

// Mark is one moment on a swarm's timeline. A lane runs from a launch to the next exit.
type Mark struct {
	// Act is the seq of the act that made it.
	Act  int64    `json:"act"`
	TS   Time     `json:"ts"`
	Kind MarkKind `json:"kind"`
	// Task is empty for the lead's own row.
	Task  string `json:"task,omitzero"`
	Epoch int    `json:"epoch"`
	Text  string `json:"text"`
	// Packet is the path of a handoff's or a succession's packet.
	Packet string `json:"packet,omitzero"`
	// Sign has a label if Text needs words before it. Only the RPC server fills it in.
	Sign *Sign `json:"sign,omitzero"`
}
