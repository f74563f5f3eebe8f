package control

import (
	"fmt"
	"slices"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
)

// LeftBehind lists the processes that outlived the turn or check that started
// them. It looks at every process on the machine.
func (r *Run) LeftBehind() ([]protocol.LeftBehind, error) {
	state, err := ledger.Read(r.Run)
	if err != nil {
		return nil, err
	}
	marked, err := r.marked()
	if Alive(state) {
		// Those of the live turn or check still descend from the daemon, or have exited since the scan.
		marked = slices.DeleteFunc(marked, func(found proc.Found) bool {
			return proc.Descends(found.Process.PID, state.Daemon) || !proc.Alive(found.Process)
		})
	}
	return describe(marked), err
}

func (r *Run) endLeftBehind() ([]protocol.LeftBehind, error) {
	marked, err := r.marked()
	var ending sync.WaitGroup
	for _, found := range marked {
		ending.Go(func() { proc.EndTree(found.Process) })
	}
	ending.Wait()
	return describe(marked), err
}

func (r *Run) marked() ([]proc.Found, error) {
	marked, err := proc.Marked(protocol.EnvRunDir, r.Dir)
	if err != nil {
		return nil, fmt.Errorf("look for processes that agents left behind: %w", err)
	}
	return marked, nil
}

func describe(marked []proc.Found) []protocol.LeftBehind {
	list := []protocol.LeftBehind{}
	for _, found := range marked {
		list = append(list, protocol.LeftBehind{PID: found.Process.PID, Command: found.Command})
	}
	return list
}
