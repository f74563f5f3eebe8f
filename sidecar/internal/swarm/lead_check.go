package swarm

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
)

// placeForChecks is where the run's own checks run. The run's checkout lacks what
// lanes have installed, and what laneSetup would make of their work. If there is
// any such thing, it gives way to a copy that is set up like a merge.
func (l *lead) placeForChecks(ctx context.Context, env []string) (dir string, discard func(), err error) {
	checkout, err := l.Run.Checkout()
	if err != nil {
		return "", nil, err
	}
	target, err := l.target(ctx, "")
	if err != nil {
		return "", nil, err
	}
	setup := l.setupIn(l.Run, "", env, "setup.log")
	if added, err := target.HasAdditions(ctx, setup); err != nil || !added && setup.Command == nil && !l.guest() {
		return checkout, func() {}, err
	} else if added {
		l.tellOnce(protocol.EventNote, "Lanes have installed dependencies. The checks have them; your own are as they were, so run your project's install command once you have the work.")
	}
	tip, err := target.Tip(ctx)
	if err != nil {
		return "", nil, err
	}
	scratch, err := target.Scratch(ctx, l.Run.ScratchPath("checks"), tip)
	if err != nil {
		return "", nil, err
	}
	discard = func() { _ = scratch.Discard(ctx) } // the next pass replaces what is left
	if err := scratch.SetUp(ctx, setup); err != nil {
		discard()
		return "", nil, fmt.Errorf("cannot set up for the checks: %w", err)
	}
	return scratch.Dir, discard, nil
}
