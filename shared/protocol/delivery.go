package protocol

// Delivery marks a post that brings a run news from outside itself.
type Delivery struct {
	// Number is its sender's. It only grows, so that a run can be asked what it already has.
	Number int64 `json:"number"`
	// For names the participant that it gives a turn. Without one it is read at the next turn.
	For string `json:"for,omitzero"`
}
