package protocol

// Confinement is whether a project's agents are confined on this machine, and by what.
type Confinement struct {
	// Mechanism is empty if they are not confined, and Why is then one sentence.
	Mechanism string `json:"mechanism,omitzero"`
	Why       string `json:"why,omitzero"`
	// Gaps says, a sentence each, what the mechanism leaves open.
	Gaps []string `json:"gaps,omitzero"`
	// Fix would confine them, or confine them better.
	Fix string `json:"fix,omitzero"`
	// Unanswered means that the machine has no sandbox, and that nothing starts until the user has agreed to go without.
	Unanswered bool `json:"unanswered,omitzero"`
}
