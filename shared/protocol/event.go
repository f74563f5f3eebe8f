package protocol

// EventType says what a feed event reports.
type EventType string

// The types of event. Readers must ignore types that they do not know.
const (
	// EventTurnStart: From begins a turn; Text names the scheduler's rule.
	EventTurnStart EventType = "turn.start"
	// EventTurnEnd: Text is the Outcome, and Usage the turn's total.
	EventTurnEnd EventType = "turn.end"
	// EventThinking, EventMessage: an agent's reasoning, and its prose or plain output.
	EventThinking EventType = "agent.thinking"
	EventMessage  EventType = "agent.message"
	// EventTool: an agent uses Tool; Text is the command, path or query.
	EventTool EventType = "agent.tool"
	// EventUsage: Usage is the turn's total so far.
	EventUsage EventType = "agent.usage"
	// EventPost: Post is the seq of a new post, and Text its text.
	EventPost EventType = "post"
	// EventCheckStart, EventCheckEnd: From is the check; Text its command, then its result.
	EventCheckStart EventType = "check.start"
	EventCheckEnd   EventType = "check.end"
	// EventStatus: Status is the new status, and Text the reason.
	EventStatus EventType = "status"
	// EventGiveUp: the supervisor will not start the daemon again; Text says why.
	EventGiveUp EventType = "supervisor.giveup"
	// EventNote and EventWarning are for the user to read.
	EventNote    EventType = "note"
	EventWarning EventType = "warning"
)

// Event is one line of events.jsonl, the feed. No state depends on it.
type Event struct {
	// Seq numbers the feed, apart from the thread.
	Seq    int64     `json:"seq"`
	TS     Time      `json:"ts"`
	Type   EventType `json:"type"`
	From   string    `json:"from,omitzero"`
	Text   string    `json:"text,omitzero"`
	Tool   string    `json:"tool,omitzero"`
	Post   int64     `json:"post,omitzero"`
	Status Status    `json:"status,omitzero"`
	Usage  Usage     `json:"usage,omitzero"`
	// Sign says what happened. Only the RPC server fills it in.
	Sign *Sign `json:"sign,omitzero"`
}
