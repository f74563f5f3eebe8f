// Package proc starts, identifies and ends processes and their descendants on
// Linux, macOS and Windows. It knows nothing of agents, runs or projects.
package proc

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"

	"autodev/shared/protocol"
)

var errGone = errors.New("no such process")

// entry is one row of the system's process table.
type entry struct {
	protocol.Process
	// started orders the processes of one boot.
	started int64
	parent  int
	// group and session are their leaders' pids; zero where the system has none.
	group, session int
	exited         bool
}

// childOf guards against Windows, where an orphan keeps naming a pid that may be reused.
func (e entry) childOf(parent entry) bool {
	return e.parent == parent.PID && e.PID != parent.PID && e.started >= parent.started
}

// Identify names the live process that has pid.
func Identify(pid int) (protocol.Process, error) {
	e, err := inspect(pid)
	if err == nil && e.exited {
		err = errGone
	}
	if err != nil {
		return protocol.Process{}, fmt.Errorf("identify process %d: %w", pid, err)
	}
	return e.Process, nil
}

// Self names the caller. Birth is empty if the system will not tell.
func Self() protocol.Process {
	self, err := Identify(os.Getpid())
	if err != nil {
		return protocol.Process{PID: os.Getpid()}
	}
	return self
}

// Alive reports whether p still runs. A zombie and a reused pid are dead; a
// check that cannot tell says alive.
func Alive(p protocol.Process) bool {
	if p.PID <= 0 {
		return false
	}
	e, err := inspect(p.PID)
	if err != nil {
		return !errors.Is(err, errGone)
	}
	return !e.exited && (p.Birth == "" || p.Birth == e.Birth)
}

// HasAncestor reports whether the caller descends from p.
func HasAncestor(p protocol.Process) bool { return Descends(os.Getpid(), p) }

// Descends reports whether the process that has pid descends from p.
func Descends(pid int, p protocol.Process) bool {
	all, err := table()
	if err != nil {
		return false
	}
	for e := all[pid]; ; {
		delete(all, e.PID)
		parent, ok := all[e.parent]
		if !ok || !e.childOf(parent) {
			return false
		}
		if parent.Process == p {
			return true
		}
		e = parent
	}
}

// Found is a process that Marked found.
type Found struct {
	Process protocol.Process
	Command string
}

// Marked lists, by pid, the live processes other than the caller that were
// started with key=value in their environment. macOS hides the environment of its
// own shells and tools, so one that shows none counts if it was left in the same session.
func Marked(key, value string) ([]Found, error) {
	all, err := table()
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	var pids, blank []int
	markedSessions := map[int]bool{}
	for pid, e := range all {
		if pid == os.Getpid() || e.exited {
			continue
		}
		// A session whose leader lives may be the user's terminal.
		leader, led := all[e.session]
		isLeft := e.session > 0 && (!led || leader.exited)
		// A process that cannot be read has gone, or is another user's.
		switch env, err := (&process.Process{Pid: int32(pid)}).Environ(); {
		case slices.Contains(env, key+"="+value):
			pids, markedSessions[e.session] = append(pids, pid), true
		case err == nil && isLeft && strings.Join(env, "") == "":
			blank = append(blank, pid)
		}
	}
	pids = append(pids, slices.DeleteFunc(blank, func(pid int) bool { return !markedSessions[all[pid].session] })...)
	slices.Sort(pids)
	var found []Found
	for _, pid := range pids {
		command, _ := (&process.Process{Pid: int32(pid)}).Cmdline()
		found = append(found, Found{Process: all[pid].Process, Command: command})
	}
	return found, nil
}
