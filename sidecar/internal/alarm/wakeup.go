package alarm

// Wakeup wakes one goroutine. Sends that it has not yet heard count as one.
type Wakeup chan struct{}

// NewWakeup has not been sent.
func NewWakeup() Wakeup { return make(Wakeup, 1) }

// Send never waits.
func (w Wakeup) Send() {
	select {
	case w <- struct{}{}:
	default:
	}
}

// Clear forgets a send that has not been heard.
func (w Wakeup) Clear() {
	select {
	case <-w:
	default:
	}
}
