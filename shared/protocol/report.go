package protocol

// Report is what a run has done, checked, decided and spent.
type Report struct {
	RunView
	// FullGoal is the confirmed goal, cut only if it is very long.
	FullGoal string `json:"fullGoal"`
	// Base is the commit that the run began from.
	Base string `json:"base,omitzero"`
	// Changes are the files that differ from then. ChangesProblem says why they could not be listed.
	Changes        []Change `json:"changes"`
	ChangesProblem string   `json:"changesProblem,omitzero"`
	// Losses are the user's ignored files that the run deleted or overwrote. LossesProblem says why they could not be listed.
	Losses        []Loss `json:"losses,omitzero"`
	LossesProblem string `json:"lossesProblem,omitzero"`
	// Work holds credited work and claims of done, and Decisions what was settled along the way.
	Work      Moments `json:"work"`
	Decisions Moments `json:"decisions"`
	// Handoffs holds every handoff, each with its packet.
	Handoffs []HandoffMoment `json:"handoffs,omitzero"`
	// Plan is set for a swarm.
	Plan   *PlanReport `json:"plan,omitzero"`
	Memory string      `json:"memory"`
	// Markdown is all of the above for a person, with agents' text made plain.
	Markdown string `json:"markdown,omitzero"`
}

// Loss is an ignored or left-out file, or with a final slash a folder, that has a private copy.
type Loss struct {
	Change
	// Seq is the checkpoint that has it as the user left it.
	Seq int64 `json:"seq"`
}

// Moments are the latest of Total, oldest first.
type Moments struct {
	Latest []Moment `json:"latest"`
	Total  int      `json:"total"`
}

// Moment is a post that is worth reporting.
type Moment struct {
	Seq  int64  `json:"seq"`
	TS   Time   `json:"ts"`
	From string `json:"from"`
	// Kind is work, done, gate, review, answer, message or restore. More may be added.
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// HandoffMoment is a handoff, and the post that completed it.
type HandoffMoment struct {
	Seq int64 `json:"seq"`
	TS  Time  `json:"ts"`
	AccountHandoff
}

// PlanReport is what a swarm's report has beyond its view, which holds the tasks and the epochs.
type PlanReport struct {
	// Handoffs are the lanes', each with its packet. Their Participant is the task, and their Seq the act's.
	Handoffs  []HandoffMoment `json:"handoffs,omitzero"`
	Decisions []MadeDecision  `json:"decisions,omitzero"`
}
