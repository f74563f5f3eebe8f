package proc

import (
	"errors"

	"autodev/shared/protocol"
)

// freezeRounds bounds the looks for processes, which may start others until they stop.
const freezeRounds = 50

// Freeze stops root, every process started with key=value, and their descendants,
// until thaw is called, which it must be even after an error. EndTree still ends them.
func Freeze(root protocol.Process, key, value string) (thaw func(), err error) {
	stopped := map[protocol.Process]bool{}
	thaw = func() {
		for p := range stopped {
			resume(p)
		}
	}
	members := tree{}
	for range freezeRounds {
		marked, err := Marked(key, value)
		if err != nil {
			return thaw, err
		}
		for _, found := range append(marked, Found{Process: root}) {
			if e, err := inspect(found.Process.PID); found.Process.PID > 0 && err == nil && e.Process == found.Process {
				members[e.PID] = e
			}
		}
		before := len(stopped)
		for _, p := range members.live() {
			stopped[p] = true
			suspend(p) // again too, as one that still ran may have woken another
		}
		if len(stopped) == before {
			return thaw, nil
		}
	}
	return thaw, errors.New("the agent's processes keep starting others, and cannot be held still")
}
