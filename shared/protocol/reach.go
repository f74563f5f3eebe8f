package protocol

// Arrival is when a queued message reaches an agent.
type Arrival string

// The arrivals.
const (
	// AtToolCall is in the turn under way, at the speaker's next tool call.
	AtToolCall Arrival = "next_tool_call"
	AtNextTurn Arrival = "next_turn"
	// AtOnce ends the step under way, and begins the next turn with the message.
	AtOnce Arrival = "now"
)

// Reach is how a message, or an answer, will get to its reader.
type Reach struct {
	Reaches Arrival `json:"reaches,omitzero"`
	// Reader is the speaker, if it reads the message in the turn under way.
	Reader string `json:"reader,omitzero"`
	// Waits says what it waits for and why, if the step under way cannot take it.
	Waits string `json:"waits,omitzero"`
}

// QueuedMessage is a message or an answer that is not on the thread yet.
type QueuedMessage struct {
	Request
	Reach
}

// SendNowParams names a QueuedMessage.
type SendNowParams struct {
	Target
	ID string `json:"id"`
}

// MessageRow is a QueuedMessage as a person sees it.
type MessageRow struct {
	QueuedMessage
	Sign Sign `json:"sign"`
	// When says when it will be read.
	When string `json:"when,omitzero"`
	// SendNow is absent if it would be read no sooner.
	SendNow *Action `json:"sendNow,omitzero"`
}

// ReadSigns mark the user's messages and answers on the thread, by whether RunView.Unread has them.
type ReadSigns struct {
	Read   Sign `json:"read"`
	Unread Sign `json:"unread"`
}
