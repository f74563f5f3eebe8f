package engine

import (
	"context"
	"slices"

	"autodev/sidecar/internal/engine/tools"
)

func (t *turn) remember(_ context.Context, args tools.RememberArgs) (string, error) {
	t.mendMemory()
	id, err := t.Project.Remember(args.Text)
	return "Remembered as " + id + ".", err
}

func (t *turn) revise(_ context.Context, args tools.ReviseArgs) (string, error) {
	t.mendMemory()
	return "Revised.", t.Project.Revise(args.ID, args.Text)
}

func (t *turn) forget(_ context.Context, args tools.ForgetArgs) (string, error) {
	t.mendMemory()
	return "Forgotten.", t.Project.Forget(args.ID)
}

// guardMemory goes before a command that discards changes. The memory is a
// tracked file that no checkpoint holds, so `git reset --hard` would empty it.
func (t *turn) guardMemory() {
	if t.checkout != t.Project.Root {
		return
	}
	if mend, err := t.Project.GuardMemory(); err == nil { // The next turn reports one that cannot be read.
		t.memoryGuards = append(t.memoryGuards, mend)
	}
}

// mendMemory comes before the memory's next change, and once the agent is gone.
// Any sooner, it could get in the way of a `git stash pop`.
func (t *turn) mendMemory() {
	for _, mend := range slices.Backward(t.memoryGuards) {
		if err := mend(); err != nil {
			t.warn("Cannot put back what a command discarded of the memory: %v", err)
		}
	}
	t.memoryGuards = nil
}
