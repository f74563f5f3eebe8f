package control

import (
	"fmt"
	"slices"
	"sync"

	"github.com/shirou/gopsutil/v4/process"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
)

// LeftBehind lists the processes that outlived the turn or check that started
// them. It looks at every process on the machine.
func (r *Run) LeftBehind() ([]protocol.LeftBehind, error) {
	state, err := ledger.Read(r.Project)
	if err != nil {
		return nil, err
	}
	marked, err := r.marked()
	if alive(state) {
		marked = slices.DeleteFunc(marked, func(found proc.Found) bool { return atWork(found.Process.PID, state.Daemon.PID) })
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
	marked, err := proc.Marked(protocol.EnvRunDir, r.Project.Dir)
	if err != nil {
		return nil, fmt.Errorf("look for processes that agents left behind: %w", err)
	}
	return marked, nil
}

// atWork reports whether pid still descends from the daemon, as those of the
// live turn or check do. One that has exited since the scan is no leftover either.
func atWork(pid, daemon int) bool {
	seen := map[int32]bool{}
	for at := int32(pid); at > 1 && !seen[at]; {
		seen[at] = true
		parent, err := (&process.Process{Pid: at}).Ppid()
		if err != nil {
			return int(at) == pid
		}
		if int(parent) == daemon {
			return true
		}
		at = parent
	}
	return false
}

func describe(marked []proc.Found) []protocol.LeftBehind {
	list := []protocol.LeftBehind{}
	for _, found := range marked {
		list = append(list, protocol.LeftBehind{PID: found.Process.PID, Command: found.Command})
	}
	return list
}
