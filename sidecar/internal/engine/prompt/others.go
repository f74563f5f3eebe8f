package prompt

// Others is what a participant is told of the project's other runs.
type Others struct {
	// Apart is true of a run that works beside them.
	Apart bool
	// Lasting is the text of the memory's lasting entries.
	Lasting string
}

// Others follows a brief. It is empty if there is nothing to tell.
func (t Templates) Others(facts Others) string {
	if facts == (Others{}) {
		return ""
	}
	return "\n" + t.Render("others.md", facts)
}
