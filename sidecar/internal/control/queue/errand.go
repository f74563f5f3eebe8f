package queue

// errand is a step that speaks to the remote, which may hang, so it is taken beside the rounds.
// There is one at a time, as they share the repository's refs.
type errand struct {
	run string
	// done is closed once finish is set, which the next round calls.
	done   chan struct{}
	finish func()
}

// sendAside starts an errand. do must not touch the watcher, but what it returns may.
func (w *watcher) sendAside(e entry, do func() (finish func())) {
	sent := &errand{run: e.id(), done: make(chan struct{})}
	w.errand = sent
	go func() {
		defer close(sent.done)
		sent.finish = do()
	}()
}

// isAside reports whether the errand under way is for this run.
func (w *watcher) isAside(e entry) bool { return w.errand != nil && w.errand.run == e.id() }

// isFetching is true of a run whose first start is the errand. It has its place already.
func (w *watcher) isFetching(e entry) bool { return w.isAside(e) && e.isQueued() }

// errandDone is nil, and so never ready, with no errand under way.
func (w *watcher) errandDone() <-chan struct{} {
	if w.errand == nil {
		return nil
	}
	return w.errand.done
}

// collect takes in the outcome of an errand that has ended. It comes before a survey, which then sees all that the errand stored.
func (w *watcher) collect() {
	select {
	case <-w.errandDone():
		w.errand.finish()
		w.errand = nil
	default:
	}
}

// awaitErrand is collect for an errand that may still be under way.
func (w *watcher) awaitErrand() {
	if w.errand != nil {
		<-w.errand.done
		w.collect()
	}
}
