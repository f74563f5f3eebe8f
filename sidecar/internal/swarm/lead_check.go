package swarm

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
)

// placeForChecks is where the run's own checks run. Only the user's checkout has the
// files that git ignores, so any other gives way to a copy that is set up like a merge.
func (l *lead) placeForChecks(ctx context.Context, env []string) (dir string, discard func(), err error) {
	checkout, err := l.Project.Checkout()
	config := l.team().Config
	if err != nil || checkout == l.repoDir("") || config.LaneSetup == "" && len(config.LaneCopy) == 0 {
		return checkout, func() {}, err
	}
	target, err := l.target(ctx, "")
	if err != nil {
		return "", nil, err
	}
	tip, err := target.Tip(ctx)
	if err != nil {
		return "", nil, err
	}
	scratch, err := target.Scratch(ctx, l.Project.ScratchPath("checks"), tip)
	if err != nil {
		return "", nil, err
	}
	// The checks show whether a failed set-up matters.
	if err := scratch.SetUp(ctx, l.setupIn(l.Project, "", env, "setup.log")); err != nil && ctx.Err() == nil {
		l.feed.Emit(protocol.Event{Type: protocol.EventWarning, Text: fmt.Sprint("Cannot set up for the checks: ", err)})
	}
	return scratch.Dir, func() { _ = scratch.Discard(ctx) }, nil // the next pass replaces what is left
}
