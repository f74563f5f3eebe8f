package protocol

// SwarmView is the lead record as a RunView has it: with each brief cut to a line, and no decisions.
type SwarmView struct {
	LeadView
	// Marks is the length of the timeline.
	Marks int `json:"marks"`
}

// TimelineParams asks for a swarm's marks.
type TimelineParams struct {
	Target
	// Skip is how many the client has already.
	Skip int `json:"skip,omitzero"`
}

// HandoverParams names who is to lead.
type HandoverParams struct {
	Target
	// Name is that of a Seat.
	Name string `json:"name"`
}

// LeadHasMoved reports whether the lead is on another machine than it began on. v may be nil.
func (v *SwarmView) LeadHasMoved() bool {
	return v != nil && len(v.Epochs) > 0 && v.Epochs[0].To.Host != v.Epochs[len(v.Epochs)-1].To.Host
}
