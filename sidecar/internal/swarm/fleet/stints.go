package fleet

import (
	"cmp"
	"context"
	"strings"

	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/engine"
)

// beginStint records what the user has changed since the swarm stopped, before that is published.
func (f *Fleet) beginStint(ctx context.Context) error {
	if len(f.listed().Stints) == 0 {
		return nil // the first is listed with the swarm
	}
	f.moving.Lock()
	defer f.moving.Unlock()
	left, leftErr := f.remote.Published(ctx)
	tip, tipErr := f.target.Tip(ctx)
	// A branch that lacks some of the swarm's work differs by more than the user's changes.
	if left == "" || left == tip || !f.target.Git().Reaches(ctx, tip, left) {
		return cmp.Or(leftErr, tipErr)
	}
	return f.changeListing(func(l *place.Listing) {
		if n := len(l.Stints); n > 0 && l.Stints[n-1].From != tip {
			l.Stints[n-1].To = left
			l.Stints = append(l.Stints, place.Stint{From: tip})
		}
	})
}

// Inherited is the work on the target that this machine's turns do not account for, as others have led too.
// It takes all that changed while the swarm ran, since a lead whose machine was lost could not say what it did.
func (f *Fleet) Inherited(ctx context.Context) (work engine.Inherited) {
	if !f.Shared || !f.anyLedElsewhere(0) {
		return work
	}
	target, stints := f.target, f.listed().Stints
	if len(stints) == 0 {
		return engine.Inherited{Unknown: true}
	}
	if f.IsWorker() {
		work.Base = target.Git().Commit(ctx, stints[0].From)
	}
	for _, stint := range stints {
		to := cmp.Or(stint.To, "refs/heads/"+target.Branch)
		// It fails if the user has rewritten the branch, and this machine never had the old commits.
		changed, err := target.Git().Diff(ctx, stint.From, to)
		work.Unknown = work.Unknown || err != nil
		for _, file := range changed {
			if path, inside := strings.CutPrefix(file.Path, target.Folder()); inside {
				work.Paths = append(work.Paths, path)
			}
		}
	}
	return work
}
