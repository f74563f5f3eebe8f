package rules

import (
	"cmp"
	"fmt"

	"autodev/shared/protocol"
)

// OffBranch is the pause of a run whose checkout is on another branch, now, than its own.
type OffBranch Stop

func (o OffBranch) Error() string { return o.Reason }

// OffBranch names both branches, and the way back.
func (s *State) OffBranch(now string) OffBranch {
	own, back := "the branch "+s.Branch.Name, "git switch "+s.Branch.Name
	if s.Branch.Name == "" {
		head := cmp.Or(s.Work.Left.Head, s.Work.Kept.Head)
		own, back = fmt.Sprintf("a detached HEAD at %.12s", head), fmt.Sprintf("git switch --detach %.12s", head)
	}
	return OffBranch(pause(protocol.CauseBranch,
		"The run belongs to %s, but its checkout is on %s. Go back with `%s` and start it, or begin another with `autodev new-run`.",
		own, cmp.Or(now, "a detached HEAD"), back))
}
