package protocol

// HandoffReason is why work changes hands, in the words of dwp-handoff/v1.
type HandoffReason string

// The reasons.
const (
	ReasonCapacityCritical HandoffReason = "capacity_critical"
	ReasonCapacityLow      HandoffReason = "capacity_low"
	ReasonContextPressure  HandoffReason = "context_pressure"
	ReasonUsageLimit       HandoffReason = "usage_limit"
	ReasonLeadHandover     HandoffReason = "lead_handover"
)

// AccountHandoff moves a participant to a fresh session, and unless only its
// context was full, to another account. Its name, role and cursor stay.
type AccountHandoff struct {
	Participant string        `json:"participant"`
	From        HandoffSide   `json:"from"`
	To          HandoffSide   `json:"to"`
	Reason      HandoffReason `json:"reason"`
	// Heir is set if the work goes to another participant, which keeps its own account.
	Heir string `json:"heir,omitzero"`
	// Why completes "because ...".
	Why string `json:"why"`
	// Home is the account that the participant's file named. Naming another there undoes the handoff.
	Home string `json:"home"`
	// Refused means that From's provider had refused a turn.
	Refused bool `json:"refused,omitzero"`
	// Packet is the path of the packet.
	Packet string `json:"packet"`
	// IntentMissing means that the agent could not write its part of the packet.
	IntentMissing bool `json:"intentMissing,omitzero"`
	// Accepted is false, and Mismatches says why, if the checkout was not as the packet has it.
	Accepted   bool     `json:"accepted"`
	Mismatches []string `json:"mismatches,omitzero"`
}

// HandoffSide is the account at one end of a handoff.
type HandoffSide struct {
	Account  string   `json:"account"`
	Provider Provider `json:"provider"`
	// Capacity is its capacity line at the time.
	Capacity string `json:"capacity"`
}

// LostTurnKind is a way to lose a turn that a run gets over by itself.
type LostTurnKind string

// The kinds of lost turn. One that could not be classified is taken for an outage.
const (
	LostToLimit    LostTurnKind = "usage_limit"
	LostToOutage   LostTurnKind = "outage"
	LostToLogin    LostTurnKind = "login_needed"
	LostToOverflow LostTurnKind = "context_overflow"
)

// LostTurn is why a provider did not see a turn through.
type LostTurn struct {
	Kind LostTurnKind `json:"kind"`
	// Message is the provider's, and Fix the command that mends it.
	Message string `json:"message"`
	Fix     string `json:"fix,omitzero"`
	// Model is set if a limit holds only for the turn's model, as ModelName gives it.
	Model string `json:"model,omitzero"`
	// Until is when the account may be tried again.
	Until Time `json:"until,omitzero"`
	// Fresh means that the turn resumed no session.
	Fresh bool `json:"fresh,omitzero"`
}
