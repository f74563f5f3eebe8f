package protocol

// RequestKind is what the user asks of a run.
type RequestKind string

// The kinds of request.
const (
	RequestMessage RequestKind = "message"
	RequestApprove RequestKind = "approve"
	RequestDeny    RequestKind = "deny"
	RequestAnswer  RequestKind = "answer"
	RequestHold    RequestKind = "hold"
	RequestRelease RequestKind = "release"
	RequestDismiss RequestKind = "dismiss"
	RequestPause   RequestKind = "pause"
	RequestStop    RequestKind = "stop"
	// RequestSendNow sets Now on the message Item, if that is still in the inbox.
	RequestSendNow RequestKind = "send_now"
	// RequestDeadline has the run pause at Until, or if that is absent, at no time.
	RequestDeadline RequestKind = "deadline"
	// RequestResume withdraws any earlier pause or stop that is still in the inbox.
	RequestResume RequestKind = "resume"
	// RequestNews is not the user's. It brings word from the run's pull request.
	RequestNews RequestKind = "news"
)

// Request is one file in the inbox.
type Request struct {
	// ID sorts in the order that requests were made.
	ID   string      `json:"id"`
	Kind RequestKind `json:"kind"`
	TS   Time        `json:"ts"`
	// Text is a message, an answer, or the reason for a verdict.
	Text string `json:"text,omitzero"`
	// To addresses a message.
	To string `json:"to,omitzero"`
	// LeavesQuestion keeps a message from answering a question, which its sender may not have seen.
	LeavesQuestion bool `json:"leavesQuestion,omitzero"`
	// Now has a message end the step under way, in place of waiting for it.
	Now bool `json:"now,omitzero"`
	// Item is the id of the gate, notice or queued message concerned.
	Item   string `json:"item,omitzero"`
	ForRun bool   `json:"forRun,omitzero"`
	Until  Time   `json:"until,omitzero"`
	// Cause marks a pause that is for a limit, with Text as its reason. It does not wait for the turn to end.
	Cause Cause `json:"cause,omitzero"`
	// Keep has an approved grant written to the config too.
	Keep bool `json:"keep,omitzero"`
	// Digest is that of the Need that its sender saw, if it says.
	Digest string `json:"digest,omitzero"`
	// Goal is the digest of the goal that it was given for, if the run had not begun.
	Goal string   `json:"goal,omitzero"`
	News PullNews `json:"news,omitzero"`
}
