package protocol

// MaxCorrections is how many of the newest a brief holds.
const MaxCorrections = 50

// CorrectionKind is how the user came to give a correction.
type CorrectionKind string

// The kinds of correction.
const (
	CorrectionMessage  CorrectionKind = "message"
	CorrectionAnswer   CorrectionKind = "answer"
	CorrectionApproval CorrectionKind = "approval"
	CorrectionDenial   CorrectionKind = "denial"
	// CorrectionNewGoal has no text. It shows which corrections are older than the goal.
	CorrectionNewGoal CorrectionKind = "new_goal"
)

// Correction is something that the user has said since giving the goal. It is part of the goal from then on.
type Correction struct {
	Kind CorrectionKind `json:"kind"`
	// To is the participant that a message was addressed to.
	To string `json:"to,omitzero"`
	// About is the question or notice that was answered, or the action that was ruled on.
	About string `json:"about,omitzero"`
	Text  string `json:"text,omitzero"`
}
