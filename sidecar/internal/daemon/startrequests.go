package daemon

import (
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// startRequests is what the inbox says about whether there should be a daemon. A
// pause says nothing: it is for a daemon to carry out.
type startRequests struct {
	// all are the ids of every request, and starts of those to start.
	all, starts []string
	// stop is a stop that no start has withdrawn.
	stop bool
}

func readStartRequests(run runs.Run) (startRequests, error) {
	requests, _, err := run.Inbox().List()
	halt, _ := rules.Halt(requests)
	w := startRequests{stop: halt.Status == protocol.Idle}
	for _, request := range requests {
		w.all = append(w.all, request.ID)
		if request.Kind == protocol.RequestResume && !w.stop {
			w.starts = append(w.starts, request.ID)
		}
	}
	return w, err
}

func (w startRequests) wantDaemon(status protocol.Status) bool {
	return !w.stop && (status.Active() || len(w.starts) > 0)
}

// startSince reports whether the user has asked for a start since earlier was read.
func (w startRequests) startSince(earlier startRequests) bool {
	return slices.ContainsFunc(w.starts, func(id string) bool { return !slices.Contains(earlier.starts, id) })
}
