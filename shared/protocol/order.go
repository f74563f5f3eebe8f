package protocol

// Order is what `autodev add` asked for, beyond the goal and the team. Only an added run has one.
type Order struct {
	Added Time `json:"added"`
	// After is the id of the run that this one waits for, and builds on.
	After string `json:"after,omitzero"`
	// Base is the commit that the run's worktree begins at. The run cannot start until it is set.
	Base string `json:"base,omitzero"`
	// Pull is absent unless the work is to become a pull request.
	Pull *PullOrder `json:"pull,omitzero"`
}
