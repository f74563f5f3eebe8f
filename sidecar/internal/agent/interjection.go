package agent

// Interjection is something that the run has to say in mid-turn.
type Interjection struct {
	Text string
	// Taken, if set, is called once the text is in what the model is sent.
	Taken func()
}

// Acknowledge calls Taken for each.
func Acknowledge(taken ...Interjection) {
	for _, interjection := range taken {
		if interjection.Taken != nil {
			interjection.Taken()
		}
	}
}

// Listens reports whether a provider passes on a turn's Interjections. One that does says so with a method of this name.
func Listens(provider Provider) bool {
	listener, ok := provider.(interface{ Listens() bool })
	return ok && listener.Listens()
}
