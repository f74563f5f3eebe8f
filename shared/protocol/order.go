package protocol

// Order is what `autodev add` asked for, beyond the goal and the team. Only an added run has one.
type Order struct {
	Added Time `json:"added"`
	// After is the id of the run that this one waits for, and builds on.
	After string `json:"after,omitzero"`
}
